package machine

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/words"
)

// slowTime is how long a press may seem to have done nothing. A frozen socket gives no other sign.
const slowTime = 1500 * time.Millisecond

// slowAnswer comes slowTime after the request with an ID was made.
type slowAnswer struct{ id string }

func (s *step) expectAnswer(id string) string {
	s.do(After{slowTime, slowAnswer{id}})
	return id
}

func (e slowAnswer) apply(s *step) {
	_, refusal := s.findRefusal(withID(e.id))
	switch {
	case refusal:
		s.warnUndelivered()
	case s.Link >= Offline: // the person has been told so
	case s.inOutbox(e.id):
		s.sayTransient(words.New("status.slow.message"))
	case e.id == s.Question.allowID:
		s.sayTransient(words.New("status.slow.allow"))
	case e.id == s.retryID, e.id == s.Question.editID,
		slices.ContainsFunc(s.sideRequests, func(r SideRequest) bool { return r.Request.ID == e.id }):
		s.sayTransient(words.New("status.slow"))
	}
}
