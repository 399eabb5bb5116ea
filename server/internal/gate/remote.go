package gate

import (
	"cmp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// startRemote hands the allowed calls that the agent's backend runs over to it, in the next
// request. They are stored as started, with an unknown outcome, before that request is made.
func (u *update) startRemote(calls []*Call) {
	if problem, blocked := u.obstacle(); blocked {
		u.fail(problem)
		return
	}
	for _, k := range calls {
		if !u.mayStart(k) {
			return
		}
	}
	for _, k := range calls {
		u.markStarted(k)
	}
	u.remote = calls
	u.ask()
}

// abandonRemote settles the approved calls of which a whole response has said nothing.
func (u *update) abandonRemote() {
	for _, k := range u.remote {
		k.Status = wire.Unknown
		k.because(words.New("cause.no_result"))
		u.logCall(Ended, k, "the agent's backend reported no result")
		u.showCalls(k)
	}
	u.remote = nil
}

func (c Withheld) apply(u *update) error {
	if !u.isCurrent(c.Work) {
		return nil
	}
	for _, k := range u.remote {
		k.notRun(c.Why)
		u.logCall(Ended, k, c.Why.Text)
		u.showCalls(k)
	}
	u.remote = nil
	return nil
}

// callRan records a call that the other side ran, as approved only if this gate approved it.
func (u *update) callRan(event stream.Event) {
	k, begun := u.numberedCall(event.Call)
	switch {
	case begun && (k == nil || !k.open()):
		return
	case event.Withdrawn:
		u.putOff(k, event)
	case u.remoteEnded(event):
		if k != nil { // the backend announced the approved call again before it ran it
			u.head.Step.remove(k)
		}
	default:
		k = u.ranUnasked(k, event)
		if u.head.Phase != wire.AwaitingConfirm { // the list of a proposal that is on show only grows
			u.head.Step.remove(k)
		}
	}
	switch {
	case slices.ContainsFunc(u.head.Step.calls, (*Call).open):
		u.proposalChanged()
	case u.head.Phase == wire.Streaming, u.head.Phase == wire.Executing && len(u.remote) > 0:
	default:
		// Nothing is left to ask about or to wait for. Any later call makes a new proposal.
		u.head.Step.renew(u.newID("prop"))
		u.enter(wire.Streaming, wire.Continued, nil)
	}
}

// putOff drops a call that the backend has withdrawn. One that is on show stays, as skipped.
func (u *update) putOff(k *Call, event stream.Event) {
	switch {
	case k == nil:
	case u.head.Phase != wire.AwaitingConfirm:
		u.head.Step.remove(k)
	default:
		k.Name, k.ProviderID, k.Ended = event.Name, event.ID, true
		u.adopt(k, u.rules.Tool(k.Name, true).describe(event.Arguments))
		k.Call.Problem, k.Call.Covers, k.Call.NoAnswer = nil, nil, true
		k.Authority = wire.NotAllowed
		k.settle(wire.Skipped, source.Dropped, "This call was put off, and has not run.")
		k.because(words.New("cause.put_off"))
		u.showCalls(k)
	}
}

// remoteEnded gives a result to the approved call that it is about, if there is one. Providers
// reuse their ids, so whatever else the result says of its call must agree too.
func (u *update) remoteEnded(event stream.Event) bool {
	for i, k := range u.remote {
		if k.ProviderID != event.ID || event.Name != "" && event.Name != k.Name ||
			event.Call >= 0 && callKey(k.Name, cmp.Or(event.Arguments, "{}")) != k.Key {
			continue
		}
		u.remote = without(u.remote, i)
		k.ended(event.Result, event.Failed, u.now)
		u.logCall(Ended, k, "")
		u.showCalls(k)
		return true
	}
	return false
}

// ranUnasked adds a call to the transcript. k is nil unless the call had begun in this stream.
func (u *update) ranUnasked(k *Call, event stream.Event) *Call {
	u.endText()
	if k == nil {
		k = u.newCall()
	}
	if event.Call < 0 { // perhaps one that was denied: the person should see what it was
		if earlier := u.history.call(event.ID); earlier != nil {
			event.Name, event.Arguments = cmp.Or(event.Name, earlier.Name), earlier.Arguments
		}
	}
	k.Name, k.ProviderID, k.Ended = cmp.Or(event.Name, k.Name), cmp.Or(event.ID, k.ProviderID), true
	if event.Arguments != "" || k.Call.Digest == "" {
		u.adopt(k, u.rules.Tool(k.Name, true).describe(cmp.Or(event.Arguments, "{}")))
	}
	k.Call.Problem, k.Call.Covers, k.Call.Note, k.Call.NoAnswer = nil, nil, nil, true
	k.Authority, k.Permission = wire.RanWithoutAsks, ""
	k.ended(event.Result, event.Failed, u.now)
	k.Outcome = source.Unasked
	u.head.Turn.Ran = true
	u.logCall(Unasked, k, "")
	u.showCalls(k)
	return k
}
