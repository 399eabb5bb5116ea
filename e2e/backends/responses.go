package backends

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Responses starts a server of OpenAI's Responses API that gives the replies in order. It stores
// nothing, so each call needs its output, and reasoning must come back encrypted, as it was given out.
func Responses(t testing.TB, replies ...Reply) *Backend {
	return startMock(t, "/v1", "/responses", &responsesRules{issued: map[string]bool{}, ahead: map[string]string{}}, replies)
}

type responsesRules struct {
	encrypts  bool              // the last request asked for encrypted reasoning
	reasoning string            // the latest of the stream being played
	issued    map[string]bool   // encrypted reasoning
	ahead     map[string]string // by call id: the reasoning that came before it
}

type inputItem struct {
	Type, ID, Role, Phase, Content string
	Name, Arguments, Output        string
	CallID                         string `json:"call_id"`
	Encrypted                      string `json:"encrypted_content"`
	Summary                        []object
}

func (r *responsesRules) check(_ http.Header, body []byte) error {
	var request struct {
		Model, Instructions string
		Stream              bool
		Store               *bool
		Include             []string
		MaxOutputTokens     int `json:"max_output_tokens"`
		Input               []inputItem
		Tools               []struct {
			Type, Name, Description string
			Parameters              object
			Strict                  *bool
		}
	}
	if err := decodeStrictly(body, &request); err != nil {
		return err
	}
	r.encrypts = slices.Contains(request.Include, "reasoning.encrypted_content")
	switch {
	case request.Model == "" || !request.Stream || len(request.Input) == 0:
		return errors.New("model, stream and input are required")
	case request.Store == nil || *request.Store:
		return errors.New("store must be false")
	case r.encrypts && strings.HasPrefix(request.Model, "gpt-4"):
		return errors.New("encrypted content is not supported with this model")
	case len(request.Tools) > maxTools:
		return fmt.Errorf("tools has more than %d entries", maxTools)
	}
	names := map[string]bool{}
	for _, tool := range request.Tools {
		if tool.Type != "function" || tool.Strict == nil || *tool.Strict {
			return errors.New("a tool is not a function, or is strict")
		}
		if err := checkTool(request.Model, tool.Name, tool.Parameters, names); err != nil {
			return err
		}
	}
	return r.checkInput(request.Input)
}

func (r *responsesRules) checkInput(input []inputItem) error {
	open, seen, reasoned := map[string]bool{}, map[string]bool{}, map[string]bool{"": true}
	for i, item := range input {
		var (
			problem   string
			arguments object
		)
		switch item.Type {
		case "message":
			if item.Content == "" || item.Role != "user" && item.Role != "assistant" {
				problem = "a message needs a role and content"
			}
		case "reasoning":
			if reasoned[item.Encrypted] = true; !r.issued[item.Encrypted] || item.Summary == nil {
				problem = "reasoning needs its summary and the encrypted content that was given out"
			} else if i+1 == len(input) || input[i+1].Role == "user" || input[i+1].Type == "function_call_output" {
				problem = "reasoning came without its required following item"
			}
		case "function_call":
			switch {
			case item.CallID == "" || len(item.CallID) > 64 || seen[item.CallID]:
				problem = "the call_id is invalid or not unique"
			case !toolName.MatchString(item.Name) || json.Unmarshal([]byte(item.Arguments), &arguments) != nil:
				problem = "a call needs a name and arguments"
			case !reasoned[r.ahead[item.CallID]]:
				problem = "the call's reasoning must be passed back"
			}
			open[item.CallID], seen[item.CallID] = true, true
		case "function_call_output":
			if !open[item.CallID] {
				problem = "the output answers no open call"
			}
			delete(open, item.CallID)
		default:
			problem = "unexpected type " + item.Type
		}
		if problem != "" {
			return fmt.Errorf("input[%d]: %s", i, problem)
		}
	}
	if len(open) > 0 {
		return errors.New("a call has no output")
	}
	return nil
}

func (r *responsesRules) begin() { r.reasoning = "" }

func (r *responsesRules) remember(data []byte) {
	var event struct {
		Type string
		Item inputItem
	}
	_ = json.Unmarshal(data, &event)
	switch {
	case event.Type != "response.output_item.done":
	case event.Item.Encrypted != "":
		r.reasoning, r.issued[event.Item.Encrypted] = event.Item.Encrypted, true
	case event.Item.Type == "function_call":
		r.ahead[event.Item.CallID] = r.reasoning
	}
}

func (r *responsesRules) write(reply Reply) string {
	events := []string{encode(object{"type": "response.created", "response": object{"status": "in_progress"}})}
	index := -1
	var finished object
	add := func(kind string, event object) {
		event["type"], event["output_index"] = "response."+kind, index
		events = append(events, encode(event))
	}
	finish := func() {
		if finished != nil {
			add("output_item.done", object{"item": finished})
		}
	}
	start := func(item object, delta, text string) {
		finish()
		index++
		item["id"] = fmt.Sprint("item_", index)
		add("output_item.added", object{"item": item})
		for _, part := range fragments(text) {
			add(delta+".delta", object{"item_id": item["id"], "delta": part})
		}
		finished = item
	}
	if reply.Thinking != "" {
		start(object{"type": "reasoning", "summary": []object{}}, "reasoning_summary_text", reply.Thinking)
		if finished["summary"] = []object{{"type": "summary_text", "text": reply.Thinking}}; r.encrypts {
			finished["encrypted_content"] = fmt.Sprintf("%x", sha256.Sum256([]byte(reply.Thinking)))
		}
	}
	if reply.Text != "" {
		start(object{"type": "message", "role": "assistant"}, "output_text", reply.Text)
		finished["content"] = []object{{"type": "output_text", "text": reply.Text}}
	}
	for _, call := range reply.Calls {
		start(object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": ""}, "function_call_arguments", call.Arguments)
		finished["arguments"], finished["status"] = call.Arguments, "completed"
	}
	if !reply.Unfinished {
		finish()
		add("completed", object{"response": object{"status": "completed"}})
	}
	return SSE(events...)
}
