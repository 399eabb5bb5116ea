//go:build !js

package linktest

import (
	"encoding/json"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// This file stands in for the widget's code that stores unacknowledged noes and ignores repeated
// presses. It is the part to replace when running the test against a version that has neither.

type repeatGuard = machine.RepeatGuard

// restore starts a page that has just loaded.
func (t *tab) restore() {
	var kept machine.RefusalsRestored
	if t.storage != nil {
		t.w.must(json.Unmarshal(t.storage, &kept))
	}
	t.post(kept)
	t.post(switched(t.chat))
}

func switched(chat string) machine.Event { return machine.Switched{Conversation: chat} }

func (t *tab) abandon() { t.post(machine.ChatLeft{}) }

func (t *tab) perform(effect machine.Effect) {
	switch effect := effect.(type) {
	case machine.StoreRefusals:
		var err error
		t.storage, err = json.Marshal(effect)
		t.w.must(err)
	case machine.Redial:
		t.w.logf("%s replaces its socket, for a no", t)
		t.dial()
	}
}

// pressCounts reports whether a press counts. The person moves to a control that they mean to press, and
// a repeat finds its control under the pointer or with focus.
func (t *tab) pressCounts(c control, byKey, repeat bool) (counts bool) {
	press := machine.Press{
		Control: c.do + " " + c.id, By: machine.Mouse, At: t.clock(),
		FirstDeny: c == control{do: deny}, Question: t.machine.Question.ID,
	}
	if byKey {
		press.By = machine.EnterKey
	}
	switch {
	case !repeat:
		t.repeatGuard = t.repeatGuard.Moved()
	case byKey:
		t.repeatGuard = t.repeatGuard.Focused(press.Control, press.At)
	default:
		t.repeatGuard = t.repeatGuard.Pointed(press.Control, press.At)
	}
	t.repeatGuard, counts = t.repeatGuard.Press(press)
	return counts
}
