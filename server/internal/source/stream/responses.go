package stream

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// responses reads OpenAI's Responses API. It says everything up to four times: in deltas, in a
// part's done event, in its item's, and in the final response. Imitators leave out any of them.
type responses struct {
	*Decoder
	byItem, byIndex map[string]*call
	proseFrom       string // the first of the four that held prose; the others are copies
	reasoningFrom   string // likewise, for reasoning
	reasoningPart   string // the item and the part of it that reasoning last came from
	items           int    // calls seen
}

// builtIn names the field that holds the arguments of each built-in tool that the client runs.
var builtIn = map[string]string{
	"local_shell_call": "action", "shell_call": "action", "apply_patch_call": "operation", "computer_call": "action",
}

func (s *responses) read(kind string, event gjson.Result) {
	if strings.HasPrefix(kind, "response.refusal.") && firstPresent(event, "delta", "refusal").Str != "" {
		s.endedFor("refusal", "") // its words are the prose
	}
	switch kind = strings.TrimPrefix(kind, "response."); kind {
	case "created":
		s.endOpenCalls()
		clear(s.byIndex)
		s.stop, s.finished, s.items, s.shortfall = stopUnknown, false, 0, shortfall{}
	case "output_text.delta", "refusal.delta":
		s.prose("delta", event.Get("delta"))
	case "output_text.done", "refusal.done":
		s.prose("part", firstPresent(event, "text", "refusal"))
	case "reasoning_summary_text.delta", "reasoning_text.delta", "reasoning.delta":
		s.thought("delta", event.Get("[output_index,summary_index,content_index]").Raw, event.Get("delta"))
	case "reasoning_summary_text.done", "reasoning_text.done", "reasoning.done":
		s.thought("part", event.Raw, event.Get("text"))
	case "output_item.added":
		s.item(event.Get("item"), event.Get("output_index").Raw, false)
	case "output_item.done":
		s.message("item", event.Get("item"))
		s.item(event.Get("item"), event.Get("output_index").Raw, true)
	case "function_call_arguments.delta", "custom_tool_call_input.delta":
		c := s.owner(event)
		s.extend(c, c.arguments.joiner.add(event.Get("delta")))
	case "function_call_arguments.done", "custom_tool_call_input.done":
		c := s.owner(event)
		s.rename(c, textOf(event.Get("name")))
		s.takeFinalArguments(c, firstPresent(event, "arguments", "input"))
		c.closed = true
	case "completed", "done", "incomplete", "failed", "cancelled":
		s.response(kind, event.Get("response"))
	case "error":
		s.fail(errorMessage(event))
	case "":
		if event.Get("object").Str == "response" {
			s.response("", event)
		}
	}
}

func (s *responses) prose(from string, text gjson.Result) {
	if s.proseFrom == "" && text.Str != "" {
		s.proseFrom = from
	}
	if s.proseFrom == from {
		s.text(text)
	}
}

// thought adds reasoning. Each part of a summary is a paragraph, with no line break of its own.
func (s *responses) thought(from, part string, text gjson.Result) {
	if text.Str == "" || cmp.Or(s.reasoningFrom, from) != from {
		return
	}
	if s.hasReasoning && part != s.reasoningPart {
		s.sayReasoning("\n\n")
	}
	s.reasoningFrom, s.reasoningPart = from, part
	s.think(text)
}

func (s *responses) message(from string, item gjson.Result) {
	switch item.Get("type").Str {
	case "message":
		for _, part := range item.Get("content").Array() {
			if part.Get("refusal").Str != "" {
				s.endedFor("refusal", "")
			}
			s.prose(from, firstPresent(part, "text", "refusal"))
		}
	case "reasoning":
		for _, part := range append(item.Get("summary").Array(), item.Get("content").Array()...) {
			s.thought(from, part.Raw, part.Get("text"))
		}
	}
}

// owner is the call that an arguments event is about. Gateways change an item's id from event
// to event, or give every item one index, or send arguments before the item.
func (s *responses) owner(event gjson.Result) *call {
	id, index := event.Get("item_id").Str, event.Get("output_index").Raw
	c := s.find(id, "", index)
	if c == nil {
		c = s.begin(event.Get("call_id").Str, "")
		s.track(c, id, index)
	}
	return c
}

