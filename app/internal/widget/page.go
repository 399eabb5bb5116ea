package widget

import (
	"encoding/hex"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// page is the widget's access to the browser. It remembers every listener, observer and timer, so
// that release leaves nothing behind.
type page struct {
	root, host, tree, document, window ui.Value

	cleanups  []func()
	timers    map[int]timer
	onTimer   ui.Func
	lastTimer int
	released  bool
}

type timer struct {
	handle ui.Value
	run    func()
}

func newPage(root, host ui.Value) *page {
	document := root.Get("ownerDocument")
	return &page{root: root, host: host, tree: root.Call("getRootNode"), document: document,
		window: document.Get("defaultView"), timers: map[int]timer{}}
}

func (p *page) release() {
	p.released = true
	for id := range p.timers {
		p.cancel(id)
	}
	for _, cleanup := range p.cleanups {
		cleanup()
	}
}

// callback makes a JavaScript function that lives as long as the widget.
func (p *page) callback(run func(argument ui.Value)) ui.Func {
	f := ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
		run(args[0])
		return nil
	})
	p.cleanups = append(p.cleanups, f.Release)
	return f
}

func (p *page) on(target ui.Value, event string, run func(event ui.Value)) {
	p.addListener(target, event, run, false)
}

func (p *page) onCapture(target ui.Value, event string, run func(event ui.Value)) {
	p.addListener(target, event, run, true)
}

func (p *page) addListener(target ui.Value, event string, run func(event ui.Value), capture bool) {
	f := p.callback(run)
	target.Call("addEventListener", event, f, capture)
	p.cleanups = append(p.cleanups, func() { target.Call("removeEventListener", event, f, capture) })
}

// observer makes an IntersectionObserver or a ResizeObserver.
func (p *page) observer(kind string, run func(entry ui.Value), options ...any) ui.Value {
	each := p.callback(func(entries ui.Value) {
		for i := range entries.Length() {
			run(entries.Index(i))
		}
	})
	observer := p.window.Get(kind).New(append([]any{each}, options...)...)
	p.cleanups = append(p.cleanups, func() { observer.Call("disconnect") })
	return observer
}

// after uses the page's timers and not Go's, so that all of the widget's code runs from browser
// callbacks, one at a time.
func (p *page) after(wait time.Duration, run func()) (id int) {
	if p.released {
		return 0
	}
	if p.onTimer == nil {
		p.onTimer = p.callback(func(id ui.Value) {
			t := p.timers[id.Int()]
			delete(p.timers, id.Int())
			t.run()
		})
	}
	p.lastTimer++
	p.timers[p.lastTimer] = timer{p.window.Call("setTimeout", p.onTimer, wait.Milliseconds(), p.lastTimer), run}
	return p.lastTimer
}

func (p *page) cancel(id int) {
	if t, pending := p.timers[id]; pending {
		p.window.Call("clearTimeout", t.handle)
		delete(p.timers, id)
	}
}

// onFrame calls run at the next animation frame, unless the widget is gone by then.
func (p *page) onFrame(run func()) {
	var frame ui.Func
	frame = ui.FuncOf(func(ui.Value, []ui.Value) any {
		frame.Release()
		if !p.released {
			run()
		}
		return nil
	})
	p.window.Call("requestAnimationFrame", frame)
}

// await calls run when a promise settles, unless the widget is gone by then.
func (p *page) await(promise ui.Value, run func(value ui.Value, ok bool)) {
	var done [2]ui.Func
	for i := range done {
		done[i] = ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
			done[0].Release()
			done[1].Release()
			if !p.released {
				run(args[0], i == 0)
			}
			return nil
		})
	}
	promise.Call("then", done[0], done[1])
}

// attempt runs browser calls that may throw, and reports whether none did.
func attempt(run func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	run()
	return
}

func (p *page) find(selector string) ui.Value { return p.root.Call("querySelector", selector) }

func (p *page) now() time.Duration { return millis(p.window.Get("performance").Call("now")) }

func millis(value ui.Value) time.Duration {
	return time.Duration(value.Float() * float64(time.Millisecond))
}

// data returns a data- attribute, or "" if it is absent.
func data(element ui.Value, name string) string {
	if value := element.Call("getAttribute", "data-"+name); value.Truthy() {
		return value.String()
	}
	return ""
}

// randomID asks the browser itself, since crypto/rand would add AES and SHA to the download.
func randomID(bytes int) string {
	raw := make([]byte, bytes)
	ui.CopyBytesToGo(raw, ui.Window().Get("crypto").Call("getRandomValues", ui.Window().Get("Uint8Array").New(bytes)))
	return hex.EncodeToString(raw)
}

// focused returns the widget's own element that has focus, or null.
func (p *page) focused() ui.Value {
	if active := p.tree.Get("activeElement"); active.Truthy() && p.root.Call("contains", active).Bool() {
		return active
	}
	return ui.Null()
}

// deepFocus returns the element that has focus anywhere in the page, through open shadow roots.
func (p *page) deepFocus() ui.Value {
	active := p.document.Get("activeElement")
	for active.Truthy() && active.Get("shadowRoot").Truthy() && active.Get("shadowRoot").Get("activeElement").Truthy() {
		active = active.Get("shadowRoot").Get("activeElement")
	}
	return active
}

func (p *page) anyFocus() bool {
	active := p.deepFocus()
	return active.Truthy() && !active.Equal(p.document.Get("body"))
}

// isRendered reports whether the page gives an element a box. Safari before 17.4 has no checkVisibility.
func isRendered(element ui.Value) bool {
	if element.Get("checkVisibility").Truthy() {
		return element.Call("checkVisibility").Bool()
	}
	return element.Call("getClientRects").Length() > 0
}

// chatHidden reports whether the host has hidden the chat. Its dialog cannot tell, since a modal one
// stays visible inside an element that is not.
func (p *page) chatHidden() bool {
	return !isRendered(p.root) || p.window.Call("getComputedStyle", p.root).Get("visibility").String() != "visible"
}

// language returns the nearest lang attribute, which may be outside a shadow root of the host's.
func (p *page) language() string {
	for element := p.host; element.Truthy(); element = element.Call("getRootNode").Get("host") {
		if holder := element.Call("closest", "[lang]"); holder.Truthy() {
			return holder.Call("getAttribute", "lang").String()
		}
	}
	return ""
}

// adoptStyle adds a style sheet in the one way that a strict content security policy allows.
func (p *page) adoptStyle(style string) {
	sheet := p.window.Get("CSSStyleSheet").New()
	sheet.Call("replaceSync", style)
	p.tree.Get("adoptedStyleSheets").Call("push", sheet)
	p.cleanups = append(p.cleanups, func() {
		sheets := p.tree.Get("adoptedStyleSheets")
		if at := sheets.Call("indexOf", sheet).Int(); at >= 0 {
			sheets.Call("splice", at, 1)
		}
	})
}
