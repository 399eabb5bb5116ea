package stream

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
)

// chat reads OpenAI's Chat Completions, and the many servers that imitate it. The format has no
// event that closes a call, and servers send arguments even after a finish_reason, so calls end
// only with the stream.
type chat struct {
	*Decoder
	byIndex map[string]*call
	indexOf map[*call]string
	last    *call
	// reopened is a whole call whose id and name came again: a mere repeat, unless new
	// arguments follow.
	reopened *call
}

func (s *chat) read(_ string, event gjson.Result) {
	if event.Get("object").Str == "error" {
		s.fail(errorMessage(event))
	}
	if failure := event.Get("x_groq.error"); present(failure) {
		s.fail(errorMessage(failure))
	}
	for _, choice := range event.Get("choices").Array() {
		// Further choices are other answers to the same request, not more of this one.
		if choice.Get("index").Int() == 0 {
			s.choice(choice)
		}
	}
}

func (s *chat) choice(choice gjson.Result) {
	delta := choice.Get("delta")
	s.thoughts(delta)
	s.content(delta)
	s.calls(delta)
	if !delta.Exists() {
		s.text(choice.Get("text"))
	}
	reason := strings.ToLower(choice.Get("finish_reason").Str)
	// A whole message stands in for deltas that never came; beside them it is a copy.
	if message := choice.Get("message"); message.Exists() && (reason != "" || !delta.Exists()) {
		if !s.hasReasoning {
			s.thoughts(message)
		}
		if !s.hasText {
			s.content(message)
		}
		if s.last == nil {
			s.calls(message)
		}
	}
	if failure := firstPresent(choice, "error", "delta.error"); present(failure) {
		s.fail(errorMessage(failure))
	}
	switch {
	case reason == "", reason == "null":
	case strings.Contains(reason, "error"), strings.Contains(reason, "malformed"), reason == "insufficient_system_resource":
		s.fail(words.New("stream.cause.finish", "reason", reason))
	default:
		s.stopped(strings.Contains(reason, "length") || startsWithAny(reason, "max_", "content_filter", "safety", "sensitive", "abort", "cancel", "refusal"))
		if native := choice.Get("native_finish_reason").Str; native == "refusal" { // OpenRouter's
			reason = native
		}
		s.endedFor(reason, filteredFor(choice))
	}
}

// filteredFor names the categories for which Azure's filter stopped a choice.
func filteredFor(choice gjson.Result) string {
	var categories []string
	for category, result := range choice.Get("content_filter_results").ForEach {
		if result.Get("filtered").Bool() {
			categories = append(categories, category.Str)
		}
	}
	return strings.Join(categories, ", ")
}

// thoughts reads a delta's reasoning from the first field that has any: servers send copies in the others.
func (s *chat) thoughts(delta gjson.Result) {
	for _, name := range []string{"reasoning_content", "reasoning", "reasoning_text", "thinking"} {
		if text := delta.Get(name); text.Str != "" {
			s.think(text)
			return
		}
	}
	for _, detail := range delta.Get("reasoning_details").Array() {
		s.think(firstPresent(detail, "text", "summary"))
	}
	for _, part := range delta.Get(`content.#(type=="thinking")#`).Array() { // Mistral's
		for _, piece := range firstPresent(part, "thinking", "text").Array() {
			s.think(piece)
			s.think(piece.Get("text"))
		}
	}
}

func (s *chat) content(delta gjson.Result) {
	if delta.Get("role").Str == "tool" {
		if id := delta.Get("tool_call_id").Str; id != "" {
			s.result(id, textOf(delta.Get("content")), false)
		}
		return
	}
	for _, part := range delta.Get("content").Array() {
		switch kind := part.Get("type").Str; {
		case part.Type == gjson.String:
			s.text(part)
		case kind == "text", kind == "output_text", kind == "refusal", kind == "":
			s.text(firstPresent(part, "text", "refusal"))
		}
	}
	if delta.Get("refusal").Str != "" || delta.Get(`content.#(type=="refusal")`).Exists() {
		s.endedFor("refusal", "") // its words are the prose
	}
	s.text(delta.Get("refusal"))
	s.text(delta.Get("audio.transcript"))
}

