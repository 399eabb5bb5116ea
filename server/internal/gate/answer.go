package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
)

// answer takes a person's decision. It is stored on the disk before it is acknowledged.
func (u *update) answer(r wire.Request, held bool) error {
	// Reasons over the limit are cut, since no limit may hold a no up.
	r.Reason, r.Verdicts = prefix(r.Reason, wire.MaxMessageBytes), slices.Clone(r.Verdicts)
	for i, verdict := range r.Verdicts {
		r.Verdicts[i].Reason = prefix(verdict.Reason, wire.MaxMessageBytes)
	}
	if r.SaysNo() {
		return u.denyAll(r, held)
	}
	s, err := u.exactlyShown(r)
	if err != nil {
		return err
	}
	if err := s.checkVerdicts(r.Verdicts); err != nil {
		return err
	}
	for _, verdict := range r.Verdicts {
		if err := (Toolbox{u.rules, u.asker}).checkPage(s.find(verdict.Call)); verdict.Allow && err != nil {
			return err
		}
	}
	u.page, u.out.Writes.Durable = u.asker, true
	u.noteAnswer(r)
	for _, verdict := range r.Verdicts {
		if k := s.find(verdict.Call); verdict.Allow {
			u.allow(k, verdict.Remember)
		} else {
			u.deny(k, verdict.Reason)
			u.head.Turn.noteDenied(k)
			u.head.Turn.bar(k)
		}
	}
	u.execute(wire.Allowed)
	return nil
}

// checkVerdicts demands exactly one possible verdict for each call that asks.
func (s *step) checkVerdicts(verdicts []wire.Verdict) error {
	answered := map[*Call]bool{}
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
	if slices.ContainsFunc(s.calls, func(k *Call) bool { return k.asks() && !answered[k] }) {
		return words.New("gate.verdicts")
	}
	return nil
}

// denyAll takes an answer that allows nothing. It needs no digest, so it must run nothing,
// not even the calls that need no answer.
func (u *update) denyAll(r wire.Request, held bool) error {
	s, err := u.shown(r)
	if err != nil {
		return u.lateDeny(r)
	}
	if !r.DenyAll && (len(r.Verdicts) == 0 || s.Complete && s.checkVerdicts(r.Verdicts) != nil) {
		return words.New("gate.verdicts")
	}
	reasons := map[string]string{}
	for _, verdict := range r.Verdicts {
		reasons[verdict.Call] = verdict.Reason
	}
	u.page, u.out.Writes.Durable, u.out.ClosesQuestion = u.asker, true, true
	u.noteAnswer(r)
	u.head.Turn.noteDenied(slices.DeleteFunc(slices.Clone(s.calls), func(k *Call) bool { return !k.open() })...)
	explained := false
	for _, k := range s.calls {
		if k.open() && (k.Name != "" || k.Ended) {
			u.deny(k, cmp.Or(reasons[k.Call.ID], r.Reason))
			explained = explained || k.Reason != "" || r.SendFault && k.Call.Problem != nil
		}
	}
	u.closeStep(denied)
	u.enter(wire.Cancelled, wire.Denied, nil)
	if explained && held {
		u.heldDeny = &r.ID
	} else if explained {
		u.goOn()
	}
	return nil
}

func (c GoOn) apply(u *update) error {
	if u.heldDeny != nil && *u.heldDeny == c.Request {
		u.goOn()
	}
	return nil
}

func (u *update) deny(k *Call, reason string) {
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
	u.logCall(Denied, k, "")
}

func (u *update) allow(k *Call, remember wire.Scope) {
	k.Status, k.Authority = wire.Waiting, wire.AllowedOnce
	switch remember {
	case wire.ThisChat:
		k.Authority = wire.AllowedChat
	case wire.Always:
		k.Authority = wire.AllowedAlways
	}
	u.logCall(Allowed, k, "")
	if remember != wire.Once {
		u.grant(remember, Permission{
			Subject: k.Subject, Covers: *k.Call.Covers, Tool: k.Name, Fingerprint: k.Fingerprint, Left: k.Spend, InPage: k.InPage,
		})
	}
}
