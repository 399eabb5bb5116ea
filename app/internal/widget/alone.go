package widget

import (
	"errors"
	"slices"
	"strconv"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Call is a call that a host asks about with no server behind it.
type Call struct {
	Name, Arguments, Sentence string
	Effect                    wire.Effect
	// Fixed takes Edit away, for a host that could not honour one.
	Fixed bool
}

// alone stands in for the server, so that the dialog alone runs on the same machine.
type alone struct {
	w      *Widget
	asks   int
	id     string
	given  []Call
	calls  []wire.Call
	edited []bool
	done   func(verdicts []any)
}

// Ask opens the dialog. Done gets a verdict for each call, in order, once the dialog has closed.
func (w *Widget) Ask(calls []Call, done func(verdicts []any)) {
	a := w.link.(*alone)
	a.asks++
	a.id, a.given, a.done = strconv.Itoa(a.asks), calls, done
	a.calls, a.edited = make([]wire.Call, len(calls)), make([]bool, len(calls))
	for i := range calls {
		a.describe(i)
	}
	a.propose("")
}

func (a *alone) describe(i int) {
	given := a.given[i]
	a.calls[i] = describe.Call("c"+strconv.Itoa(i), given.Name, given.Arguments, given.Effect, given.Sentence)
	a.calls[i].Fixed = given.Fixed
}

// part returns as many of a payload's pieces as fit in a number of bytes, and at least one.
func part(pieces []wire.Piece, bytes int) []wire.Piece {
	for i, piece := range pieces {
		if bytes -= len(piece.Text) + len(piece.Label) + 32; bytes < 0 {
			return slices.Clone(pieces[:i+1])
		}
	}
	return slices.Clone(pieces)
}

func (a *alone) digest() string {
	digest := a.id
	for _, call := range a.calls {
		digest += " " + call.Digest
	}
	return digest
}

func (a *alone) propose(by string) {
	proposal := &wire.Proposal{ID: a.id, Complete: true, Digest: a.digest(), Calls: slices.Clone(a.calls)}
	for i, call := range a.calls {
		proposal.Calls[i].Payload = part(call.Payload, wire.InlineBytes)
	}
	a.report(by, wire.State{Phase: wire.AwaitingConfirm, Reason: wire.Proposed, Proposal: proposal})
}

func (a *alone) report(by string, state wire.State) {
	a.w.receive(wire.Event{Type: wire.StateChanged, By: by, State: &state})
}

func (a *alone) send(request wire.Request) {
	id := a.id
	a.w.after(0, func() {
		if a.id == id && a.done != nil {
			a.serve(request)
		} else if request.SaysNo() {
			a.w.receive(wire.Event{Type: wire.Acknowledged, By: request.ID})
		}
	})
}

func (a *alone) serve(r wire.Request) {
	i := slices.IndexFunc(a.calls, func(c wire.Call) bool { return c.ID == r.Call })
	switch {
	case r.Type == wire.WantPayload && i >= 0:
		call := a.calls[i]
		pieces := part(call.Payload[min(r.From, len(call.Payload)):], wire.PayloadBytes)
		a.w.receive(wire.Event{Type: wire.Payload, Part: &wire.Part{Call: call.ID, Digest: call.Digest, From: r.From, Pieces: pieces}})
	case r.Type == wire.Edit && i >= 0:
		var problem words.Phrase
		if errors.As(describe.Check(r.Arguments), &problem) {
			a.w.receive(wire.Event{Type: wire.Rejected, By: r.ID, Problem: &problem})
			return
		}
		// The host wrote its sentence for the old arguments, and it may name the old target.
		a.given[i].Arguments, a.given[i].Sentence, a.edited[i] = r.Arguments, "", true
		a.describe(i)
		a.propose(r.ID)
	case r.Type == wire.Stop:
		a.finish(r, wire.State{Phase: wire.Cancelled, Reason: wire.RunCancelled})
	case r.Type == wire.Answer && !r.DenyAll && r.Digest == a.digest():
		a.finish(r, wire.State{Phase: wire.Idle, Reason: machine.Granted})
	case r.Type == wire.Answer:
		r.Verdicts = nil
		a.finish(r, wire.State{Phase: wire.Cancelled, Reason: wire.Denied})
	}
}

func (a *alone) finish(r wire.Request, state wire.State) {
	verdicts := make([]any, len(a.calls))
	for i, call := range a.calls {
		answer := wire.Verdict{Reason: r.Reason}
		if n := slices.IndexFunc(r.Verdicts, func(v wire.Verdict) bool { return v.Call == call.ID }); n >= 0 {
			answer = r.Verdicts[n]
		}
		verdict := verdictDetail(call.ID, answer.Allow, answer.Reason)
		if answer.Allow && a.edited[i] {
			verdict["arguments"] = a.given[i].Arguments
		}
		verdicts[i] = verdict
	}
	done := a.done
	a.done, a.calls, a.given = nil, nil, nil
	a.report(r.ID, state)
	done(verdicts)
}

func (a *alone) redial() {}
func (a *alone) close()  {}
