package gate

import (
	"cmp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// startRemote hands the allowed calls that the agent's backend runs over to it, in the next
// request. They are stored as started, with an unknown outcome, before that request is made.
func (c *conversation) startRemote(calls []*call) {
	if problem, blocked := c.obstacle(); blocked {
		c.fail(problem)
		return
	}
	for _, k := range calls {
		if !c.mayStart(k) {
			return
		}
	}
	for _, k := range calls {
		c.markStarted(k)
		c.Remote = append(c.Remote, k.Call.ID)
	}
	c.ask()
}

// abandonRemote settles the approved calls of which a whole response has said nothing.
func (c *conversation) abandonRemote() {
	for _, id := range c.Remote {
		k := c.loadCall(id)
		k.Status = wire.Unknown
		k.because(words.New("cause.no_result"))
		c.logCall(journal.Ended, k, "the agent's backend reported no result")
		c.showCalls(k)
	}
	c.Remote = nil
}

// withholdRemote settles the approved calls whose approvals the source has not sent.
func (c *conversation) withholdRemote(why words.Phrase) {
	for _, id := range c.Remote {
		k := c.loadCall(id)
		k.notRun(why)
		c.logCall(journal.Ended, k, why.Text)
		c.showCalls(k)
	}
	c.Remote = nil
}

// callRan records a call that the other side ran, as approved only if this gate approved it.
func (c *conversation) callRan(r *run, event stream.Event) {
	k := r.calls[event.Call]
	switch {
	case k != nil && !k.open():
		return
	case c.remoteEnded(event):
		if k != nil { // the backend announced the approved call again before it ran it
			k.Status = wire.Skipped
			c.Step.remove(k)
		}
	default:
		k = c.ranUnasked(r, k, event)
		if c.Phase != wire.AwaitingConfirm { // the list of a proposal that is on show only grows
			c.Step.remove(k)
		}
	}
	switch {
	case slices.ContainsFunc(c.Step.calls, (*call).open):
		c.proposalChanged()
	case c.Phase == wire.Streaming, c.Phase == wire.Executing && len(c.Remote) > 0:
	default:
		// Nothing is left to ask about or to wait for. Any later call makes a new proposal.
		c.Step.renew()
		c.enter(wire.Streaming, wire.Continued, nil)
	}
}

// remoteEnded gives a result to the approved call that it is about, if there is one. Providers
// reuse their ids, so whatever else the result says of its call must agree too.
func (c *conversation) remoteEnded(event stream.Event) bool {
	for i, id := range c.Remote {
		k := c.loadCall(id)
		if k.ProviderID != event.ID || event.Name != "" && event.Name != k.Name ||
			event.Call >= 0 && callKey(k.Name, cmp.Or(event.Arguments, "{}")) != k.Key {
			continue
		}
		c.Remote = slices.Delete(c.Remote, i, i+1)
		k.ended(event.Result, event.Failed)
		c.logCall(journal.Ended, k, "")
		c.showCalls(k)
		return true
	}
	return false
}

// ranUnasked adds a call to the transcript. k is nil unless the call had begun in this stream.
func (c *conversation) ranUnasked(r *run, k *call, event stream.Event) *call {
	c.closeReply(nil)
	if k == nil {
		k = c.newCall()
	}
	if event.Call < 0 { // perhaps one that was denied: the person should see what it was
		if earlier := c.history.call(event.ID); earlier != nil {
			event.Name, event.Arguments = cmp.Or(event.Name, earlier.Name), earlier.Arguments
		}
	}
	k.Name, k.ProviderID, k.Ended = cmp.Or(event.Name, k.Name), cmp.Or(event.ID, k.ProviderID), true
	if event.Arguments != "" || k.Call.Digest == "" {
		c.adopt(k, c.gate.prepare(r.ctx, k.Name, cmp.Or(event.Arguments, "{}"), true))
	}
	k.Call.Problem, k.Call.Covers, k.Call.Note, k.Call.NoAnswer = nil, nil, nil, true
	k.Authority, k.Permission = wire.RanWithoutAsks, ""
	k.ended(event.Result, event.Failed)
	k.Outcome = source.Unasked
	c.Turn.Ran = true
	c.logCall(journal.Unasked, k, "")
	c.showCalls(k)
	return k
}
