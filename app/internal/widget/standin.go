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
	// Prose names the arguments that are not spelled.
	Prose []string
	// Fixed takes Edit away, for a host that could not honour one.
	Fixed bool
}

// standIn takes the server's place for ask(), so that the dialog alone runs on the same machine.
type standIn struct {
	page    *page
	receive func(wire.Event)

	asks   int
	id     string
	given  []Call
	calls  []wire.Call
	edited []bool
	done   func(verdicts []any)
}

func (s *standIn) ask(calls []Call, done func(verdicts []any)) {
	s.asks++
	s.id, s.given, s.done = strconv.Itoa(s.asks), calls, done
	s.calls, s.edited = make([]wire.Call, len(calls)), make([]bool, len(calls))
	for i := range calls {
		s.describe(i)
	}
	s.propose("")
}

func (s *standIn) describe(i int) {
	given := s.given[i]
	s.calls[i] = describe.Call("c"+strconv.Itoa(i), given.Name, given.Arguments, given.Effect, given.Sentence)
	s.calls[i].Fixed, s.calls[i].Prose = given.Fixed, given.Prose
}

// firstPieces returns as many of a payload's pieces as fit in a number of bytes, and at least one.
func firstPieces(pieces []wire.Piece, bytes int) []wire.Piece {
	for i, piece := range pieces {
		if bytes -= len(piece.Text) + len(piece.Label) + 32; bytes < 0 {
			return slices.Clone(pieces[:i+1])
		}
	}
	return slices.Clone(pieces)
}

func (s *standIn) digest() string {
	digest := s.id
	for _, call := range s.calls {
		digest += " " + call.Digest
	}
	return digest
}

func (s *standIn) propose(by string) {
	proposal := &wire.Proposal{ID: s.id, Complete: true, Digest: s.digest(), Calls: slices.Clone(s.calls)}
	for i, call := range s.calls {
		proposal.Calls[i].Payload = firstPieces(call.Payload, wire.InlineBytes)
	}
	s.report(by, wire.State{Phase: wire.AwaitingConfirm, Reason: wire.Proposed, Proposal: proposal})
}

func (s *standIn) report(by string, state wire.State) {
	s.receive(wire.Event{Type: wire.StateChanged, By: by, State: &state})
}

func (s *standIn) send(request wire.Request) {
	id := s.id
	s.page.after(0, func() {
		if s.id == id && s.done != nil {
			s.serve(request)
		} else if request.SaysNo() {
			s.receive(wire.Event{Type: wire.Acknowledged, By: request.ID})
		}
	})
}

func (s *standIn) serve(r wire.Request) {
	i := slices.IndexFunc(s.calls, func(c wire.Call) bool { return c.ID == r.Call })
	switch {
	case r.Type == wire.WantPayload && i >= 0:
		call := s.calls[i]
		pieces := firstPieces(call.Payload[min(r.From, len(call.Payload)):], wire.PayloadBytes)
		s.receive(wire.Event{Type: wire.Payload, Part: &wire.Part{Call: call.ID, Digest: call.Digest, From: r.From, Pieces: pieces}})
	case r.Type == wire.Edit && i >= 0:
		var problem words.Phrase
		if errors.As(describe.Check(r.Arguments), &problem) {
			s.receive(wire.Event{Type: wire.Rejected, By: r.ID, Problem: &problem})
			return
		}
		// The host wrote its sentence for the old arguments, and it may name the old target.
		s.given[i].Arguments, s.given[i].Sentence, s.edited[i] = r.Arguments, "", true
		s.describe(i)
		s.propose(r.ID)
	case r.Type == wire.Stop:
		s.finish(r, wire.State{Phase: wire.Cancelled, Reason: wire.RunCancelled})
	case r.Type == wire.Answer && !r.DenyAll && r.Digest == s.digest():
		s.finish(r, wire.State{Phase: wire.Idle, Reason: machine.Granted})
	case r.Type == wire.Answer:
		r.Verdicts = nil
		s.finish(r, wire.State{Phase: wire.Cancelled, Reason: wire.Denied})
	}
}

func (s *standIn) finish(r wire.Request, state wire.State) {
	verdicts := make([]any, len(s.calls))
	for i, call := range s.calls {
		answer := wire.Verdict{Reason: r.Reason}
		if n := slices.IndexFunc(r.Verdicts, func(v wire.Verdict) bool { return v.Call == call.ID }); n >= 0 {
			answer = r.Verdicts[n]
		}
		verdict := verdictDetail(call.ID, answer.Allow, answer.Reason)
		if answer.Allow && s.edited[i] {
			verdict["arguments"] = s.given[i].Arguments
		}
		verdicts[i] = verdict
	}
	done := s.done
	s.done, s.calls, s.given = nil, nil, nil
	s.report(r.ID, state)
	done(verdicts)
}

func (s *standIn) redial() {}
func (s *standIn) close()  {}
