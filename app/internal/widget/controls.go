package widget

import (
	"strconv"
	"strings"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// keys is what is known of the press that a click may come from.
type keys struct {
	// on is the element on which a key or pointer last went down afresh, and at is when.
	on    ui.Value
	at    time.Duration
	byKey bool
}

func activates(event ui.Value) bool {
	key := event.Get("key").String()
	return key == "Enter" || key == " "
}

// composing reports whether a key belongs to an input method. Safari ends the composition before
// the keydown, and marks the key only by this keyCode.
func composing(event ui.Value) bool {
	return event.Get("isComposing").Truthy() || event.Get("keyCode").Equal(ui.ValueOf(229))
}

func control(event ui.Value) ui.Value { return event.Get("target").Call("closest", "[data-do]") }

func (w *Widget) listenToControls() {
	w.keys.on = ui.Null()
	down := func(event ui.Value, byKey bool) {
		w.keys = keys{on: control(event), at: timeOf(event), byKey: byKey}
	}
	w.on(w.root, "pointerdown", func(event ui.Value) { down(event, false) })
	// Keys are heard on the way down, since the dialog keeps them from bubbling to the host.
	w.onCapture(w.root, "keydown", func(event ui.Value) {
		switch held := event.Get("repeat").Truthy(); {
		case !held && activates(event):
			down(event, true)
		case held && (event.Get("key").String() == "Escape" || activates(event) && event.Get("target").Call("matches", "button, summary, [type=checkbox]").Bool()):
			// A key that was held as focus arrived was meant for something else.
			event.Call("preventDefault")
		}
	})
	w.onCapture(w.root, "keyup", func(event ui.Value) {
		// Space presses a button as it comes up, in some browsers wherever it went down.
		if button := control(event); activates(event) && button.Truthy() && !button.Equal(w.keys.on) {
			event.Call("preventDefault")
		}
	})
	w.on(w.root, "click", func(event ui.Value) {
		// What a host slots into the dialog is not ours, whatever attributes it has.
		if button := control(event); button.Truthy() && w.root.Call("contains", button).Bool() {
			w.press(button, event)
		}
		w.keys.on = ui.Null()
	})
}

func (w *Widget) press(button, click ui.Value) {
	id := data(button, "id")
	switch action := data(button, "do"); action {
	case "allow":
		// A script's click() is not a person's answer. A screen reader's is trusted.
		if click.Get("isTrusted").Bool() {
			press := machine.Allowed{Call: id, Reason: w.reason(), At: timeOf(click)}
			if button.Equal(w.keys.on) {
				press.At, press.ByKey = w.keys.at, w.keys.byKey
			}
			w.post(press)
		}
	case "deny":
		w.post(machine.Denied{Call: id, Reason: w.reason()})
	case "edit":
		w.post(machine.EditBegun{Call: id})
	case "save":
		w.saveEdit()
	case "unedit":
		w.post(machine.EditLeft{})
	case "change":
		w.post(machine.Unfolded{Call: id})
	case "extend":
		w.post(machine.TimeAsked{})
	case "send":
		if w.Model.Machine.State.Resting() {
			w.submit()
		}
	case "suggest":
		w.Send(id)
	case "stop":
		w.Stop()
	case "review":
		w.post(machine.ReviewAsked{})
	case "retry":
		w.post(machine.Retried{})
	case "new":
		w.Reset()
	case "permissions", "delete", "keep":
		if action == w.Model.Panel || action == "keep" {
			action = ""
		}
		w.Model.Panel = action
		w.changed()
	case "erase":
		w.Model.Panel = ""
		w.post(machine.Errand{Request: wire.Request{Type: wire.Delete}, Done: "status.deleted"})
	case "revoke":
		w.post(machine.Errand{Request: wire.Request{Type: wire.Revoke, Permission: id}, Done: "status.revoked"})
	case "undo":
		if step := w.Model.Transcript.Step(id); step != nil && !step.Undone {
			w.post(machine.Errand{Request: wire.Request{Type: wire.Undo, Call: id}, Done: "status.undone"})
		}
	case "earlier":
		w.showEarlier()
	case "latest":
		w.jumpToLatest()
	case "copy":
		n, _ := strconv.Atoi(id)
		w.copy(button, w.Model.Transcript.At(n).Markdown())
	case "copy-code":
		w.copy(button, w.code(button))
	}
}

// code returns the whole of the code block that a button is in, however many parts it is cut into.
func (w *Widget) code(button ui.Value) string {
	own := button.Call("closest", ".yc-code")
	parts := button.Call("closest", ".yc-reply").Call("querySelectorAll", ".yc-code")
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

func (w *Widget) copy(button ui.Value, text string) {
	report := func(_ ui.Value, ok bool) {
		sentence := w.Model.Say("copy.failed")
		if ok {
			sentence = w.Model.Say("copy.done")
		}
		w.speak(sentence)
		button.Call("setAttribute", "data-result", sentence)
		w.after(2*time.Second, func() { button.Call("removeAttribute", "data-result") })
	}
	if clipboard := w.window.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		w.await(clipboard.Call("writeText", text), report)
	} else {
		report(nil, false)
	}
}
