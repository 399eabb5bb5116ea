package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
)

// answer takes a person's decision. It is stored on the disk before it is acknowledged.
func (c *conversation) answer(r wire.Request) error {
	// Reasons over the limit are cut, since no limit may hold a no up.
	r.Reason, r.Verdicts = prefix(r.Reason, wire.MaxMessageBytes), slices.Clone(r.Verdicts)
	for i, verdict := range r.Verdicts {
		r.Verdicts[i].Reason = prefix(verdict.Reason, wire.MaxMessageBytes)
	}
	if r.SaysNo() {
		return c.denyAll(r)
	}
	s, err := c.exactlyShown(r)
	if err != nil {
		return err
	}
	if err := s.checkVerdicts(r.Verdicts); err != nil {
		return err
	}
	c.pending.Durable = true
	c.noteAnswer(r)
	for _, verdict := range r.Verdicts {
		if k := s.find(verdict.Call); verdict.Allow {
			c.allow(k, verdict.Remember)
		} else {
			c.deny(k, verdict.Reason)
			c.noteDenied(k)
			c.bar(k)
		}
	}
	c.execute(wire.Allowed)
	return nil
}

// checkVerdicts demands exactly one possible verdict for each call that asks.
func (s *step) checkVerdicts(verdicts []wire.Verdict) error {
	answered := map[*call]bool{}
	for _, verdict := range verdicts {
		k := s.find(verdict.Call)
		switch {
		case k == nil || !k.asks() || answered[k]:
			return words.New("gate.verdicts")
		case verdict.Allow && k.Call.Problem != nil:
			return words.New("gate.not_allowable")
		case verdict.Allow && !k.mayRemember(verdict.Remember):
			return words.New("gate.not_remembered")
		}
		answered[k] = true
	}
	if slices.ContainsFunc(s.calls, func(k *call) bool { return k.asks() && !answered[k] }) {
		return words.New("gate.verdicts")
	}
	return nil
}

// denyAll takes an answer that allows nothing. It needs no digest, so it must run nothing,
// not even the calls that need no answer.
func (c *conversation) denyAll(r wire.Request) error {
	s, err := c.shown(r)
	if err != nil {
		return c.lateDeny(r)
	}
	if !r.DenyAll && (len(r.Verdicts) == 0 || s.Complete && s.checkVerdicts(r.Verdicts) != nil) {
		return words.New("gate.verdicts")
	}
	reasons := map[string]string{}
	for _, verdict := range r.Verdicts {
		reasons[verdict.Call] = verdict.Reason
	}
	c.pending.Durable, c.pending.dismisses = true, true
	c.noteAnswer(r)
	c.noteDenied(slices.DeleteFunc(slices.Clone(s.calls), func(k *call) bool { return !k.open() })...)
	explained := false
	for _, k := range s.calls {
		if k.open() && (k.Name != "" || k.Ended) {
			c.deny(k, cmp.Or(reasons[k.Call.ID], r.Reason))
			explained = explained || k.Reason != ""
		}
	}
	c.closeStep(denied)
	c.enter(wire.Cancelled, wire.Denied, nil)
	if explained {
		c.goOn()
	}
	return nil
}

func (c *conversation) deny(k *call, reason string) {
	k.Authority, k.Reason = wire.NotAllowed, strings.TrimSpace(reason)
	outcome, told, cause := source.Denied, "The user denied this call, so it was not run.", words.New("cause.denied")
	if problem := k.Call.Problem; problem != nil {
		told, cause = "This call was not run: "+problem.Text, words.New("cause.problem")
		if k.Reason == "" {
			outcome = source.Dropped
		}
	}
	if k.Reason != "" {
		told += "\nThe user's reason: " + k.Reason
	}
	k.settle(wire.Skipped, outcome, told)
	k.because(cause)
	c.logCall(journal.Denied, k, "")
}

func (c *conversation) allow(k *call, remember wire.Scope) {
	k.Status, k.Authority = wire.Waiting, wire.AllowedOnce
	switch remember {
	case wire.ThisChat:
		k.Authority = wire.AllowedChat
	case wire.Always:
		k.Authority = wire.AllowedAlways
	}
	c.logCall(journal.Allowed, k, "")
	if remember != wire.Once {
		c.grant(remember, journal.Permission{
			Subject: k.Subject, Covers: *k.Call.Covers, Tool: k.Name, Fingerprint: k.Fingerprint, Left: k.Spend,
		})
	}
}
