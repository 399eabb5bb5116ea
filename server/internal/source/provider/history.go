package provider

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Sentences for the model.
const (
	continuePrompt = "Your last reply was cut off, or was no answer. Go on from where it stopped, without repeating it."
	noOutput       = "(no output)"
)

// message is a source.Message made ready for one source.
type message struct {
	source.Message
	// kept is empty unless own, which means that this source wrote the state.
	kept  state
	own   bool
	calls []*call
}

// call is a source.Call whose Name and Result any provider accepts.
type call struct {
	source.Call
	// id is unique in the request.
	id string
	// input is Arguments if those are a JSON object, and otherwise an empty one.
	input json.RawMessage
	// backendFields is what a backend sent about the call and its result.
	backendFields fields
}

func (m *message) isEmpty() bool { return strings.TrimSpace(m.Text) == "" && len(m.calls) == 0 }

func (c *call) succeeded() bool { return c.Outcome == source.Ran || c.Outcome == source.Unasked }

var (
	anyID       = regexp.MustCompile(`.`)
	anthropicID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	responsesID = regexp.MustCompile(`^.{1,64}$`)
	// Mistral's chat templates demand this wherever its models are served.
	mistralID    = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
	mistralModel = regexp.MustCompile(`(?i)(s|x)tral`)
)

// prepare reads the states of a history and settles each call's id, input and result.
func (s *live) prepare(history []source.Message) []message {
	validID := anyID
	if s.format == stream.Anthropic {
		validID = anthropicID
	} else if s.format == stream.OpenAIResponses {
		validID = responsesID
	} else if s.isModel() && mistralModel.MatchString(s.Model+" "+s.host) {
		validID = mistralID
	}
	messages := make([]message, len(history))
	taken := map[string]bool{}
	var next state
	// Backwards, so that a reused id stays with the call that the provider is waiting for.
	for i, original := range slices.Backward(history) {
		m := message{Message: original}
		if s.isModel() {
			m.Text = withMarkedContext(original)
		}
		m.own = json.Unmarshal(m.State, &m.kept) == nil && m.kept.Version == stateVersion && m.kept.Origin == s.origin
		if !m.own {
			m.kept = state{}
		}
		for _, original := range m.Calls {
			c := &call{Call: original, id: original.ProviderID, input: s.inputOf(original), backendFields: fields{}}
			if !validID.MatchString(c.id) || (s.isModel() && !m.own) {
				c.id = digest.Joined(c.ID)[:9]
			}
			for taken[c.id] {
				c.id = digest.Joined(c.ID, c.id)[:9]
			}
			taken[c.id] = true
			if s.isModel() || c.Name == "" {
				c.Name = alias(c.Name)
			}
			if strings.TrimSpace(c.Result) == "" {
				c.Result = noOutput
			}
			maps.Copy(c.backendFields, m.kept.Calls[c.ProviderID])
			maps.Copy(c.backendFields, next.Earlier[c.ProviderID])
			m.calls = append(m.calls, c)
		}
		messages[i], next = m, m.kept
	}
	return withContinuePrompt(messages)
}

// withContinuePrompt makes sure that the agent has something to answer when a reply that broke off is
// taken up again: a history that ends with its own prose is refused, or read as a prefill. The prompt
// keeps its place in later requests, since the next response was an answer to it.
func withContinuePrompt(messages []message) []message {
	var all []message
	unanswered := "" // the id for a prompt, while the last thing said is the agent's prose
	prompt := func() {
		if unanswered != "" {
			all, unanswered = append(all, message{Message: source.Message{ID: unanswered, FromUser: true, Text: continuePrompt}}), ""
		}
	}
	for _, m := range messages {
		if m.FromUser {
			unanswered = ""
		}
		prompt()
		if all = append(all, m); !m.FromUser && len(m.calls) == 0 && !m.isEmpty() {
			unanswered = m.ID + "-go-on"
		}
	}
	prompt()
	return all
}

// approvalID is empty unless a backend of this source's kind asked about the call.
func (s *live) approvalID(c *call) string {
	var request fields
	_ = json.Unmarshal([]byte(c.Approval), &request)
	switch s.format {
	case stream.AISDK:
		return request.text("approvalId")
	case stream.AGUI:
		return request.text("id")
	}
	return ""
}

func (s *live) inputOf(c source.Call) json.RawMessage {
	raw := json.RawMessage(strings.TrimSpace(c.Arguments))
	if len(raw) == 0 || raw[0] != '{' || !json.Valid(raw) {
		return json.RawMessage("{}")
	}
	if c.Outcome != source.Dropped && c.Outcome != source.Denied {
		return raw
	}
	// A malformed call can be valid JSON that a provider's parser still refuses: too deep, with
	// a repeated key, or with half a surrogate pair. Decoding and encoding it again fixes the last two.
	value, ok := parse(c.Arguments)
	if !ok || depth(value) > wire.MaxDepth || len(raw) > wire.MaxProposalBytes {
		return json.RawMessage("{}")
	}
	if rewritten := encode(value); len(rewritten) < len(encode(raw)) {
		return rewritten
	}
	return raw
}

// parse keeps numbers as they were written.
func parse(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ok = decoder.Decode(&value) == nil
	return value, ok
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			deepest = max(deepest, depth(item))
		}
	case object:
		for _, item := range value {
			deepest = max(deepest, depth(item))
		}
	default:
		return 0
	}
	return deepest + 1
}

// publicID names a conversation to others. Its own id is a secret that lets one answer in it.
func publicID(request source.Request) string {
	return digest.Joined("yourcall conversation", request.Conversation, request.History[0].ID)[:24]
}
