package provider

import (
	"slices"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
)

// approvals are the allowed calls that a request is to hand to the backend. It sends all or none.
type approvals struct {
	calls  []*call
	report func(why words.Phrase) // source.Request.Withhold
}

// approvalsOf finds a history's approvals, and withholds them if one cannot be addressed to its
// own call and no other.
func (s *live) approvalsOf(history []message, report func(words.Phrase)) *approvals {
	a := &approvals{report: report}
	unaddressable, ambiguous := false, false
	for i, m := range history {
		for _, c := range m.calls {
			if c.Outcome != source.Approved {
				continue
			}
			id := s.approvalID(c)
			a.calls = append(a.calls, c)
			unaddressable = unaddressable || id == "" || i < len(history)-1
			// One of LangChain's actions gets a decision of its own.
			ambiguous = ambiguous || slices.ContainsFunc(m.calls, func(other *call) bool {
				return other.Outcome != source.Approved && s.approvalID(other) == id && interruptOf(other).Binding.Action == 0
			})
		}
	}
	switch {
	case unaddressable:
		a.withhold(s.say("provider.withheld.gone"))
	case ambiguous:
		a.withhold(s.say("provider.withheld.mixed"))
	}
	return a
}

// withhold turns the approvals into calls that did not run, and tells the gate. It does nothing
// if there are none, or none left.
func (a *approvals) withhold(why words.Phrase) {
	for _, c := range a.calls {
		c.Outcome = source.Dropped
		c.Result = "The user allowed this call, but it was not run, because " + why.Text + ". Propose it again if it is still needed."
	}
	if len(a.calls) > 0 && a.report != nil {
		a.report(why)
	}
	a.calls = nil
}
