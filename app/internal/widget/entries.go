package widget

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// handleEntries handles the controls in the transcript: suggestions, a call's line and Undo.
func handleEntries(e *env, c *controls) {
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
}
