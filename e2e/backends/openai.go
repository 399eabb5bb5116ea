package backends

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// OpenAI starts a Chat Completions server that gives the replies in order. It holds a request to
// the rules of the strictest compatible servers at once: OpenAI's on calls and results, Mistral's
// on the order of roles (and on ids, if the model's name contains "mistral"), vLLM's on
// arguments, DeepSeek's on reasoning_content, and those of checkSchema. A model named like one of
// OpenAI's newest refuses tools, and one named like its reasoning models refuses max_tokens.
func OpenAI(t testing.TB, replies ...Reply) *Backend {
	return startMock(t, "/v1", "/chat/completions", &chatRules{reasoned: map[string]string{}}, replies)
}

// Azure is OpenAI at a deployment of a reasoning model. It wants the key in the api-key header.
func Azure(t testing.TB, key string, replies ...Reply) *Backend {
	return startMock(t, "/openai/deployments/mine", "/chat/completions", &chatRules{azureKey: key, reasoned: map[string]string{}}, replies)
}

type chatRules struct {
	azureKey  string
	reasoning string            // of the stream being played
	reasoned  map[string]string // by the id of each call given out
}

type chatMessage struct {
	Role             string
	Content          *string
	ToolCallID       string `json:"tool_call_id"`
	Reasoning        string
	ReasoningContent string   `json:"reasoning_content"`
	ReasoningDetails []object `json:"reasoning_details"`
	ExtraContent     object   `json:"extra_content"`
	ToolCalls        []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent object `json:"extra_content"`
	} `json:"tool_calls"`
}

var (
	mistralID      = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
	chatID         = regexp.MustCompile(`^.{1,40}$`)
	reasoningModel = regexp.MustCompile(`^(o\d|gpt-[56])`)
	newestModel    = regexp.MustCompile(`^gpt-(5\.6|6)`)
	// mayFollow lists the roles that can come after each role.
	mayFollow = map[string]string{"": "system user", "system": "user", "user": "assistant", "assistant": "user tool", "tool": "tool assistant"}
)

func (c *chatRules) check(header http.Header, body []byte) error {
	var request struct {
		Model               string
		Stream              bool
		MaxTokens           int    `json:"max_tokens"`
		MaxCompletionTokens int    `json:"max_completion_tokens"`
		ReasoningEffort     string `json:"reasoning_effort"`
		Messages            []chatMessage
		Tools               []struct {
			Type     string
			Function struct {
				Name, Description string
				Parameters        object
			}
		}
	}
	if err := decodeStrictly(body, &request); err != nil {
		return err
	}
	switch {
	case request.Model == "" || !request.Stream:
		return errors.New("model and stream are required")
	case c.azureKey != "" && header.Get("Api-Key") != c.azureKey:
		return errors.New("the api-key header is missing or wrong")
	case request.MaxTokens > 0 && (c.azureKey != "" || reasoningModel.MatchString(request.Model)):
		return errors.New("max_tokens is not supported with this model; use max_completion_tokens")
	case request.Tools != nil && len(request.Tools) == 0:
		return errors.New("tools is an empty array")
	case len(request.Tools) > maxTools:
		return fmt.Errorf("tools has more than %d entries", maxTools)
	case request.Tools != nil && newestModel.MatchString(request.Model) && request.ReasoningEffort != "none":
		return errors.New("this model takes function tools only at /v1/responses, or with reasoning_effort none")
	}
	names := map[string]bool{}
	for _, tool := range request.Tools {
		if tool.Type != "function" {
			return errors.New("a tool's type is not function")
		}
		if err := checkTool(request.Model, tool.Function.Name, tool.Function.Parameters, names); err != nil {
			return err
		}
	}
	idRule := chatID
	if strings.Contains(request.Model, "mistral") {
		idRule = mistralID
	}
	before, open, seen := "", map[string]bool{}, map[string]bool{}
	for i, message := range request.Messages {
		var err error
		switch {
		case message.Role == "" || !strings.Contains(mayFollow[before], message.Role):
			err = fmt.Errorf("unexpected role %q after role %q", message.Role, before)
		case message.Role != "tool" && len(open) > 0:
			err = errors.New("a tool call has no result")
		case message.Role == "tool" && !open[message.ToolCallID]:
			err = errors.New("the result answers no open tool call")
		case len(message.ToolCalls) == 0 && (message.Content == nil || *message.Content == ""):
			err = errors.New("the message has neither content nor tool_calls")
		default:
			delete(open, message.ToolCallID)
			err = c.checkCalls(message, idRule, open, seen)
		}
		if err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
		before = message.Role
	}
	if len(open) > 0 {
		return errors.New("a tool call has no result")
	}
	if before != "user" && before != "tool" {
		return errors.New("the last role is not user or tool")
	}
	return nil
}

func (c *chatRules) checkCalls(message chatMessage, idRule *regexp.Regexp, open, seen map[string]bool) error {
	if message.ToolCalls != nil && len(message.ToolCalls) == 0 {
		return errors.New("tool_calls is an empty array")
	}
	for _, call := range message.ToolCalls {
		var arguments object
		_, issued := c.reasoned[call.ID]
		switch {
		case !idRule.MatchString(call.ID) && (!issued || call.ID == "" || idRule == mistralID):
			return fmt.Errorf("tool call id %q does not match %s", call.ID, idRule)
		case seen[call.ID]:
			return fmt.Errorf("tool call id %q is not unique", call.ID)
		case call.Type != "function" || !toolName.MatchString(call.Function.Name):
			return fmt.Errorf("%q is not a function's name", call.Function.Name)
		case json.Unmarshal([]byte(call.Function.Arguments), &arguments) != nil || arguments == nil:
			return errors.New("the arguments are not a JSON object")
		case c.reasoned[call.ID] != "" && c.reasoned[call.ID] != message.ReasoningContent:
			return errors.New("reasoning_content must be passed back")
		}
		open[call.ID], seen[call.ID] = true, true
	}
	return nil
}

func (c *chatRules) begin() { c.reasoning = "" }

func (c *chatRules) remember(event []byte) {
	var chunk struct{ Choices []struct{ Delta chatMessage } }
	_ = json.Unmarshal(event, &chunk)
	for _, choice := range chunk.Choices {
		c.reasoning += choice.Delta.ReasoningContent
		for _, call := range choice.Delta.ToolCalls {
			c.reasoned[call.ID] = c.reasoning
		}
	}
}

func (*chatRules) write(reply Reply) string {
	var events []string
	add := func(delta object, finish any) {
		events = append(events, encode(object{
			"id": "chatcmpl-1", "object": "chat.completion.chunk",
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		}))
	}
	add(object{"role": "assistant"}, nil)
	for _, part := range fragments(reply.Thinking) {
		add(object{"reasoning_content": part}, nil)
	}
	for _, part := range fragments(reply.Text) {
		add(object{"content": part}, nil)
	}
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		add(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
		for _, part := range fragments(call.Arguments) {
			add(object{"tool_calls": []object{{"index": i, "function": object{"arguments": part}}}}, nil)
		}
	}
	if !reply.Unfinished {
		add(object{}, finish)
		events = append(events, "[DONE]")
	}
	return SSE(events...)
}
