package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/wire"
)

const (
	// copyPatience is how long a late server may go on saying nothing. A text that came later still
	// could replace what the person has copied in another program.
	copyPatience = 8 * time.Second
	// resultTime is how long a Copy button shows what came of it.
	resultTime = 2 * time.Second
)

// copier puts a reply, or a block of its code, on the clipboard.
type copier struct {
	*env
	prose *prose
	// current is the copy that is under way, or nil.
	current *copying
	// marked is the button that shows a result, until markTimer.
	marked    ui.Value
	markTimer int
}

// copying is one press of a Copy button.
type copying struct {
	button ui.Value
	// reject is set while the text is on its way from the server. It makes the browser drop the write.
	reject ui.Value
	// timer waits for the text's next part, and late means that the status has said so.
	timer int
	late  bool
}

func (c *copier) listen(controls *controls) {
	controls.handle("copy", func(p press) {
		entry := entryAround(c.env, p.button)
		c.copy(p.button, entry, wire.Request{Type: wire.WantSource}, entry.Markdown)
	})
	controls.handle("copy-code", func(p press) {
		entry, parts := entryAround(c.env, p.button), p.button.Call("closest", ".yc-entry").Call("querySelectorAll", ".yc-code")
		index := c.window.Get("Array").Call("from", parts).Call("indexOf", p.button.Call("closest", ".yc-code")).Int()
		c.copy(p.button, entry, wire.Request{Type: wire.WantCode, From: index}, func() string { return entry.Code(index) })
	})
	for _, name := range []string{"copy", "cut"} {
		c.onCapture(c.window, name, func(ui.Value) { c.end() })
	}
}

// lost gives up a text that is on its way, since no more of it will come.
func (c *copier) lost() {
	if c.current != nil && c.current.reject != nil {
		c.end()
		c.after(0, func() { c.announce("copy.unanswered") }) // after the news of the connection
	}
}

// copy writes the text at hand, or asks for it if the reply has several pages.
func (c *copier) copy(button ui.Value, entry *transcript.Entry, request wire.Request, text func() string) {
	c.end()
	c.unmark()
	if entry.Pages > 0 && !c.socket.synced {
		c.announce("status.unavailable")
		return
	}
	this := &copying{button: button}
	c.current, request.Entry, request.Page = this, entry.N, entry.Page
	write := func(clipboard ui.Value) ui.Value {
		if entry.Pages == 0 {
			return clipboard.Call("writeText", text())
		}
		// The write must begin during the press, so it is given a promise of the text.
		return clipboard.Call("write", []any{c.window.Get("ClipboardItem").New(map[string]any{"text/plain": c.fetch(this, request)})})
	}
	report := func(_ ui.Value, ok bool) { c.report(this, ok) }
	// Only a secure page has a clipboard.
	if !attempt(func() { c.await(write(c.window.Get("navigator").Get("clipboard")), report) }) {
		c.report(this, false)
	}
}

// fetch asks for a text that only the server has whole. It returns a promise of a Blob.
func (c *copier) fetch(this *copying, request wire.Request) ui.Value {
	var resolve ui.Value
	executor := ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
		resolve, this.reject = args[0], args[1]
		return nil
	})
	defer executor.Release()
	promise, parts := c.window.Get("Promise").New(executor), c.window.Get("Array").New()
	c.await(promise, func(ui.Value, bool) {}) // so that the page gets no "unhandled rejection"
	var take func(wire.Event)
	take = func(answer wire.Event) {
		switch {
		case c.current != this:
		case answer.Problem != nil:
			c.end()
			c.post(machine.Announced{Phrase: *answer.Problem})
		case answer.Source == nil:
			c.lost()
		default:
			parts.Call("push", c.window.Get("Blob").New([]any{answer.Source.Text}))
			if !answer.Source.Last {
				c.socket.answers[answer.By] = take
				c.awaitPart(this)
				return
			}
			c.cancel(this.timer)
			this.reject = nil
			resolve.Invoke(c.window.Get("Blob").New(parts, map[string]any{"type": "text/plain"}))
		}
	}
	c.socket.call(request, take)
	c.awaitPart(this)
	return promise
}

// awaitPart says when the server's next answer is late, and then gives up on it.
func (c *copier) awaitPart(this *copying) {
	c.cancel(this.timer)
	this.timer = c.after(machine.SlowTime, func() {
		this.timer = c.after(copyPatience, c.lost)
		if !this.late {
			this.late = true
			c.announce("status.slow")
		}
	})
}

// end forgets the copy that is under way. If its text has not come yet, the clipboard stays as it is.
func (c *copier) end() {
	if this := c.current; this != nil {
		c.current = nil
		if c.cancel(this.timer); this.reject != nil {
			this.reject.Invoke()
		}
	}
}

// report says whether the browser took the text, and shows that on the button for a moment.
func (c *copier) report(this *copying, ok bool) {
	if c.current != this {
		return
	}
	c.end()
	key := "copy.failed"
	if ok {
		key = "copy.done"
	}
	if this.late {
		c.announce(key) // in place of the status that says to wait
	} else {
		c.prose.speak(c.model.Say(key))
	}
	c.marked, c.markTimer = this.button, c.after(resultTime, c.unmark)
	c.marked.Call("setAttribute", "data-result", c.model.Say(key))
}

func (c *copier) unmark() {
	if c.cancel(c.markTimer); c.marked != nil {
		c.marked.Call("removeAttribute", "data-result")
		c.marked = nil
	}
}
