package machine

import "github.com/yourcall/yourcall/app/words"

// UserChanged means that the server names another user than before. Nothing of the first may be shown
// to the second, or sent in their name.
type UserChanged struct {
	// KeepMessages means that the first user was here before a reload, so that unsent messages are the second's.
	KeepMessages bool
}

func (e UserChanged) apply(s *step) {
	if !e.KeepMessages {
		s.outbox = nil
	}
	s.refusals = refusals{changed: true, timer: s.refusals.timer + 1}
	s.unsentReason = ""
	s.dropProse()
	s.enter(Idle, Cleared)
	s.sayTransient(words.Phrase{})
}
