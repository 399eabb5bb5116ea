package stream

import (
	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
)

// aisdk reads the AI SDK's UI message stream. A call's input may be followed by a request for
// approval or by its output, so calls end when the message does.
type aisdk struct {
	*Decoder
	step     []*call // the calls of the current step
	rejected *call   // the step's latest call, if the backend could not parse its input
}

func (s *aisdk) read(kind string, event gjson.Result) {
	id := event.Get("toolCallId").Str
	c := s.byID[id]
	switch kind {
	case "text-delta":
		s.text(firstPresent(event, "delta", "textDelta", "text"))
	case "reasoning-delta":
		s.think(firstPresent(event, "delta", "text"))
	case "start-step":
		s.step, s.rejected = nil, nil
	case "reset-step": // the backend takes the step back, to try it again
		for _, c := range s.step {
			if !c.ended {
				s.report(c, true)
			}
		}
		s.step = nil
	case "tool-input-start":
		if c == nil || c.closed || c.ended {
			s.start(event)
		}
	case "tool-input-delta":
		if c != nil && !c.closed {
			s.extend(c, c.arguments.joiner.add(event.Get("inputTextDelta")))
		}
	case "tool-input-available", "tool-input-error":
		s.input(c, kind == "tool-input-error", event)
	case "tool-approval-request":
		if c != nil && !c.ended && !event.Get("isAutomatic").Bool() {
			c.approval = event.Raw
			s.propose(c)
		}
	case "tool-output-available":
		if output := textOf(event.Get("output")); !event.Get("preliminary").Bool() {
			s.result(id, output, false)
		} else if c != nil {
			c.interim = &output
		}
	case "tool-output-error":
		s.result(id, textOf(event.Get("errorText")), true)
	case "tool-output-denied":
		// For a call of an earlier stream, this only echoes the person's own Deny.
		if c != nil {
			s.ran(c, "The backend denied this call. Nothing ran.", true)
		}
	case "abort":
		s.stop = stopEarly
	case "finish":
		s.finishMessage(event.Get("finishReason").Str)
	}
}

func (s *aisdk) start(event gjson.Result) *call {
	c := s.beginRemote(event.Get("toolCallId").Str, textOf(event.Get("toolName")))
	c.freeform = event.Get("inputEncoding").Str == "text"
	if !event.Get("providerExecuted").Bool() {
		s.propose(c)
	}
	s.step, s.rejected = append(s.step, c), nil
	return c
}

// input takes a call's final input, which is what the backend would run, whatever the deltas said.
func (s *aisdk) input(c *call, invalid bool, event gjson.Result) {
	input := event.Get("input")
	if c == nil || c.ended || c.closed && !sameJSON(c.final(false), input.Raw) {
		c = s.start(event)
	}
	s.rename(c, textOf(event.Get("toolName")))
	c.freeform = input.Type == gjson.String && !invalid && (c.freeform || !opensObject(input.Str))
	s.replace(c, textOf(input))
	c.closed = true
	switch {
	case invalid:
		if !c.arguments.whole() {
			s.rejected = c
		}
		s.ran(c, textOf(event.Get("errorText")), true)
	case c.arguments.empty() && !c.freeform:
		s.replace(c, "{}")
	}
}

func (s *aisdk) finishMessage(reason string) {
	if reason == "error" {
		s.fail(words.New("stream.cause.finish", "reason", "error"))
	}
	if reason == "length" && s.rejected != nil && s.cut == nil {
		s.cut = s.rejected
	}
	s.stopped(reason == "length" || reason == "content-filter")
	s.endedFor(reason, "")
	s.finish()
}
