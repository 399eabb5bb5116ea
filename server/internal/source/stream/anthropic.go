package stream

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// anthropic reads the Messages API: numbered content blocks, each started, added to and stopped.
type anthropic struct {
	*Decoder
	blocks map[int64]*call
	// given is the call whose start held its input. Deltas, if any come, replace that.
	given *call
	last  *call
}

func (s *anthropic) read(kind string, event gjson.Result) {
	index := event.Get("index").Int()
	switch kind {
	case "message_start":
		s.endOpenCalls()
		s.stop, s.finished, s.shortfall = stopUnknown, false, shortfall{}
		s.message(event.Get("message"))
	case "message":
		s.message(event)
	case "content_block_start":
		s.blocks[index] = s.block(event.Get("content_block"))
	case "content_block_delta":
		delta := event.Get("delta")
		if kind := delta.Get("type").Str; kind == "text_delta" || kind == "" {
			s.text(delta.Get("text"))
		}
		s.think(delta.Get("thinking"))
		// Gateways that translate other formats do not always keep a call's index.
		if c := cmp.Or(s.blocks[index], s.last); c != nil {
			s.input(c, c.arguments.joiner.add(delta.Get("partial_json")))
		}
	case "content_block_stop":
		if c := s.blocks[index]; c != nil {
			s.close(c)
		}
	case "message_delta":
		s.reason(event.Get("delta"))
	case "message_stop":
		s.finish()
	}
}

func (s *anthropic) input(c *call, fragment string) {
	if c == s.given && fragment != "" {
		s.given = nil
		s.replace(c, fragment)
	} else {
		s.extend(c, fragment)
	}
}

// message reads content that comes whole, as a call made by the model's own code does.
func (s *anthropic) message(message gjson.Result) {
	for _, block := range message.Get("content").Array() {
		if c := s.block(block); c != nil {
			s.close(c)
		}
	}
	s.reason(message)
}

func (s *anthropic) reason(message gjson.Result) {
	if reason := message.Get("stop_reason").Str; reason != "" {
		s.stopped(reason == "max_tokens" || reason == "refusal" || reason == "model_context_window_exceeded")
		s.endedFor(reason, firstPresent(message, "stop_details.explanation", "stop_details.category").Str)
	}
}

// block starts a content block, and returns its call if it is one.
func (s *anthropic) block(block gjson.Result) *call {
	if s.last != nil && s.last.closed && !s.last.remote {
		s.end(s.last) // something follows it, so it did not run into the token limit
	}
	var c *call
	switch kind := block.Get("type").Str; {
	case kind == "text":
		s.text(block.Get("text"))
	case kind == "thinking":
		s.think(block.Get("thinking"))
	case kind == "tool_use":
		c = s.begin(block.Get("id").Str, textOf(block.Get("name")))
	case strings.HasSuffix(kind, "_tool_use"):
		c = s.beginRemote(block.Get("id").Str, textOf(block.Get("name")))
	case strings.HasSuffix(kind, "tool_result"):
		content := block.Get("content")
		s.result(block.Get("tool_use_id").Str, textOf(content), block.Get("is_error").Bool() || strings.HasSuffix(content.Get("type").Str, "_error"))
	}
	if input := block.Get("input"); c != nil && present(input) {
		s.given = c
		s.replace(c, textOf(input))
	}
	s.last = cmp.Or(c, s.last)
	return c
}
