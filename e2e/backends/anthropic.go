package backends

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Anthropic starts a Messages server that gives the replies in order. It holds a request to the
// API's rules on roles, blocks, results and thinking, which must come back as it was given out, and
// only after the same system prompt, tools and messages.
func Anthropic(t testing.TB, replies ...Reply) *Backend {
	return startMock(t, "/v1", "/messages", &messagesRules{signed: map[thought][]prefix{}, ahead: map[placedCall][]thought{}}, replies)
}

// thought is a thinking or redacted_thinking block.
type thought struct{ Thinking, Signature, Data string }

// prefix is a hash of the system prompt, the tools and the messages before a reply.
type prefix [sha256.Size]byte

func (p prefix) then(value any) prefix { return sha256.Sum256(append(p[:], encode(value)...)) }

type placedCall struct {
	after prefix
	id    string
}

type messagesRules struct {
	prefix   prefix // as far as the last request has been checked
	current  *thought
	thoughts []thought // of the stream being played
	signed   map[thought][]prefix
	ahead    map[placedCall][]thought // the thoughts that came before a call
}

type block struct {
	thought
	Type, Text, ID, Name, Content string
	Input                         object
	ToolUseID                     string `json:"tool_use_id"`
	IsError                       bool   `json:"is_error"`
}

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (m *messagesRules) check(header http.Header, body []byte) error {
	var request struct {
		Model, System string
		Stream        bool
		MaxTokens     int `json:"max_tokens"`
		Messages      []struct {
			Role    string
			Content []block
		}
		Tools []struct {
			Name, Description string
			InputSchema       object `json:"input_schema"`
		}
	}
	if err := decodeStrictly(body, &request); err != nil {
		return err
	}
	if header.Get("Anthropic-Version") == "" {
		return errors.New("the anthropic-version header is required")
	}
	if request.Model == "" || !request.Stream || request.MaxTokens < 1 {
		return errors.New("model, stream and max_tokens are required")
	}
	names := map[string]bool{}
	for _, tool := range request.Tools {
		if err := checkTool(request.Model, tool.Name, tool.InputSchema, names); err != nil {
			return err
		}
	}
	m.prefix = prefix{}.then(request.System).then(request.Tools)
	open, seen := map[string]bool{}, map[string]bool{}
	for i, message := range request.Messages {
		var err error
		switch {
		case message.Role != []string{"user", "assistant"}[i%2]:
			err = errors.New("roles must alternate, starting with user")
		case len(message.Content) == 0:
			err = errors.New("the content is empty")
		case slices.ContainsFunc(message.Content, func(b block) bool { return b.Type == "text" && strings.TrimSpace(b.Text) == "" }):
			err = errors.New("a text block is blank")
		case message.Role == "user":
			err = checkResults(message.Content, open)
		default:
			err = m.checkAssistant(message.Content, open, seen)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		m.prefix = m.prefix.then(message)
	}
	if len(request.Messages)%2 == 0 {
		return errors.New("the conversation must end with a user message")
	}
	return nil
}

func checkResults(content []block, open map[string]bool) error {
	for _, b := range content {
		switch {
		case b.Type == "text" && len(open) > 0:
			return errors.New("tool_result blocks must come first")
		case b.Type == "text":
		case b.Type != "tool_result" || !open[b.ToolUseID]:
			return errors.New("the block answers no open tool_use")
		case b.IsError && b.Content == "":
			return errors.New("an error's content is empty")
		}
		delete(open, b.ToolUseID)
	}
	if len(open) > 0 {
		return errors.New("a tool_use has no tool_result")
	}
	return nil
}

func (m *messagesRules) checkAssistant(content []block, open, seen map[string]bool) error {
	var thoughts []thought
	for i, b := range content {
		switch b.Type {
		case "text":
		case "thinking", "redacted_thinking":
			if m.signed[b.thought] == nil {
				return errors.New("invalid signature in a thinking block")
			}
			if !slices.Contains(m.signed[b.thought], m.prefix) {
				return errors.New("the thinking block is bound to a different conversation")
			}
			if i == len(content)-1 {
				return errors.New("the final block cannot be thinking")
			}
			thoughts = append(thoughts, b.thought)
		case "tool_use":
			switch ahead := m.ahead[placedCall{m.prefix, b.ID}]; {
			case !toolUseID.MatchString(b.ID) || seen[b.ID]:
				return fmt.Errorf("tool_use id %q is invalid or not unique", b.ID)
			case !toolName.MatchString(b.Name) || b.Input == nil:
				return errors.New("a tool_use needs a name and an input object")
			case len(ahead) > 0 && !slices.Equal(ahead, thoughts):
				return errors.New("thinking blocks must be passed back, in order")
			}
			open[b.ID], seen[b.ID] = true, true
		default:
			return fmt.Errorf("unexpected block %q", b.Type)
		}
	}
	return nil
}

func (m *messagesRules) begin() { m.current, m.thoughts = nil, nil }

func (m *messagesRules) remember(data []byte) {
	var event struct {
		Type  string
		Block block `json:"content_block"`
		Delta thought
	}
	_ = json.Unmarshal(data, &event)
	switch {
	case strings.HasSuffix(event.Block.Type, "thinking"):
		m.current = &event.Block.thought
	case event.Block.Type == "tool_use":
		m.ahead[placedCall{m.prefix, event.Block.ID}] = slices.Clone(m.thoughts)
	case m.current != nil && event.Type == "content_block_stop":
		m.signed[*m.current] = append(m.signed[*m.current], m.prefix)
		m.thoughts, m.current = append(m.thoughts, *m.current), nil
	case m.current != nil:
		m.current.Thinking += event.Delta.Thinking
		m.current.Signature += event.Delta.Signature
	}
}

func (*messagesRules) write(reply Reply) string {
	var out strings.Builder
	add := func(kind string, event object) {
		event["type"] = kind
		fmt.Fprintf(&out, "event: %s\ndata: %s\n\n", kind, encode(event))
	}
	index := -1
	stop := func() {
		if index >= 0 {
			add("content_block_stop", object{"index": index})
		}
	}
	start := func(block object, delta, field, text string) {
		stop()
		index++
		add("content_block_start", object{"index": index, "content_block": block})
		for _, part := range fragments(text) {
			add("content_block_delta", object{"index": index, "delta": object{"type": delta, field: part}})
		}
	}
	add("message_start", object{"message": object{"id": "msg_1", "type": "message", "role": "assistant", "content": []any{}}})
	if reply.Thinking != "" {
		start(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Thinking)
		signature := fmt.Sprintf("%x", sha256.Sum256([]byte(reply.Thinking)))
		add("content_block_delta", object{"index": index, "delta": object{"type": "signature_delta", "signature": signature}})
	}
	if reply.Text != "" {
		start(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	reason := "end_turn"
	for _, call := range reply.Calls {
		reason = "tool_use"
		start(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	if !reply.Unfinished {
		stop()
		add("message_delta", object{"delta": object{"stop_reason": reason}})
		add("message_stop", object{})
	}
	return out.String()
}
