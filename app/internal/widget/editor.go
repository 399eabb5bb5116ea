package widget

import (
	"encoding/json"
	"errors"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
)

// textFields matches Reason and the fields of Edit.
const textFields = ".yc-reason, .yc-argument"

func (w *Widget) listenToFields() {
	dialog := w.stage.dialog
	w.on(dialog, "input", func(event ui.Value) {
		if field := event.Get("target"); field.Call("matches", textFields).Bool() {
			w.stage.field = field
			if event.Get("isTrusted").Bool() {
				w.post(machine.Typed{At: timeOf(event)})
			}
			w.keepProgress()
		}
	})
	// A pointer's press on More time leaves focus, and a phone's keyboard, in the field.
	w.on(dialog, "mousedown", func(event ui.Value) {
		if focused := w.focused(); event.Get("target").Call("matches", ".yc-extend").Bool() && focused.Truthy() && focused.Call("matches", textFields).Bool() {
			event.Call("preventDefault")
		}
	})
}

func (w *Widget) reason() string {
	if field := w.find(".yc-reason"); field.Truthy() {
		return field.Get("value").String()
	}
	return ""
}

// followReason carries text and focus over when a draw has moved Reason, as a second call does that
// arrives late.
func (w *Widget) followReason(focused ui.Value) {
	s := &w.stage
	if w.Model.Machine.Question.ID != s.reasonOf {
		s.reason, s.reasonOf = nil, w.Model.Machine.Question.ID
	}
	if s.reasonOf == "" || s.reason != nil && s.reason.Get("isConnected").Bool() {
		return
	}
	old, field := s.reason, w.find(".yc-reason")
	if !field.Truthy() {
		return
	}
	if s.reason = field; old != nil {
		field.Set("value", old.Get("value"))
		if old.Equal(focused) {
			field.Call("focus")
		}
	}
}

// fieldValues returns what the fields of Edit hold.
func (w *Widget) fieldValues() []string {
	fields := w.stage.dialog.Call("querySelectorAll", ".yc-argument")
	values := make([]string, fields.Length())
	for i := range values {
		values[i] = fields.Index(i).Get("value").String()
	}
	return values
}

// editField is the field that is at fault, or else the one that was typed in last, or else the first.
func (w *Widget) editField() ui.Value {
	if invalid := w.find(".yc-argument[aria-invalid]"); invalid.Truthy() {
		return invalid
	}
	if last := w.stage.field; last != nil && last.Get("isConnected").Bool() && last.Call("matches", ".yc-argument").Bool() {
		return last
	}
	return w.find(".yc-editor :is(input, textarea, button)")
}

func (w *Widget) saveEdit() {
	q := w.Model.Machine.Question
	var saved machine.EditSaved
	var err error
	if saved.Arguments, err = describe.Edited(view.Arguments(q.Item(q.Editing).Call), w.fieldValues()); err != nil {
		saved.Problem.Text = err.Error()
		errors.As(err, &saved.Problem)
	}
	w.post(saved)
}

// keepProgress stores what the person has done in the open dialog, so that a reload loses none of
// it unsaid. The first time that it meets a question, it brings back what was stored for that.
func (w *Widget) keepProgress() {
	m, s := w.Model.Machine, &w.stage
	switch {
	case w.Model.Alone: // the question does not outlast the page
	case m.Question.ID == "":
		// Before the first snapshot, it is not known whether the stored question still waits.
		if s.question != "" || m.Link == machine.Online {
			s.question = ""
			w.remember("progress", "")
		}
	case !s.open:
	case s.question == m.Question.ID:
		var text []byte
		if progress, some := m.Question.Progress(w.reason(), w.fieldValues()); some {
			text, _ = json.Marshal(progress) // plain data
		}
		w.remember("progress", string(text))
	default:
		w.restoreProgress()
	}
}

func (w *Widget) restoreProgress() {
	var stored machine.Progress
	_ = json.Unmarshal([]byte(w.recall("progress")), &stored) // usually there is none
	q := w.Model.Machine.Question
	same := stored.Question == q.ID
	if field := w.find(".yc-reason"); same && field.Truthy() && w.reason() == "" {
		field.Set("value", stored.Reason)
	}
	if same && !q.Ready() && stored.Editing != "" {
		return // Edit needs all of the payload
	}
	if w.stage.question = q.ID; same {
		w.post(machine.Recalled{Progress: stored})
	} else {
		w.keepProgress()
	}
}
