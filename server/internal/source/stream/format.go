package stream

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Format names a streaming protocol.
type Format string

// The formats.
const (
	OpenAIChat      Format = "openai-chat"
	OpenAIResponses Format = "openai-responses"
	Anthropic       Format = "anthropic"
	Gemini          Format = "gemini"
	Ollama          Format = "ollama"
	AGUI            Format = "ag-ui"
	AISDK           Format = "ai-sdk"
)

// dialect turns one format's events into calls on the Decoder that it was made with.
type dialect interface {
	// read takes one event. Its kind is its "type", or else its SSE name.
	read(kind string, event gjson.Result)
}

func newDialect(f Format, d *Decoder) dialect {
	switch f {
	case OpenAIChat:
		return &chat{Decoder: d, byIndex: map[string]*call{}, indexOf: map[*call]string{}}
	case OpenAIResponses:
		return &responses{Decoder: d, byItem: map[string]*call{}, byIndex: map[string]*call{}}
	case Anthropic:
		return &anthropic{Decoder: d, blocks: map[int64]*call{}}
	case Gemini:
		return &gemini{Decoder: d}
	case Ollama:
		return &ollama{d}
	case AGUI:
		return &agui{Decoder: d, foreign: map[string]bool{}}
	case AISDK:
		return &aisdk{Decoder: d}
	}
	return nil
}

func kindOf(c Chunk, event gjson.Result) string {
	if kind := event.Get("type").Str; kind != "" {
		return kind
	}
	return c.Event
}

func startsWithAny(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// detect tells a chunk's format from its content, or returns "" if the chunk does not show it.
func detect(c Chunk) Format {
	if !json.Valid(c.Data) {
		return ""
	}
	event := gjson.ParseBytes(c.Data)
	kind, failure := kindOf(c, event), event.Get("error")
	switch {
	case event.Get("choices").Exists(), strings.HasPrefix(event.Get("object").Str, "chat.completion"):
		return OpenAIChat
	case firstPresent(event, "candidates", "promptFeedback", "usageMetadata", "response.candidates").Exists():
		return Gemini
	case strings.HasPrefix(kind, "response."), event.Get("object").Str == "response":
		return OpenAIResponses
	case startsWithAny(kind, "message_start", "message_delta", "message_stop", "content_block_"), kind == "message" && event.Get("content").IsArray():
		return Anthropic
	case startsWithAny(kind, "RUN_", "TEXT_MESSAGE_", "TOOL_CALL_", "STEP_", "STATE_", "MESSAGES_", "REASONING_", "THINKING_"):
		return AGUI
	case startsWithAny(kind, "text-", "tool-input-", "tool-output-", "tool-approval-", "reasoning-", "data-"), event.Get("errorText").Exists(),
		kind == "start", kind == "start-step", kind == "finish", kind == "abort":
		return AISDK
	case event.Get("done").IsBool(), event.Get("message.role").Exists():
		return Ollama

	// A stream that fails at once has only the shape of its error to go by.
	case event.Get("type").Str == "error" && (event.Get("sequence_number").Exists() || !failure.Exists()):
		return OpenAIResponses
	case event.Get("type").Str == "error":
		return Anthropic
	case failure.Get("status").Type == gjson.String && failure.Get("code").Type == gjson.Number:
		return Gemini
	case failure.Str != "" && c.Event == "":
		return Ollama
	case present(failure), event.Get("object").Str == "error":
		return OpenAIChat
	}
	return ""
}
