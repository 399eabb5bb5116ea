package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/wire"
)

// handleEntries handles the controls in the transcript: suggestions, a call's line, Undo and Copy.
func handleEntries(e *env, c *controls, prose *prose, pages *pages) {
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
	// copyOf copies the text at hand, or asks for it if the reply has several pages.
	copyOf := func(button ui.Value, entry *transcript.Entry, request wire.Request, text func() string) {
		request.Entry, request.Page = entry.N, entry.Page
		writeClipboard(e, prose, button, func(clipboard ui.Value) ui.Value {
			if entry.Pages == 0 {
				return clipboard.Call("writeText", text())
			}
			// The write must begin during the press, so it is given a promise of the text.
			return clipboard.Call("write", []any{e.window.Get("ClipboardItem").New(map[string]any{"text/plain": pages.read(request)})})
		})
	}
	c.handle("copy", func(p press) {
		entry := entryAround(e, p.button)
		copyOf(p.button, entry, wire.Request{Type: wire.WantSource}, entry.Markdown)
	})
	c.handle("copy-code", func(p press) {
		entry, parts := entryAround(e, p.button), p.button.Call("closest", ".yc-entry").Call("querySelectorAll", ".yc-code")
		index := e.window.Get("Array").Call("from", parts).Call("indexOf", p.button.Call("closest", ".yc-code")).Int()
		copyOf(p.button, entry, wire.Request{Type: wire.WantCode, From: index}, func() string { return entry.Code(index) })
	})
}

// writeClipboard has write start a write. The outcome is spoken, and shown on the button for a moment.
func writeClipboard(e *env, prose *prose, button ui.Value, write func(clipboard ui.Value) (promise ui.Value)) {
	report := func(_ ui.Value, ok bool) {
		sentence := e.model.Say("copy.failed")
		if ok {
			sentence = e.model.Say("copy.done")
		}
		prose.speak(sentence)
		button.Call("setAttribute", "data-result", sentence)
		e.after(2*time.Second, func() { button.Call("removeAttribute", "data-result") })
	}
	// Only a secure page has a clipboard.
	if !attempt(func() { e.await(write(e.window.Get("navigator").Get("clipboard")), report) }) {
		report(nil, false)
	}
}
