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
	// LangGraph's own event is no AG-UI interrupt, so the flag does not speak for it.
	insists := s.AGUIDeny == DenyResume && !current.Custom
	if !insists && current.mayHaveMoved {
		allowed.withhold(s.say("provider.withheld.gone"))
		return run{thread: newThread()}
	}
	if slices.ContainsFunc(allowed.calls, func(c *call) bool { return current.calls[interruptOf(c).ID] == nil }) {
		allowed.withhold(s.say("provider.withheld.gone"))
	}

	next := run{thread: current, answered: map[*call]bool{}}
	for _, id := range current.Open {
		calls := current.calls[id]
		unsafe := slices.ContainsFunc(calls, func(c *call) bool { return isRefused(c) && !canRefuse(c, current, history, insists) })
		// With fewer calls than interrupts of this id, a yes would also answer one that nobody saw.
		unseen := len(calls) < len(slices.DeleteFunc(slices.Clone(current.Open), func(other string) bool { return other != id }))
		switch {
		case !unseen && !unsafe:
			next.resume = append(next.resume, object{"interruptId": id, "status": "resolved", "payload": payload(calls)})
			for _, c := range calls {
				next.answered[c] = true
			}
		case insists:
			next.resume = append(next.resume, object{"interruptId": id, "status": "cancelled"})
		default:
			// Cancelling is no safer than a no: LangGraph's adapters turn it into an object.
			allowed.withhold(s.say("provider.withheld.mixed"))
			return run{thread: newThread()}
		}
	}
	if current.Custom && len(next.resume) > 1 {
		next.resume = asResumeMap(next.resume)
	}
	return next
}

// asResumeMap puts several answers in LangGraph's own form, one value by interrupt id. The adapters
// pass on a single payload as it is, but wrap several in a way that LangGraph cannot read.
func asResumeMap(entries []object) []object {
	byID := object{}
	for _, entry := range entries {
		id, _ := entry["interruptId"].(string)
		byID[id] = entry["payload"]
	}
	return []object{{"interruptId": entries[0]["interruptId"], "status": "resolved", "payload": byID}}
}

// canRefuse reports whether the interrupt about a call that was not allowed can be resolved with a
// no, in a run that also tells the model all that the person has said since.
func canRefuse(c *call, current thread, history []message, insists bool) bool {
	asked := interruptOf(c)
	isLatest := c.Outcome == source.Denied && slices.Contains(history[len(history)-1].calls, c)
	switch {
	case asked.expired():
		return false
	case insists:
		return c.Outcome == source.Denied && (asked.declaresNo() || !asked.hasSchema())
	case asked.Binding.Bystander:
		return false
	case asked.fromLangGraph():
		// The one value has to be the no itself, and to hold the reason.
		return isLatest && len(current.Open) == 1 &&
			(asked.Binding.MayReject || asked.declaresNo() && (c.Reason == "" || asked.takesReason()))
	case asked.fromMastra():
		return isLatest && asked.declaresNo() && c.Reason == ""
	case asked.Binding.Question && !isLatest:
		return false
	}
	return asked.declaresNo() && !current.repeatsAnID()
}
