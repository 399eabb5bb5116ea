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

// notice is how long before the deadline the person is warned.
func (e expiry) notice() time.Duration { return min(time.Minute, e.Wait/2) }

func (e expiry) warning() *words.Phrase {
	if !e.Warned {
		return nil
	}
	warning := span("gate.warning", time.Until(e.Deadline))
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
func (c *conversation) wait(reason wire.Reason) {
	s := c.Step
	// Round(0) leaves only the wall clock, which also runs while a laptop sleeps.
	now := time.Now().Round(0)
	s.expiry = expiry{Since: cmp.Or(s.Since, now)}
	// A proposal that can only be denied is a report, and stays until it has been read.
	if !s.Complete || slices.ContainsFunc(s.calls, func(k *call) bool { return k.asks() && k.Call.Problem == nil }) {
		s.Deadline, s.Wait = now.Add(c.gate.config.Expire), c.gate.config.Expire
	}
	c.enter(wire.AwaitingConfirm, reason, nil)
}

func (c *conversation) extend(r wire.Request) error {
	_, err := c.shown(r)
	if err == nil {
		c.wait(wire.Extended)
	}
	return err
}

// wakeAt is when checkDeadline next has something to do, or zero for never.
func (c *conversation) wakeAt() time.Time {
	switch {
	case c.Phase != wire.AwaitingConfirm || c.Step.Deadline.IsZero():
		return time.Time{}
	case c.Step.Warned:
		return c.Step.Deadline
	}
	return c.Step.Deadline.Add(-c.Step.notice())
}

func (c *conversation) checkDeadline() {
	now := time.Now()
	if at := c.wakeAt(); at.IsZero() || now.Before(at) {
		return
	}
	if now.Before(c.Step.Deadline) {
		c.Step.Warned = true
		c.enter(wire.AwaitingConfirm, wire.Expiring, nil)
		return
	}
	sentence := c.Step.waited()
	c.pending.dismisses = true
	c.closeStep(expired)
	c.notice(sentence)
	c.enter(wire.Cancelled, wire.Expired, &sentence)
}
