package machine

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// denial is a Deny that has closed the dialog, and that the server has yet to confirm.
type denial struct {
	of       string // the question
	requests []wire.Request
	posted   bool
	late     bool // an Allow had already gone out
}

func (d denial) sent(id string) bool {
	return slices.ContainsFunc(d.requests, func(r wire.Request) bool { return r.ID == id })
}

// denyAll closes the dialog at once, whatever the state of the socket.
func (s *step) denyAll(reason string) {
	q := s.Question
	d := denial{of: q.ID, posted: s.Link == Online, late: q.allowID != ""}
	q.reason = strings.TrimSpace(reason)
	request, why := wire.Request{Type: wire.Answer, Proposal: q.ID, DenyAll: true, Reason: q.reason}, wire.Denied
	if q.Consent != nil {
		request, why = wire.Request{Type: wire.AnswerHost, Proposal: q.ID, Digest: q.Digest}, wire.ConsentDenied
	}
	d.requests = []wire.Request{s.identify(request)}
	sentence := outcomes[why]
	if d.late {
		d.requests, sentence = append(d.requests, s.identify(wire.Request{Type: wire.Stop})), "status.too_late"
	}
	s.denial = d
	if d.posted {
		for _, request := range d.requests {
			s.do(Request{request})
		}
	}
	s.reopen()
	q.Items = s.Question.Items
	if q.Consent != nil {
		// The draft goes back first, so that the composer is not empty when it gets focus.
		s.do(RestoreDraft{q.Consent.Text})
	}
	s.enter(Cancelled, why)
	s.say(sentence)
	if q.Consent == nil && !d.late {
		s.do(Decided{Proposal: q.ID, Verdicts: q.verdicts()})
	}
}

func (Stopped) apply(s *step) {
	// A message that is on its way has begun a turn, though no state says so yet.
	if (!s.State.Resting() || s.Link == Online && len(s.outbox) > 0) && s.reachable() {
		s.hush()
		s.moot = s.request(wire.Request{Type: wire.Stop})
	}
}

func (Retried) apply(s *step) {
	if s.State == Failed && s.reachable() {
		s.request(wire.Request{Type: wire.Retry})
	}
}
