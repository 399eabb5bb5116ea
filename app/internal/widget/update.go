package widget

import (
	"slices"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// Each event goes through the machine, then the view is drawn, and then the effects are performed.

// drawing is the state of the view's updates.
type drawing struct {
	draw func(then func())
	// busy means that a draw is under way, and dirty that another must follow it.
	busy, dirty bool
	// effects wait until the view shows the state that they belong to.
	effects []machine.Effect
	// version is the Model's Version at the last draw.
	version int
	// catchingUp means that a timer will have more drawn.
	catchingUp bool
}

// connected takes the first snapshot of a connection.
func (w *Widget) connected(s *socket, snapshot wire.Event) {
	w.env.socket = s
	w.pages.connected()
	w.copier.lost()
	w.tools.connected(s, func() { w.receive(snapshot) })
	w.chats.request()
}

// receive takes an event from the server.
func (w *Widget) receive(event wire.Event) {
	m := &w.Model
	m.Transcript.Apply(event)
	switch event.Type {
	case wire.Alive:
		return
	case wire.RunCall, wire.AbortCall:
		if event.Call != nil && event.Type == wire.RunCall {
			w.tools.run(*event.Call)
		} else if event.Call != nil {
			w.tools.abort(*event.Call)
		}
		return
	case wire.Snapshot:
		m.Permissions, m.Suggestions, m.EarlierAsked = event.Permissions, event.Suggestions, false
	case wire.PermissionsChanged:
		m.Permissions = event.Permissions
	case wire.EntriesChanged:
		w.scroller.trim(event.Entries)
	case wire.StateChanged:
		w.settings.load()
	case wire.Payload:
		if event.Part != nil && len(event.Part.Pieces) > 0 {
			w.scroller.fetchPayload(event.Part.Call)
		}
	}
	if len(event.Entries) > 0 && w.user == "" && !m.DialogOnly {
		w.chats.noteOpened(m.Conversation)
	}
	if !m.DialogOnly {
		w.storage.noteBegun(event)
	}
	w.results.note(event, w.events)
	if event.Text != nil {
		event.Text.Translate(m.Catalogue)
	}
	asks := event.State != nil && event.State.Phase == wire.AwaitingConfirm || event.Type == wire.Rejected
	w.post(machine.Received{Event: event, Typing: asks && !m.DialogOnly && w.composer.wouldInterrupt()})
}

// post runs an event through the machine. Requests leave at once; other effects wait for the view.
func (w *Widget) post(event machine.Event) {
	var effects []machine.Effect
	w.Model.Machine, effects = w.Model.Machine.Update(event)
	for _, effect := range effects {
		switch effect := effect.(type) {
		case machine.Request:
			if w.link.send(effect.Request); effect.Type == wire.Send {
				w.scroller.resume()
			}
		case machine.Redial:
			w.link.redial()
		case machine.StoreRefusals:
			if !w.Model.DialogOnly {
				w.storage.setRefusals(effect)
			}
		case machine.ClearDraft:
			w.composer.set("") // before the next key can land in it
		default:
			w.drawing.effects = append(w.drawing.effects, effect)
		}
	}
	switch event := event.(type) {
	case machine.Spoken, machine.Shown, machine.Typed, machine.ReasonTyped: // nothing on screen changes
		if !w.drawing.busy {
			w.perform()
			return
		}
	case machine.Lost:
		w.chats.lost()
		w.copier.lost()
	case machine.Received:
		if event.Type == wire.TextAdded && (event.Text == nil || event.Text.Unfinished == nil) {
			w.redraw()
			return
		}
	}
	w.changed()
}

// changed has everything drawn again but the transcript's unchanged entries.
func (w *Widget) changed() {
	w.Model.Version++
	w.redraw()
}

func (w *Widget) redraw() {
	d, p := &w.drawing, w.page
	if d.dirty = true; d.busy || p.released {
		return
	}
	d.busy, d.dirty = true, false
	focused := p.focused()
	inPanel := focused.Truthy() && w.Model.Panel == "permissions" && data(focused, "do") == "revoke"
	w.scroller.notePosition()
	d.draw(func() {
		if p.released {
			return
		}
		w.fields.carryReasonOver(focused)
		w.pages.drawn()
		if focused.Truthy() && !focused.Get("isConnected").Bool() {
			if !p.anyFocus() && !slices.ContainsFunc(d.effects, movesFocus) {
				w.post(machine.ControlGone{InPermissions: inPanel})
			}
			w.status.waitForFocus()
		}
		w.perform()
		changed := d.version != w.Model.Version
		if d.version = w.Model.Version; changed {
			w.dialog.observe()
			w.fields.syncProgress(w.dialog.isOpen)
		}
		if w.scroller.follow(); changed {
			w.gestures.notePointed()
		}
		if d.busy = false; d.dirty {
			w.redraw()
		} else {
			w.catchUp()
		}
	})
}

// catchUp has what a draw left out drawn in later tasks, so that keys get their turn: first a question's
// other calls, and then a reply's other blocks.
func (w *Widget) catchUp() {
	d, m := &w.drawing, &w.Model
	if d.catchingUp || !m.Behind() && !m.Transcript.Waiting() {
		return
	}
	d.catchingUp = true
	w.page.after(0, func() {
		if d.catchingUp = false; m.Behind() {
			w.changed()
		} else {
			m.Transcript.Reveal()
			w.redraw()
		}
	})
}

func movesFocus(effect machine.Effect) bool {
	switch effect.(type) {
	case machine.Focus, machine.OpenDialog, machine.CloseDialog:
		return true
	}
	return false
}

// perform runs the effects of every event that the view now reflects.
func (w *Widget) perform() {
	effects := w.drawing.effects
	w.drawing.effects = nil
	for _, effect := range effects {
		switch e := effect.(type) {
		case machine.OpenDialog:
			w.dialog.open()
		case machine.CloseDialog:
			w.dialog.close()
		case machine.Focus:
			w.moveFocus(e)
		case machine.Say:
			w.status.queue(e)
		case machine.Speak:
			w.status.queueProse(e.Text)
		case machine.After:
			w.page.after(e.Wait, func() { w.post(e.Event) })
		case machine.Countdown:
			w.page.cancel(w.countdown)
			w.countdown = w.page.after(e.Wait, func() { w.post(e.Event) })
		case machine.AwaitFrame:
			if w.Model.Behind() { // Allow's wait begins only when every call is drawn
				w.drawing.effects = append(w.drawing.effects, e)
				break
			}
			// A hidden tab draws no frame, so a press that arrives as the tab comes back is still too early.
			w.page.onFrame(func() { w.post(machine.Shown{Epoch: e.Epoch, At: w.page.now()}) })
		case machine.RestoreDraft:
			w.composer.restore(e.Text)
		case machine.Transition:
			w.status.stateChanged(e)
			w.events.transition(e)
		case machine.Proposed:
			w.events.proposal(e)
		case machine.Decided:
			w.events.decision(e)
		}
	}
	w.status.flush()
	w.alerts.sync()
	w.events.flush()
}

func (w *Widget) moveFocus(e machine.Focus) {
	switch {
	case e.Control == machine.Composer && !w.page.anyFocus():
		w.focus.restore(previousFocus{})
	case e.Control == machine.Composer:
		w.focus.moveTo(w.composer.field)
	case e.Control == machine.Permissions:
		w.focus.moveTo(w.page.find("[data-do=permissions]"))
	default:
		w.dialog.focusOn(e)
	}
}
