package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// pacing is what keeps the next chunk back.
type pacing struct {
	paused bool
	stalls int
	// playing has more than one response only while a retired one winds down, or if the run's
	// address is given to a second widget.
	playing []*response
	// matched has the URL's holds at which a chunk has waited.
	matched []string
}

// response is one step of the agent, as it plays.
type response struct {
	// steps is how many chunks may pass, whatever would keep them back.
	steps int
	// due is the chunk that waits, if one does, and held says that it waits for a release.
	due  *replay.ChunkInfo
	held bool
	last string // the name of the chunk before
}

// current returns the newest response, or nil.
func (p *pacing) current() *response {
	if len(p.playing) == 0 {
		return nil
	}
	return p.playing[len(p.playing)-1]
}

// pacedSource plays the run's scenario at the tester's pace, and writes each chunk in the timeline.
type pacedSource struct{ *run }

func (pacedSource) Host() string { return "" }

func (s pacedSource) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	p, name := &response{}, fmt.Sprint("Response ", len(jitter.Turn(request.History))+1)
	s.change(func() {
		s.playing = append(s.playing, p)
		s.noteMessage(request)
		s.note(kindStream, name+" began")
	})
	reply, err := replay.New(replay.Options{
		Scenario: s.setup.scenario, Jitter: s.setup.Jitter, Seed: s.setup.Seed, Speed: s.setup.Speed,
		Pace: func(ctx context.Context, chunk replay.ChunkInfo) error { return s.pace(ctx, p, chunk) },
	}).Step(ctx, request, func(event stream.Event) {
		if text, detail := describeCall(event); text != "" {
			s.change(func() { s.record(entry{Kind: kindStream, Text: text, Detail: detail}) })
		}
		emit(event)
	})
	last := entry{Kind: kindStream, Text: name + " ended"}
	if ctx.Err() != nil {
		last.Text = name + " was stopped"
	} else if err != nil {
		last.Text, last.Detail = name+" failed", err.Error()
	}
	s.change(func() {
		s.playing = slices.DeleteFunc(s.playing, func(other *response) bool { return other == p })
		s.record(last)
		if ctx.Err() == nil && (reply.Last || err != nil) {
			s.noteUnmatchedHolds()
		}
	})
	return reply, err
}

// message is one that the person sent.
type message struct {
	conversation, text string
	number             int
}

// noteMessage lists the message that a request answers, once however many responses and retries it
// gets. It belongs inside change.
func (r *run) noteMessage(request source.Request) {
	latest := message{conversation: request.Conversation}
	for _, m := range request.History {
		if m.FromUser {
			latest.text, latest.number = m.Text, latest.number+1
		}
	}
	if latest != r.answering && latest.text != "" {
		r.answering = latest
		r.record(entry{Kind: kindLab, Text: "Message sent", Detail: latest.text, Message: latest.text})
	}
}

// describeCall returns nothing for prose, whose chunk says it all.
func describeCall(event stream.Event) (text, detail string) {
	call := fmt.Sprint("Call ", event.Call+1)
	switch {
	case event.Kind == stream.CallBegun:
		return call + " began", ""
	case event.Kind == stream.CallNamed:
		return call + " named", event.Name
	case event.Kind == stream.CallEnded && event.Cut:
		return call + " cut off", event.Name
	case event.Kind == stream.CallEnded:
		return call + " complete", event.Name
	case event.Kind == stream.CallRan:
		return "Call run by the backend", event.Name
	}
	return "", ""
}

// pace returns when a chunk that is due may arrive.
func (r *run) pace(ctx context.Context, p *response, chunk replay.ChunkInfo) error {
	r.change(func() {
		// Chunks in a row share a name, and a URL's hold is for the first of them.
		asked := chunk.Name != p.last && slices.Contains(r.setup.Holds, chunk.Name)
		if asked && !slices.Contains(r.matched, chunk.Name) {
			r.matched = append(r.matched, chunk.Name)
		}
		p.held = chunk.Hold || asked
		if p.due, p.last = &chunk, chunk.Name; p.held && p.steps == 0 {
			r.note(kindLab, "Held at "+chunk.Name)
		}
	})
	for {
		r.mu.Lock()
		free, changed := p.steps > 0 || !p.held && !r.paused && r.stalls == 0, r.changed
		r.mu.Unlock()
		if free {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	r.change(func() {
		p.steps, p.due, p.held = max(p.steps-1, 0), nil, false
		r.record(entry{Kind: kindStream, Text: chunk.Name, Detail: chunk.Summary})
	})
	return nil
}
