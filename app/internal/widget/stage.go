package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

const (
	// titleStop is the longest that a stop in the title lasts. Deny must have focus within 150 ms.
	titleStop = 60 * time.Millisecond
	// quiet is how long the status waits after the dialog opens or closes. Set any sooner it is cut
	// off by the focus move, and Firefox loses one that is set in the same task as close().
	quiet = 250 * time.Millisecond
)

// stage carries out the machine's effects.
type stage struct {
	dialog ui.Value
	open   bool // as far as the widget knows
	status status
	opener opener
	// question is the one whose progress is being stored, and reasonOf the one that reason is for.
	question, reasonOf string
	// field is the last that was typed in, and reason the open dialog's Reason.
	field, reason ui.Value
	// Host events wait in held until focus has passed its stop.
	stop  *stop
	held  []func()
	hurry ui.Func // listens for keys during a stop outside the dialog
}

func (w *Widget) setStage() {
	w.stage = stage{dialog: w.find("dialog"), hurry: w.callback(w.hurry)}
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
			if e.Control == machine.Composer && !w.anyFocus() {
				w.giveBack(opener{})
			} else {
				w.focus(e)
			}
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
	w.goOn()
	w.flushEvents() // those of the last close must not wait until focus is on the next Deny
	s.opener = w.noteOpener()
	w.moveStatus(".yc-status-away")
	s.open = true
	// What comes back from being inert is new to Chromium, and Orca would speak all of it again.
	w.clearProse()
	s.dialog.Call("showModal")
	toDeny := func() { w.focus(machine.Focus{Control: machine.Deny}) }
	toDeny()
	deny := w.focused()
	w.stopIn(w.find(".yc-title"), titleStop, toDeny)
	// An Orca that is far behind can miss the stop. It then looks for its place at the caret, which
	// must be past Deny. Any sooner, Chromium may report this move in place of the stop.
	w.after(quiet, func() {
		if deny.Truthy() && deny.Equal(w.focused()) {
			w.document.Call("getSelection").Call("collapse", deny, deny.Get("childNodes").Length())
		}
	})
}

func (w *Widget) closeDialog() {
	s := &w.stage
	s.open, s.stop = false, nil
	s.dialog.Call("close")
	s.dialog.Get("style").Call("removeProperty", "--held")
	w.moveStatus(".yc-status-home")
	w.giveBack(s.opener)
	s.opener = opener{}
}

// leaveStage closes the dialog of a widget that is being removed, and gives the host its focus back.
func (w *Widget) leaveStage() {
	s := &w.stage
	if s.open {
		s.stop = nil
		s.dialog.Call("close")
		if s.opener.control != nil {
			w.returnTo(s.opener)
		}
	}
	w.goOn()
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
		target = w.editField()
	default:
		if target = w.find("[data-do=deny]" + of); !target.Truthy() {
			target = w.find("[data-do=deny]")
		}
	}
	if !target.Truthy() {
		return
	}
	target.Call("focus")
	w.noteFocused()
	if e.Control == machine.Field {
		target.Call("scrollIntoView", map[string]any{"block": "nearest"}) // with the error under it
	} else if call := target.Call("closest", ".yc-call"); call.Truthy() {
		w.showCall(call, target)
	}
}

// showCall brings a call into view from its heading on, unless that would hide a focused payload.
func (w *Widget) showCall(call, focused ui.Value) {
	const glimpse = 40 // pixels
	edge := func(element ui.Value, side string) float64 {
		return element.Call("getBoundingClientRect").Get(side).Float()
	}
	body := w.find(".yc-body")
	if edge(call, "top") < edge(body, "top") || edge(call, "bottom") > edge(body, "bottom") {
		call.Call("scrollIntoView", map[string]any{"block": "start"})
	}
	if data(focused, "digest") != "" && edge(focused, "top")+glimpse > edge(body, "bottom") {
		focused.Call("scrollIntoView", map[string]any{"block": "start"})
	}
}

// stamp dates the dialog's content by the frame that shows it. A hidden tab draws no frame, so a
// press that arrives as the tab comes back is still too early.
func (w *Widget) stamp(epoch int) {
	w.onFrame(func() { w.post(machine.Shown{Epoch: epoch, At: w.now()}) })
}

func (w *Widget) onFrame(run func()) {
	var frame ui.Func
	frame = ui.FuncOf(func(ui.Value, []ui.Value) any {
		frame.Release()
		if !w.released {
			run()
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
	for s := &w.stage; s.stop == nil && len(s.held) > 0; {
		fire := s.held[0]
		s.held = s.held[1:]
		fire()
	}
}
