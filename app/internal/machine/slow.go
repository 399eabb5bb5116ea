package machine

import (
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/words"
)

// SlowTime is how long a press may seem to have done nothing. A frozen socket gives no other sign.
const SlowTime = 1500 * time.Millisecond

// stuckTime is how much longer a message or an Allow waits before it gets a new socket, which a proxy may
// give to another server. That happens once, so a long message on a slow link still gets through.
const stuckTime = 8500 * time.Millisecond

type (
	// slowAnswer comes SlowTime after the request with an ID was made, and stuckAnswer stuckTime after that.
	slowAnswer  struct{ id string }
	stuckAnswer struct{ id string }
)

func (s *step) expectAnswer(id string) string {
	s.do(After{SlowTime, slowAnswer{id}})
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
		s.do(After{stuckTime, stuckAnswer(e)})
	case e.id == s.Question.allowID:
		s.sayTransient(words.New("status.slow.allow"))
		s.do(After{stuckTime, stuckAnswer(e)})
	case e.id == s.retryID, e.id == s.Question.editID,
		slices.ContainsFunc(s.sideRequests, func(r SideRequest) bool { return r.Request.ID == e.id }):
		s.sayTransient(words.New("status.slow"))
	}
}

func (e stuckAnswer) apply(s *step) {
	if s.Link == Online && (s.inOutbox(e.id) || e.id == s.Question.allowID) {
		Reconnecting{}.apply(s)
		s.do(Redial{})
	}
}
