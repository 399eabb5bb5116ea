package machine

import (
	"cmp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// delivery says how a state from the server arrived.
type delivery struct {
	by       string
	typing   bool
	snapshot bool
	first    bool // the first snapshot: what ended before it is not announced
	// answered says whose answers counted for the questions that have closed.
	answered []wire.Answered
	// missed has the sentences that came while there was no socket.
	missed []string
}

// outcomeKeys names the sentence for each of the ways in which a turn or question ends.
var outcomeKeys = map[wire.Reason]string{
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

// followServer brings the widget to the state that the server reports.
func (s *step) followServer(to wire.State, r delivery) {
	reason := to.Reason
	if r.snapshot {
		reason = Resumed
	} else if before, asked := questionOf(s.server); asked && showsAnswer(to) {
		r.answered = []wire.Answered{{Question: before.ID, By: r.by}}
	}
	newTurn := to.Turn != s.server.Turn || to.Reason == wire.Sent && !r.snapshot
	s.server, s.retryID = to, ""
	from, question := s.State, s.Question
	if next, asked := questionOf(to); asked {
		s.noteAnswers(question, r.answered)
		s.askUnlessDenied(next, reason, r)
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
	if len(s.refusals.unconfirmedAllows) > 0 {
		s.refusals.unconfirmedAllows, s.refusals.changed = nil, true
	}
	if newTurn || s.State == Planning || s.State == Cancelled {
		s.dropProse()
	}
	if s.State == Idle || s.State == Failed {
		s.finishProse(r.missed)
	}

	switch {
	case r.snapshot && from == s.State && len(r.missed) == 0, r.first && s.State.Resting() && s.State != Failed:
	case announced && from == Cancelled && s.State == Cancelled:
	case s.State == Streaming, s.State == Planning:
		if from != s.State {
			s.sayTransient(words.New("status." + string(s.State)))
		}
	case to.Detail != nil:
		s.do(Say{Phrase: *to.Detail})
	case outcomeKeys[to.Reason] != "":
		s.say(outcomeKeys[to.Reason])
	case to.Reason == wire.Replied:
		s.sayReplyFinished()
	case s.State == Idle:
		s.sayTransient(words.Phrase{})
	}
	s.queueProse(r.missed)
}

// showsAnswer reports whether a state that follows a question shows that someone answered it.
func showsAnswer(next wire.State) bool {
	return slices.Contains([]wire.Reason{wire.Allowed, Granted, wire.Denied, wire.ConsentDenied, wire.Sent}, next.Reason)
}

// askUnlessDenied shows a question, unless a Deny or Stop for it is still on its way.
func (s *step) askUnlessDenied(q Question, reason wire.Reason, r delivery) {
	stops := s.stops(s.server.Turn)
	if _, refused := s.findRefusal(func(r Refusal) bool { return r.Proposal == q.ID || stops(r) }); refused {
		s.returnToComposer(func(l outgoing) bool { return q.Consent != nil && l.ID == q.Consent.Request })
		return
	}
	if q.Consent != nil {
		s.removeFromOutbox(q.Consent.Request)
	}
	s.ask(q, reason, r)
}

// noteAnswers tells the person when the answer that counted is not the last that they gave here.
func (s *step) noteAnswers(shown Question, answered []wire.Answered) {
	for _, answer := range answered {
		ofIt := func(r Refusal) bool { return r.Proposal == answer.Question }
		denial, denied := s.findRefusal(ofIt)
		if denied {
			s.removeRefusals(ofIt)
			s.outdatedID = denial.ID
		}
		_, stopped := s.findRefusal(s.stops(denial.Turn))
		ownAllow := slices.Contains(s.refusals.unconfirmedAllows, answer.By)
		if ownAllow && answer.Question == shown.ID {
			s.unsentReason = ""
		}
		switch {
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
			s.returnReason(denial.Reason)
		}
	}
}

// announceSteps says the verb of each call that starts to run, and each outcome that the turn's own
// sentence would hide.
func (s *step) announceSteps(entries []wire.Entry) {
	for _, entry := range entries {
		switch step := entry.Step; {
		case entry.Announce && entry.Notice != nil:
			s.do(Say{Phrase: *entry.Notice})
		case step == nil || step.Undone:
		case step.Status == wire.Running && !step.Call.Doing.IsZero():
			s.do(Say{Phrase: step.Call.Doing})
		case step.Cause != nil && step.Status != wire.Skipped:
			s.do(Say{Phrase: words.New("status.step").With("sentence", step.Call.Sentence).
				With("status", words.New("line."+string(step.Status))).With("cause", *step.Cause)})
		}
	}
}

// FellShort reports whether the turn ended on a reply that was empty, refused or cut, and so offers Retry.
func (m Machine) FellShort() bool {
	return m.State == Idle && m.server.Phase == wire.Idle && m.server.Detail != nil
}

func (Retried) apply(s *step) {
	if (s.State == Failed || s.FellShort()) && s.requireOnline() && s.retryID == "" {
		s.retryID = s.expectAnswer(s.request(wire.Request{Type: wire.Retry}))
	}
}
