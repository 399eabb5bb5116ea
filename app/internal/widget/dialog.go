package widget

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

func (w *Widget) listenToDialog() {
	dialog := w.stage.dialog
	w.on(dialog, "keydown", w.dialogKey)
	// Escape arrives as cancel when focus is on the body, where a screen reader's arrow keys leave it.
	w.on(dialog, "cancel", func(event ui.Value) {
		event.Call("preventDefault")
		w.post(machine.Escaped{Reason: w.reason()})
	})
	w.on(dialog, "close", func(ui.Value) {
		// The event comes a task late, by when the widget's own close() may be old news.
		if w.stage.open && !dialog.Get("open").Bool() {
			w.post(machine.Denied{})
		}
	})
	// A press on the backdrop would otherwise take focus from Deny.
	w.on(dialog, "mousedown", func(event ui.Value) {
		if event.Get("target").Equal(dialog) {
			event.Call("preventDefault")
		}
	})
	w.on(dialog, "click", func(ui.Value) { w.holdHeight() })
	w.on(dialog, "focusin", func(event ui.Value) {
		if target := event.Get("target"); data(target, "digest") != "" {
			w.read(target, machine.Read{Focused: true})
		}
	})
	w.on(dialog, "change", func(event ui.Value) {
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
		w.post(machine.Remembered{Call: data(box, "id"), Scope: scope})
	})
	const most = 0.75
	w.sights = w.observer("IntersectionObserver", func(entry ui.Value) {
		if seen := entry.Get("target"); entry.Get("intersectionRatio").Float() >= most && seen.Get("isConnected").Bool() {
			if payload := seen.Call("closest", ".yc-call").Call("querySelector", ".yc-payload"); payload.Truthy() {
				w.read(payload, machine.Read{Heading: seen.Call("matches", ".yc-call-head").Bool()})
			}
		}
	}, map[string]any{"threshold": most})
	w.sizes = w.observer("ResizeObserver", func(ui.Value) { w.after(0, w.fit) })
}

func (w *Widget) read(payload ui.Value, event machine.Read) {
	event.Call, event.Digest = data(payload, "id"), data(payload, "digest")
	// Reading changes nothing on screen, so nothing is drawn.
	w.Model.Machine, _ = w.Model.Machine.Update(event)
}

// watchDialog observes what the dialog holds now.
func (w *Widget) watchDialog() {
	w.sights.Call("disconnect")
	w.sizes.Call("disconnect")
	if !w.Model.Machine.State.Modal() {
		return
	}
	sights := w.stage.dialog.Call("querySelectorAll", ".yc-call-head, .yc-call .yc-payload-end")
	for i := range sights.Length() {
		w.sights.Call("observe", sights.Index(i))
	}
	w.fit()
	w.sizes.Call("observe", w.find(".yc-body"))
	w.sizes.Call("observe", w.find(".yc-content"))
}

// fit sets Allow beside Deny when all of the content is on screen. Otherwise Allow stays at the end
// of what scrolls, so that the way to it leads through the payload.
func (w *Widget) fit() {
	if w.stage.open && !w.stage.dialog.Call("checkVisibility").Bool() {
		// The host has hidden the widget. Left open, the dialog would keep the whole page inert.
		w.post(machine.Denied{})
		return
	}
	if body := w.find(".yc-body"); body.Truthy() {
		tall := w.find(".yc-content").Get("offsetHeight").Int() > body.Get("clientHeight").Int()+1
		w.stage.dialog.Call("toggleAttribute", "data-tall", tall)
	}
}

// dialogKey handles what a native modal gets wrong: it lets Tab leave for the browser's own
// controls, and closes on a second Escape even if the first was prevented.
func (w *Widget) dialogKey(event ui.Value) {
	// The host's shortcuts and focus traps must not act on keys meant for the dialog.
	event.Call("stopPropagation")
	target, held := event.Get("target"), event.Get("repeat").Truthy()
	switch key := event.Get("key").String(); {
	case key == "Escape":
		event.Call("preventDefault")
		if !held && !composing(event) {
			w.post(machine.Escaped{Reason: w.reason()})
		}
	case composing(event):
	case key == "Tab", key == "Unidentified" && event.Get("code").String() == "Tab": // WebKitGTK's Shift+Tab
		w.cycle(event)
	case key != "Enter" || held:
	case target.Call("matches", ".yc-reason").Bool():
		event.Call("preventDefault")
		w.post(machine.Denied{Reason: w.reason()})
	case target.Call("matches", "input.yc-argument").Bool():
		event.Call("preventDefault")
		w.saveEdit()
	}
}

func (w *Widget) cycle(event ui.Value) {
	stops := w.stage.dialog.Call("querySelectorAll", `[tabindex="0"], input, textarea, summary`)
	if stops.Length() == 0 {
		return
	}
	first, last, target := stops.Index(0), stops.Index(stops.Length()-1), event.Get("target")
	before := target.Equal(w.stage.dialog) || target.Call("matches", ".yc-title").Bool()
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
