package machine

import (
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// settleTime is how long Allow ignores presses after the dialog opens or its content changes.
const settleTime = 500 * time.Millisecond

// startSettling starts the time in which Allow ignores presses.
func (s *step) startSettling() {
	s.epoch++
	s.Question.shown, s.Question.Settled = false, false
	s.do(AwaitFrame{s.epoch})
}

func (e Shown) apply(s *step) {
	if e.Epoch == s.epoch && s.State.Modal() {
		s.Question.shown, s.Question.shownAt = true, e.At
		s.do(After{settleTime, settled{e.Epoch}})
	}
}

// A press is judged by its own time, not by this event, which only changes how Allow looks: a key
// that waited behind a busy page must not count as pressed later.
func (e settled) apply(s *step) {
	if e.epoch == s.epoch && s.State.Modal() {
		s.Question.Settled = true
	}
}

func (e Read) apply(s *step) {
	if s.State.Modal() && s.Question.Item(e.Call).Digest == e.Digest {
		s.Question.change(e.Call, func(i *Item) {
			i.focused = i.focused || e.Focused
			i.heading = i.heading || e.Heading
			i.end = i.end || !e.Focused && !e.Heading && i.Whole()
		})
	}
}

func (e Remembered) apply(s *step) {
	s.Question.change(e.Call, func(i *Item) {
		if i.Covers != nil && (e.Scope != wire.Always || i.MayAlways) {
			i.Remember = e.Scope
		}
	})
}

// CanAllow reports whether Allow looks available.
func (m Machine) CanAllow() bool {
	q := m.Question
	return m.Link == Online && q.Ready() && q.Settled && q.Editing == "" && q.allowID == ""
}

func (e Allowed) apply(s *step) {
	q := &s.Question
	if !s.State.Modal() || !q.Complete || q.allowID != "" {
		return
	}
	if !q.Ready() {
		s.sayTransient(words.New("status.loading"))
		return
	}
	if !q.shown || e.At-q.shownAt < settleTime || !s.requireOnline() {
		return
	}
	if q.Editing != "" {
		s.do(Focus{Control: Field, Call: q.Editing})
		s.sayTransient(words.New("status.editing"))
		return
	}
	covered := slices.DeleteFunc(q.Asking(), func(i Item) bool {
		return !i.Allowable() || e.Call != i.ID && (e.Call != "" || i.Verdict != Unanswered)
	})
	if e.Call != "" && len(covered) == 0 {
		return
	}
	for _, item := range covered {
		if !e.mayCover(item, len(q.Asking()) > 1) {
			s.do(Focus{Control: Payload, Call: item.ID})
			s.sayTransient(words.New("status.unread"))
			return
		}
	}
	for _, item := range covered {
		q.change(item.ID, func(i *Item) { i.Verdict = Yes })
	}
	if e.Call == "" {
		s.decide(e.Reason)
	} else {
		s.advance(e.Call, e.Reason)
	}
}

// mayCover reports whether the person has had a call before them. A key is pressed on an Allow that
// has focus, and a short payload is that Allow's description. A pointer needs the call on screen,
// where the heading of a single call is the dialog's title.
func (e Allowed) mayCover(item Item, several bool) bool {
	if e.ByKey {
		return item.focused || e.Call != "" && item.Short()
	}
	return item.focused || item.end && (item.heading || !several)
}

func (e Denied) apply(s *step) {
	q := &s.Question
	switch {
	case !s.State.Modal():
	case q.allowID != "" && q.Item(e.Call).Verdict == No: // the answer on its way says so already
	case e.Call == "" || q.allowID != "":
		s.denyAll(e.Reason, e.SendFault)
	case q.Complete && q.index(e.Call) >= 0:
		if q.Editing == e.Call {
			q.Editing, q.editID = "", ""
		}
		q.change(e.Call, func(i *Item) { i.Verdict = No })
		s.advance(e.Call, e.Reason)
	}
}

func (e Escaped) apply(s *step) {
	if s.Question.Editing != "" {
		s.leaveEdit()
	} else {
		Denied{Reason: e.Reason}.apply(s)
	}
}

// advance goes from an answered call to the next that waits, or decides if none does.
func (s *step) advance(from, reason string) {
	q := s.Question
	at := q.index(from)
	waiting := slices.DeleteFunc(slices.Concat(q.Items[at:], q.Items[:at]), func(i Item) bool { return !i.waits() })
	if len(waiting) == 0 {
		s.decide(reason)
		return
	}
	s.Question.change(from, func(i *Item) { i.Folded = true })
	s.do(Focus{Control: Deny, Call: waiting[0].ID})
	if q.Item(from).Verdict == Yes {
		s.sayWaiting(words.New("status.more.allowed"))
	} else {
		s.sayWaiting(words.New("status.more.denied"))
	}
}

// waits reports whether a call still needs a verdict.
func (i Item) waits() bool { return !i.NoAnswer && i.Verdict == Unanswered }

// sayWaiting says what became of a call's verdict, with the number of calls that have none.
func (s *step) sayWaiting(outcome words.Phrase) {
	waiting := slices.DeleteFunc(s.Question.Asking(), func(i Item) bool { return !i.waits() })
	if len(waiting) > 0 {
		s.sayTransient(outcome.With("waiting", words.Counted("status.more", len(waiting))))
	}
}

// A call that is opened again loses its Allow. A Deny stands until that call's own Allow is pressed.
func (e Unfolded) apply(s *step) {
	if q := &s.Question; q.Item(e.Call).Folded {
		q.change(e.Call, func(i *Item) {
			if i.Folded = false; i.Verdict == Yes && q.allowID == "" {
				i.Verdict = Unanswered
			}
		})
		s.do(Focus{Control: Deny, Call: e.Call})
		if q.Item(e.Call).Verdict == No {
			s.sayWaiting(words.New("status.more.deny_stands"))
		} else {
			s.sayWaiting(words.New("status.more.allow_undone"))
		}
	}
}

// decide sends the verdicts. The dialog stays until the server confirms that they count.
func (s *step) decide(reason string) {
	q := &s.Question
	q.reason = strings.TrimSpace(reason)
	switch {
	case !slices.ContainsFunc(q.Items, func(i Item) bool { return i.Verdict == Yes }):
		s.denyAll(reason, false)
	case !s.requireOnline():
		s.askAgain()
	case q.Consent != nil:
		q.allowID = s.expectAnswer(s.request(wire.Request{Type: wire.AnswerHost, Proposal: q.ID, Digest: q.Digest, Allow: true}))
	default:
		q.allowID = s.expectAnswer(s.request(wire.Request{Type: wire.Answer, Proposal: q.ID, Digest: q.Digest, Verdicts: q.verdicts()}))
	}
}

func (q Question) verdicts() []wire.Verdict {
	var verdicts []wire.Verdict
	for _, item := range q.Asking() {
		verdict := wire.Verdict{Call: item.ID, Reason: q.reason}
		if item.Verdict == Yes {
			verdict = wire.Verdict{Call: item.ID, Allow: true, Remember: item.Remember}
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

// askAgain reopens a decision, and says so if that takes back more than the last press.
func (s *step) askAgain() {
	if s.reopen(); len(s.Question.Asking()) > 1 {
		s.sayTransient(words.New("status.answer_again"))
	}
}

// reopen takes back the Allows of a decision that did not count. Its Denies stand.
func (s *step) reopen() {
	q := &s.Question
	q.allowID = ""
	for _, item := range q.Items {
		if item.Verdict == Yes {
			q.change(item.ID, func(i *Item) { i.Verdict, i.Folded = Unanswered, false })
		}
	}
}
