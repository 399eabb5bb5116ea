package mimic

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func (o Options) models(w http.ResponseWriter, _ *http.Request) {
	scenarios := replay.Builtin()
	if o.Scenario != nil {
		scenarios = slices.DeleteFunc(scenarios, func(s *replay.Scenario) bool { return s.Name == o.Scenario.Name })
		scenarios = slices.Insert(scenarios, 0, o.Scenario)
	}
	var models []object
	for _, scenario := range scenarios {
		models = append(models, object{"id": scenario.Name, "object": "model", "created": 0, "owned_by": "yourcall"})
	}
	respond(w, http.StatusOK, object{"object": "list", "data": models})
}

type completionRequest struct {
	Model         string
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []struct {
		Role      string
		Content   json.RawMessage
		ToolCalls []struct{} `json:"tool_calls"`
	}
}

// history leaves out results: the protocol cannot tell a denial from any other.
func (r *completionRequest) history() (history []source.Message) {
	for _, m := range r.Messages {
		if m.Role == "user" {
			history = append(history, source.Message{FromUser: true, Text: contentText(m.Content)})
		} else if m.Role == "assistant" && history != nil {
			history = append(history, source.Message{Calls: make([]source.Call, len(m.ToolCalls))})
		}
	}
	return history
}

// contentText reads content that is a string or a list of parts.
func contentText(content json.RawMessage) string {
	var text strings.Builder
	for _, part := range gjson.ParseBytes(content).Array() {
		text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
	}
	return text.String()
}

func (o Options) completions(w http.ResponseWriter, r *http.Request) {
	var request completionRequest
	if err := readBody(w, r, &request); err != nil {
		refuse(w, err)
		return
	}
	options, err := o.choose(r, request.Model)
	c := completion{id: rand.Text(), model: request.Model, created: time.Now().Unix(), names: cmp.Or(r.URL.Query().Get("names"), "whole")}
	history := request.history()
	if history == nil {
		err = errNoMessage
	} else if !slices.Contains([]string{"whole", "pieces", "growing"}, c.names) {
		err = fmt.Errorf("%.60q is not a way to send names; use whole, pieces or growing", c.names)
	}
	if err != nil {
		refuse(w, err)
		return
	}
	play := func(send func(delta object)) error {
		reply, err := replay.Play(r.Context(), options, source.Request{History: history}, func(chunk replay.Chunk) {
			if delta := c.delta(chunk); delta != nil {
				send(delta)
			}
		})
		if c.shortfall = shortfallReasons[reply.Shortfall.Key].chat; err == nil && c.text.Len() == 0 && c.calls == nil && c.shortfall == "" {
			send(c.delta(replay.Chunk{Part: jitter.Prose, Text: scenarioOver}))
		}
		return err
	}
	if request.Stream {
		c.stream(startEvents(w), play, request.StreamOptions.IncludeUsage)
	} else if err := play(func(object) {}); err != nil {
		w.Header().Set("X-Should-Retry", "false") // it would fail in the same way
		respond(w, http.StatusBadGateway, failure(err))
	} else {
		respond(w, http.StatusOK, c.whole())
	}
}

func failure(err error) object {
	return object{"error": object{"message": err.Error(), "type": "server_error"}}
}

// completion is one response, gathered as it plays.
type completion struct {
	id, model string
	created   int64
	// names says how a name that jitter has cut is sent. No way of cutting suits all clients:
	// some join the pieces, some keep the last and some the first. All of them read "whole".
	names string

	text  strings.Builder
	calls []*function
	cut   bool
	// shortfall is the finish reason of a recorded reply that fell short.
	shortfall string
}

type function struct {
	number, index int
	id, name      string
	arguments     strings.Builder
	begun         bool
}

// delta adds a chunk to the response, and returns what to send for it, if anything.
func (c *completion) delta(chunk replay.Chunk) object {
	if chunk.Part == jitter.Prose {
		c.text.WriteString(chunk.Text)
		return object{"content": chunk.Text}
	}
	if reasoning := chunk.Reasoning(); reasoning != "" {
		return object{"reasoning_content": reasoning}
	}
	// The protocol has no place for a call that the other side ran itself.
	if chunk.Part == jitter.Other || chunk.Call.Kind != stream.CallEnded {
		return nil
	}
	if chunk.Part == jitter.Name {
		c.calls = append(c.calls, &function{number: chunk.Call.Call, index: len(c.calls), id: fmt.Sprintf("call_%s_%d", c.id, len(c.calls))})
		c.cut = c.cut || chunk.Call.Cut
	}
	f := c.calls[slices.IndexFunc(c.calls, func(f *function) bool { return f.number == chunk.Call.Call })]
	entry := object{"index": f.index}
	if chunk.Part >= jitter.Arguments {
		f.arguments.WriteString(chunk.Text)
		entry["function"] = object{"arguments": chunk.Text}
		return object{"tool_calls": []object{entry}}
	}
	if f.name += chunk.Text; c.names == "whole" && !chunk.Ends {
		return nil
	}
	name := f.name
	if c.names == "pieces" {
		name = chunk.Text
	}
	if entry["function"] = (object{"name": name, "arguments": ""}); !f.begun {
		entry["id"], entry["type"], f.begun = f.id, "function", true
	}
	return object{"tool_calls": []object{entry}}
}

func (c *completion) finishReason() string {
	switch {
	case c.shortfall != "":
		return c.shortfall
	case c.cut:
		return "length"
	case c.calls != nil:
		return "tool_calls"
	}
	return "stop"
}

func (c *completion) envelope(kind string, choices ...object) object {
	return object{"id": "chatcmpl-" + c.id, "object": kind, "created": c.created, "model": c.model, "choices": append([]object{}, choices...)}
}

// noUsage is the truth: no model ran.
var noUsage = object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}

func (c *completion) stream(out events, play func(func(object)) error, withUsage bool) {
	const kind = "chat.completion.chunk"
	send := func(delta object) {
		out.send(c.envelope(kind, object{"index": 0, "delta": delta, "finish_reason": nil}))
	}
	send(object{"role": "assistant", "content": ""})
	if err := play(send); err != nil {
		out.send(failure(err))
		return
	}
	out.send(c.envelope(kind, object{"index": 0, "delta": object{}, "finish_reason": c.finishReason()}))
	if withUsage {
		last := c.envelope(kind)
		last["usage"] = noUsage
		out.send(last)
	}
	out.write("[DONE]")
}

func (c *completion) whole() object {
	message := object{"role": "assistant", "content": nil, "refusal": nil}
	if c.text.Len() > 0 {
		message["content"] = c.text.String()
	}
	var calls []object
	for _, f := range c.calls {
		calls = append(calls, object{"id": f.id, "type": "function", "function": object{"name": f.name, "arguments": f.arguments.String()}})
		message["tool_calls"] = calls
	}
	body := c.envelope("chat.completion", object{"index": 0, "message": message, "finish_reason": c.finishReason(), "logprobs": nil})
	body["usage"] = noUsage
	return body
}
