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

// fields reads the dialog's text fields, and keeps what is typed in them through draws and reloads.
type fields struct {
	*env
	storage *storage

	lastTyped ui.Value
	// reasonField is the Reason of the question with the ID reasonFor.
	reasonField ui.Value
	reasonFor   string
	// storing is the ID of the question whose progress is being stored.
	storing string
}

func newFields(e *env, c *controls, storage *storage) *fields {
	f := &fields{env: e, storage: storage}
	c.handle("edit", func(p press) { f.post(machine.EditBegun{Call: p.id}) })
	c.handle("save", func(press) { f.saveEdit() })
	c.handle("unedit", func(press) { f.post(machine.EditLeft{}) })
	return f
}

func (f *fields) listen(dialog ui.Value, isOpen func() bool) {
	f.on(dialog, "input", func(event ui.Value) {
		if field := event.Get("target"); field.Call("matches", textFields).Bool() {
			f.lastTyped = field
			if !f.model.DialogOnly { // which has no composer to give a reason back in
				f.post(machine.ReasonTyped{Text: f.reason()})
			}
			if event.Get("isTrusted").Bool() {
				f.post(machine.Typed{At: timeOf(event)})
			}
			f.syncProgress(isOpen())
		}
	})
	// A pointer's press on More time leaves focus, and a phone's keyboard, in the field.
	f.on(dialog, "mousedown", func(event ui.Value) {
		if focused := f.focused(); event.Get("target").Call("matches", ".yc-extend").Bool() && focused.Truthy() && focused.Call("matches", textFields).Bool() {
			event.Call("preventDefault")
		}
	})
}

func (f *fields) reason() string {
	if field := f.find(".yc-reason"); field.Truthy() {
		return field.Get("value").String()
	}
	return ""
}

// carryReasonOver keeps Reason's text and focus when a draw has replaced the field, as happens when a
// second call arrives late.
func (f *fields) carryReasonOver(focused ui.Value) {
	if id := f.model.Machine.Question.ID; id != f.reasonFor {
		f.reasonField, f.reasonFor = nil, id
	}
	if f.reasonFor == "" || f.reasonField != nil && f.reasonField.Get("isConnected").Bool() {
		return
	}
	old, field := f.reasonField, f.find(".yc-reason")
	if !field.Truthy() {
		return
	}
	if f.reasonField = field; old != nil {
		field.Set("value", old.Get("value"))
		if old.Equal(focused) {
			field.Call("focus")
		}
	}
}

// editValues returns what the fields of Edit hold.
func (f *fields) editValues() []string {
	all := f.root.Call("querySelectorAll", "dialog .yc-argument")
	values := make([]string, all.Length())
	for i := range values {
		values[i] = all.Index(i).Get("value").String()
	}
	return values
}

// current is the field of Edit that is invalid, or else the one typed in last, or else the first.
func (f *fields) current() ui.Value {
	if invalid := f.find(".yc-argument[aria-invalid]"); invalid.Truthy() {
		return invalid
	}
	if last := f.lastTyped; last != nil && last.Get("isConnected").Bool() && last.Call("matches", ".yc-argument").Bool() {
		return last
	}
	return f.find(".yc-editor :is(input, textarea, button)")
}

func (f *fields) saveEdit() {
	q := f.model.Machine.Question
	var saved machine.EditSaved
	var err error
	if saved.Arguments, err = describe.Edited(view.Arguments(q.Item(q.Editing).Call), f.editValues()); err != nil {
		saved.Problem.Text = err.Error()
		errors.As(err, &saved.Problem)
	}
	f.post(saved)
}

// syncProgress stores what the person has done in the open dialog, so that it survives a reload.
// The first time that it meets a question, it restores what was stored for that question.
func (f *fields) syncProgress(dialogOpen bool) {
	switch m := f.model.Machine; {
	case f.model.DialogOnly: // the question does not outlast the page
	case m.Question.ID == "":
		// Before the first snapshot, it is not known whether the stored question still waits.
		if f.storing != "" || m.Link == machine.Online {
			stored, reloaded := f.storedProgress(), f.storing == ""
			f.storing = ""
			f.storage.set(progressKey, "")
			if reloaded && stored.Reason != "" {
				f.post(machine.ProgressRestored{Progress: stored})
			}
		}
	case !dialogOpen:
	case f.storing == m.Question.ID:
		f.storeProgress()
	default:
		f.restoreProgress()
	}
}

func (f *fields) storeProgress() {
	var text []byte
	if progress, some := f.model.Machine.Question.Progress(f.reason(), f.editValues()); some {
		text, _ = json.Marshal(progress) // plain data
	}
	f.storage.set(progressKey, string(text))
}

func (f *fields) storedProgress() (stored machine.Progress) {
	_ = json.Unmarshal([]byte(f.storage.get(progressKey)), &stored) // usually there is none
	return stored
}

func (f *fields) restoreProgress() {
	stored, q := f.storedProgress(), f.model.Machine.Question
	same := stored.Question == q.ID
	if field := f.find(".yc-reason"); same && field.Truthy() && f.reason() == "" {
		field.Set("value", stored.Reason)
	}
	if same && !q.Ready() && stored.Editing != "" {
		return // Edit needs all of the payload
	}
	reloaded := f.storing == ""
	if f.storing = q.ID; same || reloaded && stored.Reason != "" {
		f.post(machine.ProgressRestored{Progress: stored})
	} else {
		f.storeProgress()
	}
}
