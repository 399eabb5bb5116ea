package machine

import (
	"cmp"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// report is how a state from the server reached us.
type report struct {
	by       string
	typing   bool
	snapshot bool
	first    bool // the first snapshot: what ended before it is no news
}

// outcomes are the sentences for the ways in which a turn or a question ends.
var outcomes = map[wire.Reason]string{
	wire.Retired:       "status.retired",
	wire.Denied:        "status.denied",
	wire.ConsentDenied: "status.consent_denied",
	wire.Repeated:      "status.repeated",
	wire.Stopped:       "status.stopped",
	wire.RunCancelled:  "status.run_cancelled",
	wire.Finished:      "status.finished",
	Granted:            "status.allowed",
}

// Granted ends a question that has no server behind it, and so no run to report.
const Granted wire.Reason = "granted"

// follow brings the widget to the state that the server reports.
func (s *step) follow(to wire.State, r report) {
	s.server = to
	reason := to.Reason
	if r.snapshot {
		reason = Resumed
	}
	if to.Consent != nil {
		s.delivered(to.Consent.Request)
	}
	if asked, ok := questionOf(to); ok {
		if asked.ID != s.denial.of {
			s.ask(asked, reason, r)
		}
		return
	}

	from, question, denial := s.State, s.Question, s.denial
	s.enter(State(to.Phase), reason)
	if question.Consent != nil && (to.Phase == wire.Cancelled || to.Phase == wire.Failed) {
		s.do(RestoreDraft{question.Consent.Text})
	}
	if question.ID != "" || denial.of != "" {
		s.closeQuestion(question, to, r)
	}
	switch {
	case to.Reason == wire.Sent, s.State == Planning, s.State == Cancelled:
		s.hush()
	case s.State == Idle, s.State == Failed:
		s.finishProse()
	}

	switch {
	case r.snapshot && from == s.State, r.first && s.State.Resting() && s.State != Failed:
	case denial.of != "" && to.Phase == wire.Cancelled && !denial.late:
		// The person was told when they pressed Deny.
	case s.State == Streaming, s.State == Planning:
		if from != s.State {
			s.note(words.New("status." + string(s.State)))
		}
	case to.Detail != nil:
		s.do(Say{Phrase: *to.Detail})
	case outcomes[to.Reason] != "":
		s.say(outcomes[to.Reason])
	case s.State == Idle:
		s.note(words.Phrase{})
	}
}

// closeQuestion settles who answered a question that the server no longer asks.
func (s *step) closeQuestion(q Question, to wire.State, r report) {
	denied := s.denial
	s.denial = denial{}
	if denied.of != "" {
		s.moot = denied.requests[0].ID
	} else {
		s.moot = cmp.Or(q.allowID, q.fetchID)
	}
	switch to.Reason {
	case wire.Retired, wire.Expired, wire.RunCancelled, wire.Error, wire.Ungated, wire.Repeated:
		return
	}
	// A snapshot does not say whose answer counted, so one of ours that went out is taken for it.
	switch {
	case q.allowID != "" && (r.snapshot || r.by == q.allowID):
		if q.Consent == nil {
			s.do(Decided{Proposal: q.ID, Verdicts: q.verdicts()})
		}
	case denied.late, denied.sent(r.by):
	case r.snapshot && denied.posted:
	case q.ID != "" && !q.Complete && r.by == "":
	default:
		s.say("status.elsewhere")
	}
}

// announceSteps says the verb of each call that starts to run.
func (s *step) announceSteps(entries []wire.Entry) {
	for _, entry := range entries {
		if step := entry.Step; step != nil && step.Status == wire.Running && !step.Call.Doing.IsZero() {
			s.do(Say{Phrase: step.Call.Doing})
		}
	}
}
