package stream

import "github.com/tidwall/gjson"

// ollama reads Ollama's own /api/chat and /api/generate, which send each call whole.
type ollama struct{ *Decoder }

func (s *ollama) read(_ string, event gjson.Result) {
	s.think(firstPresent(event, "message.thinking", "thinking"))
	s.text(firstPresent(event, "message.content", "response"))
	for _, entry := range firstPresent(event, "message.tool_calls", "tool_calls").Array() {
		c := s.begin(entry.Get("id").Str, textOf(entry.Get("function.name")))
		s.replace(c, textOf(entry.Get("function.arguments")))
		c.closed = true
		s.end(c)
	}
	if event.Get("done").Bool() {
		s.endedFor(event.Get("done_reason").Str, "")
		s.finish()
	}
}
