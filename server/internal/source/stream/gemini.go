package stream

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
)

// gemini reads streamGenerateContent. A call comes whole or, from Vertex AI, as values at paths.
type gemini struct {
	*Decoder
	current *call // the call that will continue
	tree    *node // its arguments so far
	size    int
	running *call // the tool that Google is running
}

func (s *gemini) read(_ string, event gjson.Result) {
	if inner := event.Get("response"); inner.IsObject() { // Code Assist's envelope
		event = inner
	}
	if reason := event.Get("promptFeedback.blockReason").Str; reason != "" {
		s.fail(words.New("stream.cause.blocked", "reason", reason))
	}
	for _, candidate := range event.Get("candidates").Array() {
		if candidate.Get("index").Int() != 0 {
			continue
		}
		for _, part := range candidate.Get("content.parts").Array() {
			s.part(part)
		}
		switch reason := firstPresent(candidate, "finishReason", "finish_reason").Str; {
		case reason == "", reason == "FINISH_REASON_UNSPECIFIED":
		case strings.Contains(reason, "_CALL"), startsWithAny(reason, "MALFORMED_", "MISSING_"):
			s.fail(words.Plain(strings.TrimSpace(reason + " " + candidate.Get("finishMessage").Str)))
		default:
			if reason == "STOP" {
				s.complete()
			}
			s.stopped(reason != "STOP")
			s.endedFor(reason, candidate.Get("finishMessage").Str)
		}
	}
}

func (s *gemini) part(part gjson.Result) {
	if part.Get("thought").Bool() {
		s.think(part.Get("text"))
	} else {
		s.text(part.Get("text"))
	}
	if function := firstPresent(part, "functionCall", "function_call"); function.IsObject() {
		s.function(function)
	}
	if code := part.Get("executableCode"); code.IsObject() {
		s.run(code, "code_execution", code)
	}
	if tool := part.Get("toolCall"); tool.IsObject() {
		s.run(tool, strings.ToLower(tool.Get("toolType").Str), tool.Get("args"))
	}
	if result := firstPresent(part, "codeExecutionResult", "toolResponse"); result.IsObject() && s.running != nil {
		c, outcome := s.byID[result.Get("id").Str], result.Get("outcome").Str
		if c == nil || !c.remote {
			c = s.running
		}
		s.ran(c, textOf(firstPresent(result, "output", "response")), outcome != "" && outcome != "OUTCOME_OK")
	}
}

func (s *gemini) run(tool gjson.Result, name string, arguments gjson.Result) {
	s.running = s.beginRemote(tool.Get("id").Str, name)
	s.replace(s.running, textOf(arguments))
	s.close(s.running)
}

func (s *gemini) function(function gjson.Result) {
	name, id := textOf(function.Get("name")), function.Get("id").Str
	partial := function.Get("partialArgs").Array()
	repeated := s.current != nil && name == s.current.name && id != "" && id == s.current.id
	if name != "" && !repeated || s.current == nil && (len(partial) > 0 || present(function.Get("args"))) {
		s.complete()
		s.current, s.tree, s.size = s.begin(id, name), &node{}, 0
	}
	c := s.current
	if c == nil {
		return
	}
	s.replace(c, textOf(function.Get("args")))
	continues := function.Get("willContinue").Bool()
	for _, argument := range partial {
		path := argument.Get("jsonPath").Str
		grown, ok := s.tree.set(path, argument)
		if !ok && s.err == nil {
			s.err = unreadable(s.line, words.New("stream.cause.bad_path", "text", strconv.Quote(excerpt(path, 40))))
		}
		s.size += grown
		s.countBytes(c, s.size)
		continues = continues || argument.Get("willContinue").Bool()
	}
	if !continues && s.err == nil {
		s.complete()
	}
}

func (s *gemini) complete() {
	if c := s.current; c != nil {
		if len(s.tree.children) > 0 {
			s.replace(c, string(s.tree.appendJSON(nil)))
		}
		c.closed = true
		s.end(c)
		s.current = nil
	}
}
