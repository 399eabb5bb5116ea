package machine

import "slices"

// ReasonTyped gives all that the dialog's Reason now holds, so that it can outlast the dialog.
type ReasonTyped struct{ Text string }

func (e ReasonTyped) apply(s *step) {
	if s.State.Modal() {
		s.unsentReason = e.Text
	}
}

// rescueReason gives back the Reason of a question that has closed without sending it.
func (s *step) rescueReason(before Question) {
	if before.ID != "" && before.ID != s.Question.ID {
		s.returnReason(s.unsentReason)
		s.unsentReason = ""
	}
}

// returnReason puts a reason that the agent never got in the composer.
func (s *step) returnReason(reason string) {
	if reason != "" {
		// The draft goes back first, so that the composer is not empty when it gets focus.
		s.effects = slices.Insert(s.effects, 0, Effect(RestoreDraft{reason}))
		s.say("status.reason_back")
	}
}
