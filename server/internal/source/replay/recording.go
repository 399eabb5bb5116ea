package replay

import (
	"errors"
	"time"
	"unicode/utf8"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// recordedCall is a call of a recording that is being turned into spans.
type recordedCall struct {
	last   stream.Event
	taken  int // how many bytes of its arguments are in spans
	latest int // the index of the last of those spans
}

// recordedStep turns a recording's events into spans, with the chunks and waits that it recorded.
func recordedStep(recording *stream.Recording) step {
	s := step{shortfall: recording.Shortfall}
	if failure, ok := errors.AsType[*stream.Error](recording.Err); ok {
		s.err = failure.Phrase
	}
	calls := map[int]*recordedCall{}
	for _, beat := range recording.Beats {
		for _, event := range beat.Events {
			if !event.Kind.IsText() {
				calls[event.Call] = &recordedCall{last: event}
			}
		}
	}
	var now time.Duration
	for _, beat := range recording.Beats {
		begun := -1
		for _, event := range beat.Events {
			// No backend is there to take an approval, so the gate asks and answers by itself,
			// and the result that the backend once gave for an earlier step's call is stale.
			event.Approval = ""
			if event.Kind == stream.CallRan && event.Call < 0 {
				continue
			}
			// Jitter must not open a dialog for a call that its backend is known to have run.
			call := calls[event.Call]
			if !event.Kind.IsText() && event.Kind != stream.CallRan && call.last.Kind == stream.CallRan {
				continue
			}
			if event.Kind == stream.CallNamed && event.Call == begun {
				name := &s.spans[len(s.spans)-1]
				name.closing = append(name.closing, event)
				continue
			}
			if begun = -1; event.Kind == stream.CallBegun {
				begun = event.Call
			}
			wait := max(beat.At-now, 0)
			if next, ok := s.spanOf(event, call, wait); ok {
				next.wait, now = wait, now+wait
				s.spans = append(s.spans, next)
			}
		}
	}
	s.markFinal()
	return s
}

// spanOf returns the span to append for an event that comes after a wait, if it needs one.
func (s *step) spanOf(event stream.Event, call *recordedCall, wait time.Duration) (span, bool) {
	events := []stream.Event{event}
	switch event.Kind {
	case stream.Text:
		return span{part: jitter.Prose, text: event.Text}, true
	case stream.Reasoning:
		return span{closing: events}, true
	case stream.CallBegun:
		return span{part: jitter.Name, text: call.last.Name, call: call.last, opening: events}, true
	case stream.CallGrew:
		text := call.take(event.Bytes)
		if text != "" {
			call.latest = len(s.spans)
		}
		return span{part: jitter.Arguments, text: text, call: call.last, goesOn: true}, text != ""
	case stream.CallEnded:
		if call.taken == 0 {
			return span{part: jitter.Arguments, text: call.take(len(call.last.Arguments)), call: call.last, closing: events}, true
		}
		end := &s.spans[call.latest]
		end.text, end.goesOn = end.text+call.take(len(call.last.Arguments)), false
		if call.latest == len(s.spans)-1 && wait == 0 {
			end.closing = append(end.closing, event)
			return span{}, false
		}
	}
	return span{call: call.last, closing: events}, true
}

// take returns the next of the arguments, up to a length. It cuts them from the final text, because
// some servers repeat or replace what they have sent.
func (c *recordedCall) take(length int) string {
	all := c.last.Arguments
	if c.last.Cut && all == "{}" { // none came, and on a wire "{}" would look whole
		return ""
	}
	start, end := c.taken, max(c.taken, min(length, len(all)))
	for end < len(all) && !utf8.RuneStart(all[end]) {
		end++
	}
	c.taken = end
	return all[start:end]
}
