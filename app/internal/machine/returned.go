package machine

import (
	"slices"

	"github.com/yourcall/yourcall/app/words"
)

// Returned means that the person is back from another window or tab.
type Returned struct{}

// WaitingQuestion returns the ID of the question that the person can answer now, or "".
func (m Machine) WaitingQuestion() string {
	if q := m.Question; q.Complete && q.allowID == "" {
		return q.ID
	}
	return ""
}

// A screen reader ignores a live region in the background, and Firefox does not repeat the dialog's title.
func (Returned) apply(s *step) {
	asking := s.Question.Asking()
	switch {
	case s.WaitingQuestion() == "":
	case slices.ContainsFunc(asking, func(i Item) bool { return !i.waits() }):
		s.sayWaiting(words.New("status.more.returned"))
	case s.State == AwaitingConfirm && len(asking) == 1 && asking[0].Problem == nil:
		s.sayTransient(words.New("dialog.one").With("sentence", asking[0].Sentence))
		fallthrough
	default:
		s.announce()
	}
}