// fragment is one entry of a delta's tool_calls.
type fragment struct {
	index, id, name string
	arguments       gjson.Result
	freeform        bool
	// sibling means that an earlier entry of the same delta named a call.
	sibling bool
}

func (s *chat) calls(delta gjson.Result) {
	entries, sibling := delta.Get("tool_calls").Array(), false
	for _, entry := range entries {
		body := firstPresent(entry, "function", "custom")
		f := fragment{
			index: entry.Get("index").String(), id: entry.Get("id").String(), name: textOf(body.Get("name")),
			arguments: firstPresent(body, "arguments", "input"), freeform: entry.Get("custom").IsObject(), sibling: sibling,
		}
		s.add(f)
		sibling = sibling || f.name != ""
	}
	if legacy := delta.Get("function_call"); len(entries) == 0 && legacy.IsObject() {
		s.add(fragment{name: textOf(legacy.Get("name")), arguments: legacy.Get("arguments")})
	}
}

func (s *chat) add(f fragment) {
	text := textOf(f.arguments)
	c := s.find(f, text)
	if c == nil && f.id+f.name+text == "" || s.err != nil {
		return
	}
	switch {
	case c == nil || c.ended || s.startsAnother(c, f, text):
		if c != nil && f.name == "" {
			f.name = c.name
		}
		if s.last != nil && s.last.arguments.empty() && !s.last.freeform {
			s.last.closed = true
		}
		c = s.begin(f.id, f.name)
		c.noCloseEvent, c.freeform = true, f.freeform
		s.indexOf[c] = f.index
	case f.name == c.name, f.name == "":
		if f.name != "" && c.arguments.whole() {
			s.reopened = c
		}
	case strings.HasPrefix(f.name, c.name):
		s.rename(c, f.name)
	default:
		s.rename(c, c.name+f.name)
	}
	if c.id == "" {
		s.identify(c, f.id)
	}
	s.last, s.byIndex[f.index] = c, c
	if f.arguments.Type == gjson.String {
		text = c.arguments.joiner.add(f.arguments)
	}
	if text != "" {
		c.closed = false
		s.announce(c)
		s.extend(c, text)
	}
}

// find returns the call that a fragment points to. No one field can be trusted: servers leave
// out the index, keep it at 0 or count chunks with it, and they drop, reuse or change ids.
func (s *chat) find(f fragment, text string) *call {
	known, slot := s.byID[f.id], s.byIndex[f.index]
	switch {
	case known != nil && (f.index == "" || s.indexOf[known] == f.index || slot != nil && slot.id != f.id):
		return known
	case f.index == "":
		return s.last
	case slot != nil:
		return slot
	case known != nil && (f.name == "" || text != "" && !opensObject(text) && !known.arguments.whole()):
		return known
	case f.id == "" && f.name == "" && s.last != nil && !s.last.arguments.whole():
		return s.last
	}
	return nil
}

// startsAnother reports whether a fragment that points to c is the start of a further call.
func (s *chat) startsAnother(c *call, f fragment, text string) bool {
	newID := f.id != "" && c.id != "" && f.id != c.id
	whole := c.arguments.whole()
	fresh := whole && opensObject(text) && !c.arguments.placeholder() && !c.arguments.repeats(text)
	switch {
	case f.name == "":
		return fresh && (newID || s.reopened == c)
	case c.name == "":
		return false
	case f.name != c.name:
		return newID || whole || f.sibling && f.id == "" && f.index == ""
	case newID:
		// Unless c is still being written, by a server that makes up an id for every chunk.
		return whole || text == "" || f.sibling || !c.arguments.empty() && opensObject(text) && json.Valid([]byte(text))
	}
	return fresh || whole && c.id == "" && opensObject(text) && !c.arguments.placeholder()
}
