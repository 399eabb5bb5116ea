package stream

import "github.com/tidwall/gjson"

// agui reads the AG-UI protocol. Whether a call is the client's to run, waits for approval or
// was run by the agent is known only when the run finishes, so calls end then.
type agui struct {
	*Decoder
	foreign map[string]bool // messages that are not the assistant's
	message string          // the one that a chunk with no id continues
	last    *call           // the call that a chunk with no id continues

	sent             Sent
	shown            []*shownText   // this run's messages
	callsAtText      int            // how many calls had begun at the last text
	unanswered       []gjson.Result // the last snapshot's calls that have no result
	customInterrupts []gjson.Result // from LangGraph's on_interrupt
}

func (s *agui) read(kind string, event gjson.Result) {
	id := event.Get("toolCallId").Str
	c := s.byID[id]
	switch kind {
	case "RUN_STARTED":
		s.stop, s.finished = stopUnknown, false
	case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		if message := event.Get("messageId").Str; message != "" {
			s.message = message
		}
		if role := event.Get("role").Str; role != "" {
			s.foreign[s.message] = role != "assistant"
		}
		if !s.foreign[s.message] {
			s.streamText(s.prose.add(event.Get("delta")))
		}
	case "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT":
		s.think(event.Get("delta"))
	case "TOOL_CALL_START":
		if c == nil || c.closed || c.ended {
			s.last = s.begin(id, textOf(event.Get("toolCallName")))
		}
	case "TOOL_CALL_ARGS":
		s.arguments(c, event.Get("delta"))
	case "TOOL_CALL_CHUNK":
		s.chunk(c, id, event)
	case "TOOL_CALL_END":
		if c != nil {
			c.closed = true
		}
	case "TOOL_CALL_RESULT":
		s.result(id, textOf(event.Get("content")), present(event.Get("error")))
	case "MESSAGES_SNAPSHOT":
		s.snapshot(event.Get("messages").Array())
	case "CUSTOM":
		if asked := LangGraphInterrupt([]byte(event.Raw)); asked != nil {
			s.customInterrupts = append(s.customInterrupts, gjson.ParseBytes(asked))
		}
	case "RUN_FINISHED":
		// No agent gives a result for a question, which is not its call.
		for _, id := range s.sent.Confirmed {
			s.events = append(s.events, Event{Kind: CallRan, Call: -1, ID: id, Result: "The user said yes."})
		}
		s.settleCalls(event)
		s.stopped(event.Get("outcome.type").Str == "cancelled")
		s.endedFor(firstPresent(event, "finishReason", "result.finishReason", "metadata.finishReason").Str, "") // the protocol has no field for it
		s.finish()
	case "RUN_ERROR":
		s.fail(errorMessage(event))
	}
}

// chunk reads the short form, in which a call has no start and no end.
func (s *agui) chunk(c *call, id string, event gjson.Result) {
	name := textOf(event.Get("toolCallName"))
	if id == "" {
		c = s.last
	}
	if c == nil || c.ended && name != "" {
		if s.last != nil && s.last.noCloseEvent && s.last.arguments.empty() {
			s.last.closed = true
		}
		c = s.begin(id, name)
		c.noCloseEvent = true
	}
	s.last = c
	s.rename(c, name)
	s.arguments(c, event.Get("delta"))
}

func (s *agui) arguments(c *call, delta gjson.Result) {
	switch {
	case c == nil:
	case delta.IsObject():
		s.replace(c, textOf(delta))
	default:
		s.extend(c, c.arguments.joiner.add(delta))
	}
}
