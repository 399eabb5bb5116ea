package metrics

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

type measuredSource struct {
	source.Source
	open              atomic.Int64
	responses, causes counter[string]
	first, whole      prometheus.Histogram
}

// Source returns an agent that measures another.
func (m *Metrics) Source(agent source.Source) source.Source {
	s := &measuredSource{
		Source:    agent,
		responses: newCounter(m, "agent_responses_total", "Responses of the agent, by how they ended.", "outcome", "complete", "failed", "stopped"),
		causes:    newCounter(m, "agent_failures_total", "Failed responses of the agent, by the key of the sentence that says why.", "cause", "other"),
		first:     m.histogram("agent_first_event_seconds", "Time from asking the agent to the first event of its response.", workBuckets),
		whole:     m.histogram("agent_response_seconds", "Time from asking the agent to the end of a complete response.", workBuckets),
	}
	m.Gauge("agent_open_responses", "Responses of the agent that are under way.", func() int { return int(s.open.Load()) })
	return s
}

func (s *measuredSource) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (reply source.Reply, err error) {
	start, heard, returned := time.Now(), false, false
	s.open.Add(1)
	defer func() { // also if the agent panics
		switch {
		case returned && err == nil:
			s.responses.count("complete")
			s.whole.Observe(time.Since(start).Seconds())
		case returned && ctx.Err() != nil:
			s.responses.count("stopped")
		default:
			s.responses.count("failed")
			s.causes.count(causeOf(err))
		}
		s.open.Add(-1)
	}()
	reply, err = s.Source.Step(ctx, request, func(event stream.Event) {
		if !heard {
			heard = true
			s.first.Observe(time.Since(start).Seconds())
		}
		emit(event)
	})
	returned = true
	return reply, err
}

// causeOf names an error by its sentence's key. The sentence itself may quote a message.
func causeOf(err error) string {
	if sentence, ok := errors.AsType[words.Phrase](err); ok && words.English().Messages[sentence.Key] != nil {
		return sentence.Key
	}
	return "other"
}
