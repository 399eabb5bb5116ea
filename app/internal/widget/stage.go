package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

const (
	// titleStop is how long focus rests on the title before it goes to Deny. Straight to Deny, Orca
	// with Chromium says nothing: it discards the focus event because the composer just went inert.
	titleStop = 80 * time.Millisecond
	// quiet is how long the status waits after the dialog opens or closes. Set any sooner it is cut
	// off by the focus move, and Firefox loses one that is set in the same task as close().
	quiet = 250 * time.Millisecond
)

// stage carries out the machine's effects.
type stage struct {
	dialog ui.Value
	open   bool // as far as the widget knows
	status status
	// opener is the host's control that had focus when the dialog opened, or null.
	opener ui.Value
	// toDeny is the timer that ends the stop on the title. Host events wait in held until then.
	toDeny int
	held   []func()
}

func (w *Widget) setStage() {
	w.stage = stage{dialog: w.find("dialog"), opener: ui.Null()}
	w.makeStatus()
}

// perform runs the effects of every event that the view now reflects.
func (w *Widget) perform() {
	effects := w.effects
	w.effects = nil
	for _, effect := range effects {
		switch e := effect.(type) {
		case machine.OpenDialog:
			w.openDialog()
		case machine.CloseDialog:
			w.closeDialog()
		case machine.Focus:
			w.focus(e)
		case machine.Say:
			w.stage.status.queue(e)
		case machine.Speak:
			w.speak(e.Text)
		case machine.After:
			w.after(e.Wait, func() { w.post(e.Event) })
		case machine.Stamp:
			w.stamp(e.Epoch)
		case machine.RestoreDraft:
			w.restoreDraft(e.Text)
		case machine.Transition:
			w.stage.status.outdate()
			w.host.Call("setAttribute", "data-state", string(e.To))
			w.tell("transition", map[string]any{"from": string(e.From), "to": string(e.To), "reason": string(e.Reason)})
		case machine.Proposed:
			w.tell("proposal", w.proposalDetail(e))
		case machine.Decided:
			w.tell("decision", decisionDetail(e))
		}
	}
	w.flushStatus()
	w.flushEvents()
}

func (w *Widget) openDialog() {
	s := &w.stage
	if !w.Model.Machine.State.Modal() || s.open {
		return // a later event of the same frame has closed it again
	}
	if s.opener = ui.Null(); w.anyFocus() && !w.focused().Truthy() {
		s.opener = w.deepFocus()
	}
	w.moveStatus(".yc-status-away")
	s.open = true
	s.dialog.Call("showModal")
	title := w.find(".yc-title")
	title.Call("focus")
	s.toDeny = w.after(titleStop, func() {
		s.toDeny = 0
		if focused := w.focused(); !focused.Truthy() || focused.Equal(title) {
			w.focus(machine.Focus{Control: machine.Deny})
		}
		w.flushEvents()
	})
}

func (w *Widget) closeDialog() {
	s := &w.stage
	w.cancel(s.toDeny)
	s.open, s.toDeny = false, 0
	s.dialog.Call("close")
	w.moveStatus(".yc-status-home")
	// close() gives focus back by itself, but in Chromium a text field then has no caret and takes
	// no typing, and focus() does nothing for an element that has focus.
	if w.anyFocus() {
		w.deepFocus().Call("blur")
	}
	if s.opener.Truthy() {
		s.opener.Call("focus")
	}
	if !w.Model.Alone && !(s.opener.Truthy() && s.opener.Equal(w.deepFocus())) {
		w.focus(machine.Focus{Control: machine.Composer})
	}
	s.opener = ui.Null()
}

// leaveStage closes the dialog of a widget that is being removed, and gives the host its focus back.
func (w *Widget) leaveStage() {
	if s := &w.stage; s.open {
		s.dialog.Call("close")
		if s.opener.Truthy() {
			s.opener.Call("focus")
		}
	}
}

func (w *Widget) focus(e machine.Focus) {
	of := `[data-id="` + w.window.Get("CSS").Call("escape", e.Call).String() + `"]`
	var target ui.Value
	switch e.Control {
	case machine.Composer:
		target = w.find(".yc-draft")
	case machine.Permissions:
		target = w.find("[data-do=permissions]")
	case machine.Payload:
		target = w.find("dialog .yc-payload" + of)
	case machine.Field:
		target = w.find(".yc-editor :is(input, textarea, button)")
	default:
		if target = w.find("[data-do=deny]" + of); !target.Truthy() {
			target = w.find("[data-do=deny]")
		}
	}
	if !target.Truthy() {
		return
	}
	target.Call("focus")
	if e.Control == machine.Payload {
		target.Call("scrollIntoView", map[string]any{"block": "start"})
	}
}

// stamp dates the dialog's content by the frame that shows it. A hidden tab draws no frame, so a
// press that arrives as the tab comes back is still too early.
func (w *Widget) stamp(epoch int) {
	var frame ui.Func
	frame = ui.FuncOf(func(ui.Value, []ui.Value) any {
		frame.Release()
		if !w.released {
			w.post(machine.Shown{Epoch: epoch, At: w.now()})
		}
		return nil
	})
	w.window.Call("requestAnimationFrame", frame)
}

func (w *Widget) tell(name string, detail map[string]any) {
	if !w.Model.Alone {
		w.stage.held = append(w.stage.held, func() { w.fire(name, detail) })
	}
}

func (w *Widget) flushEvents() {
	for s := &w.stage; s.toDeny == 0 && len(s.held) > 0; {
		fire := s.held[0]
		s.held = s.held[1:]
		fire()
	}
}
