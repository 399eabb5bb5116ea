package machine

import (
	"cmp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// report is how a state from the server reached us.
type report struct {
	by       string
	typing   bool
	snapshot bool
	first    bool // the first snapshot: what ended before it is no news
	// answered says whose answers counted for the questions that have closed.
	answered []wire.Answered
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
	reason := to.Reason
	if r.snapshot {
		reason = Resumed
	} else if before, asked := questionOf(s.server); asked && answers(to) {
		r.answered = []wire.Answered{{Question: before.ID, By: r.by}}
	}
	s.server, s.retryID = to, ""
	from, question := s.State, s.Question
	if next, asked := questionOf(to); asked {
		s.noteAnswers(question, r.answered)
		s.askUnlessRefused(next, reason, r)
		return
	}

	_, announced := s.findRefusal(func(r Refusal) bool {
		return r.announced && r.Conversation == s.conversation && r.Turn == to.Turn
	})
	s.enter(State(to.Phase), reason)
	if question.Consent != nil && (to.Phase == wire.Cancelled || to.Phase == wire.Failed) {
		s.do(RestoreDraft{question.Consent.Text})
	}
	if question.ID != "" {
		s.outdatedID = cmp.Or(question.allowID, question.editID, question.fetchID)
	}
	s.noteAnswers(question, r.answered)
	if len(s.refusals.doubted) > 0 {
		s.refusals.doubted, s.refusals.changed = nil, true
	}
	switch {
	case to.Reason == wire.Sent, s.State == Planning, s.State == Cancelled:
		s.hush()
	case s.State == Idle, s.State == Failed:
		s.finishProse()
	}

	switch {
	case r.snapshot && from == s.State, r.first && s.State.Resting() && s.State != Failed:
	case announced && from == Cancelled && s.State == Cancelled:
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

// answers reports whether a state that follows a question shows that someone answered it.
func answers(next wire.State) bool {
	return slices.Contains([]wire.Reason{wire.Allowed, Granted, wire.Denied, wire.ConsentDenied, wire.Sent}, next.Reason)
}

// askUnlessRefused puts a question to the person, unless their no to it is still on its way.
func (s *step) askUnlessRefused(q Question, reason wire.Reason, r report) {
	stops := s.stops(s.server.Turn)
	if _, refused := s.findRefusal(func(r Refusal) bool { return r.Proposal == q.ID || stops(r) }); refused {
		s.takeBack(func(l letter) bool { return q.Consent != nil && l.ID == q.Consent.Request })
		return
	}
	if q.Consent != nil {
		s.delivered(q.Consent.Request)
	}
	s.ask(q, reason, r)
}

// noteAnswers tells the person when the answer that counted is not the last that they gave here.
func (s *step) noteAnswers(shown Question, answered []wire.Answered) {
	for _, answer := range answered {
		ofIt := func(r Refusal) bool { return r.Proposal == answer.Question }
		denial, denied := s.findRefusal(ofIt)
		if denied {
			s.forget(ofIt)
			s.outdatedID = denial.ID
		}
		_, stopped := s.findRefusal(s.stops(denial.Turn))
		switch ownAllow := slices.Contains(s.refusals.doubted, answer.By); {
		case denied && answer.By == denial.ID, denied && ownAllow && stopped:
		case denied && ownAllow:
			s.stopTurn(denial.Turn, false)
			s.say("status.too_late")
		case !denied && answer.Question != shown.ID:
		case ownAllow && shown.allowID == "":
			s.say("status.answer_arrived")
		case ownAllow && shown.Consent == nil:
			s.do(Decided{Proposal: shown.ID, Verdicts: shown.verdicts()})
		case !ownAllow:
			s.say("status.elsewhere")
		}
	}
}

// announceSteps says the verb of each call that starts to run, and each outcome that the turn's own
// sentence would hide.
func (s *step) announceSteps(entries []wire.Entry) {
	for _, entry := range entries {
		switch step := entry.Step; {
		case step == nil || step.Undone:
		case step.Status == wire.Running && !step.Call.Doing.IsZero():
			s.do(Say{Phrase: step.Call.Doing})
		case step.Cause != nil && step.Status != wire.Skipped:
			s.do(Say{Phrase: words.New("status.step").With("sentence", step.Call.Sentence).
				With("status", words.New("line."+string(step.Status))).With("cause", *step.Cause)})
		}
	}
}

func (Retried) apply(s *step) {
	if s.State == Failed && s.reachable() && s.retryID == "" {
		s.retryID = s.request(wire.Request{Type: wire.Retry})
	}
}
