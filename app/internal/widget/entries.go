package widget

import (
	"strconv"
	"strings"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// handleEntries handles the controls in the transcript: suggestions, a call's line, Undo and Copy.
func handleEntries(e *env, c *controls, prose *prose) {
	c.handle("suggest", func(p press) { e.post(machine.Posted{Text: p.id}) })
	// Orca stays in focus mode on a summary that Tab has reached, and leaves Down Arrow to the page.
	e.on(e.find(".yc-log"), "keydown", func(event ui.Value) {
		if target := event.Get("target"); event.Get("key").String() == "ArrowDown" && target.Call("matches", ".yc-step > [open] > summary").Bool() {
			event.Call("preventDefault")
			target.Get("nextElementSibling").Call("focus")
		}
	})
	c.handle("undo", func(p press) {
		if step := e.model.Transcript.Step(p.id); step != nil && !step.Undone {
			e.post(machine.SideRequest{Request: wire.Request{Type: wire.Undo, Call: p.id}, Done: "status.undone"})
		}
	})
	c.handle("copy", func(p press) {
		n, _ := strconv.Atoi(p.id)
		copyText(e, prose, p.button, e.model.Transcript.At(n).Markdown())
	})
	c.handle("copy-code", func(p press) { copyText(e, prose, p.button, codeBlock(p.button)) })
}

// codeBlock returns the whole of the code block that a button is in, however many parts it is cut into.
func codeBlock(button ui.Value) string {
	own := button.Call("closest", ".yc-code")
	parts := button.Call("closest", ".yc-entry").Call("querySelectorAll", ".yc-code")
	var code strings.Builder
	found := false
	for i := range parts.Length() {
		part := parts.Index(i)
		if found && part.Call("querySelector", "button").Truthy() {
			break
		}
		if found = found || part.Equal(own); found {
			code.WriteString(part.Get("lastChild").Get("textContent").String())
		}
	}
	return code.String()
}

// copyText writes to the clipboard. The outcome is spoken, and shown on the button for a moment.
func copyText(e *env, prose *prose, button ui.Value, text string) {
	report := func(_ ui.Value, ok bool) {
		sentence := e.model.Say("copy.failed")
		if ok {
			sentence = e.model.Say("copy.done")
		}
		prose.speak(sentence)
		button.Call("setAttribute", "data-result", sentence)
		e.after(2*time.Second, func() { button.Call("removeAttribute", "data-result") })
	}
	if clipboard := e.window.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		e.await(clipboard.Call("writeText", text), report)
	} else {
		report(nil, false)
	}
}
