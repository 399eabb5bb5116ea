package widget

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// listenForAnswers turns the dialog's buttons, keys and checkboxes into the machine's events.
func (d *dialog) listenForAnswers(c *controls) {
	c.handle("allow", func(p press) {
		if p.trusted { // a script's click() is not a person's answer
			d.post(machine.Allowed{Call: p.id, Reason: d.fields.reason(), At: p.at, ByKey: p.byKey})
		}
	})
	c.handle("deny", func(p press) { d.post(machine.Denied{Call: p.id, Reason: d.fields.reason()}) })
	c.handle("tell", func(press) { d.post(machine.Denied{Reason: d.fields.reason(), SendFault: true}) })
	c.handle("change", func(p press) { d.post(machine.Unfolded{Call: p.id}) })
	c.handle("extend", func(press) { d.post(machine.TimeAsked{}) })

	d.on(d.element, "keydown", d.keyDown)
	d.on(d.element, "change", d.checkboxChanged)
	// Escape arrives as cancel when focus is on the body, where a screen reader's arrow keys leave it.
	d.on(d.element, "cancel", func(event ui.Value) {
		event.Call("preventDefault")
		d.post(machine.Escaped{Reason: d.fields.reason()})
	})
	d.on(d.element, "close", func(ui.Value) {
		// The event comes a task late, so it may be from the widget's own close() of an earlier question.
		if d.isOpen && !d.element.Get("open").Bool() {
			d.post(machine.Denied{})
		}
	})
	// A press on the backdrop would otherwise take focus from Deny.
	d.on(d.element, "mousedown", func(event ui.Value) {
		if event.Get("target").Equal(d.element) {
			event.Call("preventDefault")
		}
	})
}

func (d *dialog) checkboxChanged(event ui.Value) {
	box := event.Get("target")
	scope := wire.Scope(data(box, "scope"))
	switch {
	case scope == wire.Once:
		return
	case !event.Get("isTrusted").Bool():
		scope = wire.Once
	case !box.Get("checked").Bool() && scope == wire.Always:
		scope = wire.ThisChat
	case !box.Get("checked").Bool():
		scope = wire.Once
	}
	d.post(machine.Remembered{Call: data(box, "id"), Scope: scope})
}

// keyDown handles what a native modal gets wrong: it lets Tab leave for the browser's own
// controls, and closes on a second Escape even if the first was prevented.
func (d *dialog) keyDown(event ui.Value) {
	// The host's shortcuts and focus traps must not act on keys meant for the dialog.
	event.Call("stopPropagation")
	target, held := event.Get("target"), event.Get("repeat").Truthy()
	switch key := event.Get("key").String(); {
	case key == "Escape":
		event.Call("preventDefault")
		if !held && !composing(event) {
			d.post(machine.Escaped{Reason: d.fields.reason()})
		}
	case composing(event):
	case key == "Tab", key == "Unidentified" && event.Get("code").String() == "Tab": // WebKitGTK's Shift+Tab
		d.trapTab(event)
	case key != "Enter":
		d.scrollByKey(event)
	case held:
	case target.Call("matches", ".yc-reason").Bool():
		event.Call("preventDefault")
		d.post(machine.Denied{Reason: d.fields.reason()})
	case target.Call("matches", "input.yc-argument").Bool():
		event.Call("preventDefault")
		d.fields.saveEdit()
	}
}

func (d *dialog) trapTab(event ui.Value) {
	stops := d.element.Call("querySelectorAll", `[tabindex="0"], input, textarea, summary`)
	if stops.Length() == 0 {
		return
	}
	first, last, target := stops.Index(0), stops.Index(stops.Length()-1), d.deepFocus() // this key may have ended a detour
	before := target.Equal(d.element) || target.Call("matches", ".yc-title").Bool()
	switch back := event.Get("shiftKey").Bool(); {
	case back && (before || target.Equal(first)):
		last.Call("focus")
	case !back && (before || target.Equal(last)):
		first.Call("focus")
	default:
		return
	}
	event.Call("preventDefault")
}