func (s *responses) find(id, callID, index string) *call {
	slot, item := s.byIndex[index], cmp.Or(s.byItem[id], s.byID[callID])
	if item == nil || slot != nil && item.ended && !slot.ended {
		return slot
	}
	return item
}

func (s *responses) track(c *call, id, index string) {
	s.items++
	s.byIndex[index] = c
	if id != "" {
		s.byItem[id] = c
	}
}

// takeFinalArguments takes a call's final arguments, unless they are blank where the deltas were not.
func (s *responses) takeFinalArguments(c *call, arguments gjson.Result) {
	if text := textOf(arguments); text != "{}" || c.arguments.empty() {
		s.replace(c, text)
	}
}

func (s *responses) item(item gjson.Result, index string, done bool) {
	kind, id, callID := item.Get("type").Str, item.Get("id").Str, item.Get("call_id").Str
	if strings.HasSuffix(kind, "_output") && done && s.byID[callID] != nil {
		s.result(callID, textOf(firstPresent(item, "output", "tools")), false)
	}
	if !isCall(kind) {
		return
	}
	name := cmp.Or(textOf(item.Get("name")), strings.TrimSuffix(kind, "_call"))
	if kind == "function_call" {
		name = textOf(item.Get("name"))
	}
	c := s.find(id, callID, index)
	// An item that is added again is a new call, whatever ids it reuses; and one that is done
	// is not the finished call of another id that had its index.
	if c == nil || !done && c.name != "" || c.ended && s.byItem[id] != c && s.byID[callID] != c {
		c = s.beginRemote(cmp.Or(callID, id), name)
		c.freeform = kind == "custom_tool_call"
		s.track(c, id, index)
		if runByClient(kind, item) {
			s.propose(c)
		}
	}
	if c.id == "" {
		s.identify(c, callID)
	}
	s.rename(c, name)
	s.takeFinalArguments(c, firstPresent(item, cmp.Or(builtIn[kind], "arguments"), "input", "action"))
	if done {
		s.itemDone(c, item)
	}
}

func (s *responses) itemDone(c *call, item gjson.Result) {
	kind, status := item.Get("type").Str, item.Get("status").Str
	if actions := item.Get("actions"); actions.IsArray() {
		s.replace(c, `{"actions":`+actions.Raw+"}")
	}
	if kind == "mcp_approval_request" {
		c.approval = item.Raw
	}
	switch {
	case status == "incomplete":
		c.broken = !c.remote
		c.closed = true
	case c.remote:
		failure := item.Get("error")
		s.ran(c, textOf(firstPresent(item, "error", "output", "outputs", "results", "status")), status == "failed" || present(failure))
	case status == "completed" && (c.freeform || c.arguments.empty()):
		c.closed = true
		s.end(c)
	default:
		s.close(c)
	}
}

func isCall(kind string) bool {
	return strings.HasSuffix(kind, "_call") || kind == "mcp_approval_request"
}

func runByClient(kind string, item gjson.Result) bool {
	switch kind {
	case "function_call", "mcp_approval_request":
		return true
	case "custom_tool_call":
		// xAI reports the searches of X that it runs itself as custom tool calls.
		return !strings.HasPrefix(item.Get("call_id").Str, "xs_") && !startsWithAny(item.Get("name").Str, "x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch")
	case "shell_call":
		return !strings.HasPrefix(item.Get("environment.type").Str, "container")
	}
	return builtIn[kind] != "" || item.Get("execution").Str == "client"
}

func (s *responses) response(kind string, response gjson.Result) {
	seen, listed := s.items, 0
	for _, item := range response.Get("output").Array() {
		s.message("response", item)
		if !isCall(item.Get("type").Str) {
			continue
		}
		listed++
		delete(s.byIndex, "")
		if c := s.find(item.Get("id").Str, item.Get("call_id").Str, ""); c != nil && !c.ended || c == nil && listed > seen {
			s.item(item, "", true)
		}
	}
	status := cmp.Or(response.Get("status").Str, kind)
	if failure := response.Get("error"); present(failure) || kind == "failed" || status == "failed" {
		s.fail(errorMessage(failure))
	}
	s.stopped(kind == "incomplete" || status == "incomplete" || status == "cancelled")
	s.endedFor(cmp.Or(response.Get("incomplete_details.reason").Str, status), "")
	s.finish()
}
