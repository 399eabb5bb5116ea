package provider

import (
	"slices"

	"github.com/yourcall/yourcall/server/internal/source"
)

// The values of Config.AGUIDeny.
const (
	DenySafely = "safe"
	DenyResume = "resume"
)

// run says on which thread the next AG-UI run goes, and how it answers that thread's interrupts.
type run struct {
	thread thread
	resume []object
	// answered are the calls whose result the backend is left to give.
	answered map[*call]bool
}

// planRun answers all of the open interrupts or none. If one of them would need a no that the
// backend may read as yes, it leaves them alone, withholds the approvals and starts a new thread.
func (s *live) planRun(history []message, allowed *approvals) run {
	current := threadOf(history)
	if slices.ContainsFunc(allowed.calls, func(c *call) bool { return interruptOf(c).expired() }) {
		allowed.withhold(s.say("provider.late"))
	}
	if s.AGUIDeny != DenyResume && current.mayHaveMoved {
		allowed.withhold(s.say("provider.withheld.gone"))
		return run{thread: newThread()}
	}
	if slices.ContainsFunc(allowed.calls, func(c *call) bool { return current.calls[interruptOf(c).ID] == nil }) {
		allowed.withhold(s.say("provider.withheld.gone"))
	}

	next := run{thread: current, answered: map[*call]bool{}}
	for _, id := range current.Open {
		switch c := current.calls[id]; {
		case c != nil && (c.Outcome == source.Approved || s.canRefuse(c, current, history)):
			next.resume = append(next.resume, object{"interruptId": id, "status": "resolved", "payload": interruptOf(c).payload(c)})
			next.answered[c] = true
		case s.AGUIDeny == DenyResume:
			next.resume = append(next.resume, object{"interruptId": id, "status": "cancelled"})
		default:
			// Cancelling is no safer than a no: LangGraph's adapters turn it into an object.
			allowed.withhold(s.say("provider.withheld.mixed"))
			return run{thread: newThread()}
		}
	}
	return next
}

// canRefuse reports whether the interrupt about a call that was not allowed can be resolved with a no.
func (s *live) canRefuse(c *call, current thread, history []message) bool {
	asked := interruptOf(c)
	switch {
	case asked.expired():
		return false
	case s.AGUIDeny == DenyResume:
		return c.Outcome == source.Denied && (asked.declaresNo() || !asked.hasSchema())
	case asked.fromLangGraph():
		// The one value has to be the no itself, and to hold all that the person has said since.
		return asked.declaresNo() && len(current.Open) == 1 && (c.Reason == "" || asked.takesReason()) &&
			slices.Contains(history[len(history)-1].calls, c)
	}
	return asked.declaresNo() && !current.repeatsAnID()
}
