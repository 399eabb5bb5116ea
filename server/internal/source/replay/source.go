package replay

import (
	"context"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Options says what to play, and how.
type Options struct {
	// Scenario may be nil: the message then picks the built-in whose prompt or name it is, or
	// else three-tools.
	Scenario *Scenario
	Jitter   jitter.Profile
	Seed     int64
	// Speed divides every wait. Zero means 1.
	Speed float64
	// Pace, if set, is called when a chunk is due, and may block. Its error ends the step.
	// Without it a hold does not wait.
	Pace func(context.Context, ChunkInfo) error
}

// New returns a source that plays a scenario. It finds its place from each request's history.
func New(o Options) source.Source { return player{o} }

type player struct{ options Options }

func (player) Host() string { return "" }

func (s player) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	open := map[int]stream.Event{}
	reply, err := Play(ctx, s.options, request, func(c Chunk) {
		for _, event := range c.Events {
			switch event.Kind {
			case stream.CallBegun:
				open[event.Call] = c.Call
			case stream.CallEnded, stream.CallRan:
				delete(open, event.Call)
			}
			emit(event)
		}
	})
	for _, call := range open { // only Pace's error leaves a call open
		if ctx.Err() == nil {
			emit(stream.Event{Kind: stream.CallEnded, Call: call.Call, ID: call.ID, Name: call.Name, Arguments: "{}", Cut: true})
		}
	}
	return reply, err
}

// Play is a source's Step for a caller that needs the chunks themselves, to put them on a wire.
func Play(ctx context.Context, o Options, request source.Request, emit func(Chunk)) (source.Reply, error) {
	steps := o.Scenario.remaining(request.History)
	if len(steps) == 0 {
		return source.Reply{Last: true}, nil
	}
	if !(o.Speed > 0) {
		o.Speed = 1
	}
	number, index := len(jitter.Turn(request.History)), 0
	// Each chunk is due at a time counted from the start, so that a late timer does not add up.
	due := time.Now()
	for c := range steps[0].chunks(jitter.NewPlan(o.Jitter, o.Seed, number)) {
		due = due.Add(time.Duration(float64(c.wait) / o.Speed))
		if err := jitter.Sleep(ctx, time.Until(due)); err != nil {
			return source.Reply{}, err
		}
		if o.Pace != nil {
			info, before := c.info(), time.Now()
			info.Conversation, info.Step, info.Index = request.Conversation, number, index
			if err := o.Pace(ctx, info); err != nil {
				return source.Reply{}, err
			}
			due = due.Add(time.Since(before))
		}
		emit(c)
		index++
	}
	return source.Reply{Last: len(steps) == 1 && steps[0].denied == nil, Shortfall: steps[0].shortfall}, steps[0].err
}
