package jitter

import (
	"context"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Wrap adds a profile's jitter to a live source.
func Wrap(src source.Source, p Profile, seed int64) source.Source {
	if p == None || p == "" {
		return src
	}
	return wrapped{src, p, seed}
}

type wrapped struct {
	source.Source
	profile Profile
	seed    int64
}

func (w wrapped) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	plan := NewPlan(w.profile, w.seed, len(Turn(request.History)))
	sendAfter := func(delay time.Duration, event stream.Event) {
		// What the other side ran has happened, and is reported even after a Stop.
		if Sleep(ctx, delay) == nil || event.Kind == stream.CallRan {
			emit(event)
		}
	}
	send := func(part Part, event stream.Event) { sendAfter(plan.Delay(part), event) }
	// Which call is the last is known only when the response is over, so the latest end waits.
	var held *stream.Event
	release := func(part Part) {
		if held != nil {
			send(part, *held)
			held = nil
		}
	}
	reply, err := w.Source.Step(ctx, request, func(event stream.Event) {
		switch event.Kind {
		case stream.Text:
			for _, piece := range plan.Pieces(event.Text, func(bool, bool) Part { return Prose }) {
				sendAfter(piece.Delay, stream.Event{Kind: stream.Text, Text: piece.Text})
			}
		case stream.CallBegun:
			send(Name, event)
		case stream.CallNamed:
			send(NameRest, event)
		case stream.CallEnded:
			release(Arguments)
			held = &event
		default:
			release(Arguments)
			send(Other, event)
		}
	})
	release(Final)
	if err == nil {
		err = ctx.Err()
	}
	return reply, err
}

// Turn returns the agent's messages since the person's last.
func Turn(history []source.Message) []source.Message {
	start := len(history)
	for start > 0 && !history[start-1].FromUser {
		start--
	}
	return history[start:]
}

// Sleep waits for d or until ctx ends, and returns ctx's error.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
