package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// expiry is how long a proposal waits. Its end only ever closes the proposal.
type expiry struct {
	Deadline time.Time     `json:"deadline,omitzero"`
	Wait     time.Duration `json:"wait,omitempty"`
	Warned   bool          `json:"warned,omitempty"`
	// Since is when the proposal was first shown, however often its time has started again.
	Since time.Time `json:"since,omitzero"`
}

// warningTime is how long before the deadline the person is warned.
func (e expiry) warningTime() time.Duration { return min(time.Minute, e.Wait/2) }

func (e expiry) warning(now time.Time) *words.Phrase {
	if !e.Warned {
		return nil
	}
	warning := span("gate.warning", e.Deadline.Sub(now))
	return &warning
}

// waited says how long the proposal waited in all.
func (e expiry) waited() words.Phrase {
	total := e.Wait
	if !e.Since.IsZero() {
		total = e.Deadline.Sub(e.Since).Round(time.Second)
	}
	if total > 3*time.Minute && total%time.Minute != 0 {
		return words.Counted("gate.expired.about", int(total.Round(time.Minute)/time.Minute))
	}
	return span("gate.expired", total)
}

// span picks the form of a sentence for the largest unit that says a duration exactly.
func span(key string, d time.Duration) words.Phrase {
	switch d = max(d.Round(time.Second), time.Second); {
	case d%time.Hour == 0:
		return words.Counted(key+".hours", int(d/time.Hour))
	case d%time.Minute == 0:
		return words.Counted(key+".minutes", int(d/time.Minute))
	}
	return words.Counted(key+".seconds", int(d/time.Second))
}

// wait shows the proposal, and starts its time afresh.
func (u *update) wait(reason wire.Reason) {
	s := u.head.Step
	// Round(0) leaves only the wall clock, which also runs while a laptop sleeps.
	now := u.now.Round(0)
	s.expiry = expiry{Since: cmp.Or(s.Since, now)}
	// A proposal that can only be denied is a report, and stays until it has been read.
	if !s.Complete || slices.ContainsFunc(s.calls, func(k *Call) bool { return k.asks() && k.Call.Problem == nil }) {
		s.Deadline, s.Wait = now.Add(u.rules.Expire), u.rules.Expire
	}
	u.enter(wire.AwaitingConfirm, reason, nil)
}

func (u *update) extend(r wire.Request) error {
	_, err := u.shown(r)
	if err == nil {
		u.wait(wire.Extended)
	}
	return err
}

// deadlineAt is when checkDeadline next has something to do, or zero for never.
func (s State) deadlineAt() time.Time {
	switch step := s.head.Step; {
	case s.head.Phase != wire.AwaitingConfirm || step.Deadline.IsZero():
		return time.Time{}
	case step.Warned:
		return step.Deadline
	default:
		return step.Deadline.Add(-step.warningTime())
	}
}

func (u *update) checkDeadline() {
	if at := u.deadlineAt(); at.IsZero() || u.now.Before(at) {
		return
	}
	if u.now.Before(u.head.Step.Deadline) {
		u.head.Step.Warned = true
		u.enter(wire.AwaitingConfirm, wire.Expiring, nil)
		return
	}
	sentence := u.head.Step.waited()
	u.out.ClosesQuestion = true
	u.closeStep(expired)
	u.notice(sentence)
	u.enter(wire.Cancelled, wire.Expired, &sentence)
}
