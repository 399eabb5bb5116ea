package gate

import (
	"encoding/json"
	"errors"
	"runtime/debug"
	"slices"
	"strconv"

	"time"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// showAfter is how long a gated call's arguments may take before the dialog opens without them.
const showAfter = time.Second

// ask starts a step: the agent's next response.
func (c *conversation) ask() {
	c.Turn.Steps++
	message := journal.Message{N: c.Messages, ID: newID("msg")}
	c.Messages++
	c.Step = &step{ID: newID("prop"), Message: message.N, message: message}
	s := c.Step
	c.startRun(func(r *run) { c.listen(r, s) })
}

func (c *conversation) listen(r *run, s *step) {
	request := source.Request{Conversation: c.id, Tools: c.gate.offered}
	request.Withhold = func(why words.Phrase) { c.during(r, func() { c.withholdRemote(why) }, nil) }
	c.during(r, func() {
		r.calls = map[int]*call{}
		request.History = withApprovals(c.readHistory(), c.Remote)
	}, nil)
	if r.ctx.Err() != nil {
		return
	}
	reply, err := guarded(c.gate, func() (source.Reply, error) {
		return c.gate.config.Source.Step(r.ctx, request, func(event stream.Event) { c.hear(r, event) })
	})
	keepState := func() {
		if json.Valid(reply.State) {
			s.message.State = reply.State
			c.putMessage(s.message)
		}
	}
	c.during(r, func() {
		keepState()
		c.endResponse(reply, err)
	}, keepState)
}

func (c *conversation) hear(r *run, event stream.Event) {
	if r.ctx.Err() != nil || (event.Kind == stream.Text && event.Text == "") {
		return
	}
	// A diff or a schema check can be slow, and must not keep a Deny waiting for the lock.
	var prepared *preparation
	if event.Kind == stream.CallEnded && len(event.Arguments) <= wire.MaxProposalBytes {
		prepared = c.gate.prepare(r.ctx, event.Name, event.Arguments, event.Approval != "")
	}
	c.during(r, func() {
		if event.Kind == stream.CallRan {
			c.callRan(r, event)
			return
		}
		if c.Phase == wire.Executing { // the backend has moved on from the calls that it was allowed
			c.enter(wire.Streaming, wire.Continued, nil)
		}
		if event.Kind == stream.Text {
			c.addText(r, event.Text)
			return
		}
		switch k := c.callBegun(r, event.Call); {
		case k == nil || k.Ended || !k.open():
		case event.Kind == stream.CallEnded:
			c.callEnded(r, k, event, prepared)
		case event.Kind == stream.CallNamed:
			c.callNamed(r, k, event.Name)
		default:
			c.proposalChanged()
		}
	}, nil)
}

// callBegun finds or begins the call with a stream's number. Past the limit it ends the turn.
func (c *conversation) callBegun(r *run, number int) *call {
	if k := r.calls[number]; k != nil {
		return k
	}
	if len(c.Step.calls) == wire.MaxCalls {
		c.fail(words.New("gate.max_calls", "limit", strconv.Itoa(wire.MaxCalls)))
		return nil
	}
	k := c.newCall()
	r.calls[number] = k
	c.Step.add(k)
	c.putCall(k)
	if c.Phase == wire.Streaming {
		c.enter(wire.Planning, wire.Planned, nil)
	}
	return k
}

func (c *conversation) newCall() *call {
	c.closeReply(nil)
	s := c.Step
	if s.places++; s.places == 1 {
		c.putMessage(s.message)
	}
	k := &call{Message: s.Message, Place: s.places, Entry: noEntry}
	k.Call = wire.Call{ID: newID("call"), Sentence: words.New("gate.arriving"), Arriving: true}
	return k
}

func (c *conversation) callNamed(r *run, k *call, name string) {
	t := c.gate.tool(name, false)
	k.Name = name
	k.Call.Server, k.Call.Tool, k.Call.Effect = t.Server, name, t.Effect
	k.Call.Sentence, k.Call.NoAnswer = describe.Sentence("", name, "{}"), !t.Asks()
	c.putCall(k)
	c.proposalChanged()
	c.showSoon(r, k)
}

func (c *conversation) callEnded(r *run, k *call, event stream.Event, prepared *preparation) {
	k.Name, k.ProviderID, k.Approval, k.Ended = event.Name, event.ID, event.Approval, true
	if r.bytes += len(event.Arguments); r.bytes > wire.MaxProposalBytes {
		c.fail(overLimit("gate.max_proposal", wire.MaxProposalBytes))
		return
	}
	if k.Cut = event.Cut; k.Cut {
		prepared.refuse(words.New("gate.cut"))
	}
	c.adopt(k, prepared)
	c.cover(k)
	c.putCall(k)
	c.logCall(journal.Proposed, k, "")
	if c.repeatsDenial() {
		c.closeStep(repeated)
		c.notice(words.New("gate.repeated"))
		c.enter(wire.Cancelled, wire.Repeated, nil)
		return
	}
	c.proposalChanged()
	c.showSoon(r, k)
}

// showSoon opens the dialog a second after it is first known that a call needs an answer.
func (c *conversation) showSoon(r *run, k *call) {
	if !c.mustAsk(k) || r.show != nil || c.Phase == wire.AwaitingConfirm {
		return
	}
	r.show = time.AfterFunc(showAfter, func() {
		c.during(r, func() {
			r.show = nil
			if c.Phase == wire.Planning && slices.ContainsFunc(c.Step.calls, c.mustAsk) {
				c.wait(wire.Proposed)
			}
		}, nil)
	})
}

func (c *conversation) proposalChanged() {
	if c.Phase == wire.AwaitingConfirm {
		c.enter(wire.AwaitingConfirm, wire.Proposed, nil)
	}
}

func (c *conversation) endResponse(reply source.Reply, err error) {
	s := c.Step
	// In a live response that failed, a call that looks whole may have lost its backend's request
	// for approval, and would be taken for a call to the gate's own tool of that name.
	live := c.gate.config.Source.Host() != ""
	if err != nil && (live || !slices.ContainsFunc(s.calls, (*call).isCut)) {
		c.fail(failure(err))
		return
	}
	c.closeReply(nil)
	for _, k := range s.calls {
		if !k.Ended { // a source should have ended it
			k.Ended, k.Cut = true, true
			c.adopt(k, c.gate.prepare(c.run.ctx, k.Name, "", false))
			k.refuse(words.New("gate.cut"))
			c.putCall(k)
		}
	}
	c.endRun()
	c.abandonRemote()
	c.dropLapsed()
	s.Complete, s.Last = true, reply.Last
	if c.Phase == wire.AwaitingConfirm && !slices.ContainsFunc(s.calls, (*call).asks) {
		// What a dialog has shown runs only on its Allow, since a Deny may be on its way.
		for _, k := range s.calls {
			if k.open() {
				k.Call.NoAnswer, k.Permission = false, ""
				c.putCall(k)
			}
		}
	}
	switch {
	case slices.ContainsFunc(s.calls, (*call).asks):
		c.wait(wire.Proposed)
	case slices.ContainsFunc(s.calls, (*call).open):
		c.execute(wire.Ungated)
	default:
		c.finish()
	}
}

func failure(err error) words.Phrase {
	if problem, ok := errors.AsType[words.Phrase](err); ok {
		return problem
	}
	return words.New("gate.agent_failed", "why", brief(err.Error()))
}

// guarded calls code that is not the gate's own, whose panic must not end every conversation.
func guarded[T any](g *Gate, call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			g.config.Log.Error("a tool or the agent panicked", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("it crashed; the server's log has the details")
		}
	}()
	return call()
}
