package provider

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// tool is a source.Tool as providers accept one.
type tool struct {
	name, description string
	schema            fields
	inPage            bool
}

var (
	notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
	notFirst  = regexp.MustCompile(`^[0-9-]`) // at Gemini

	// noTools matches the ways in which servers say that a model cannot use tools at all.
	noTools = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(does not|doesn't) support (tools|tool[ _](use|call)|function[ _]call)`,                   // Ollama, DeepSeek, Bedrock
		`no endpoints found that support tool use`,                                                 // OpenRouter
		`requires --(enable-auto-tool-choice|jinja)`,                                               // vLLM, llama.cpp
		`(^|: )\W?(tools|tool (use|calling)|function calling)\W? (is|are) not (supported|enabled)`, // OpenAI, Groq, Gemini
	}, "|"))
)

// maxTools is the most that OpenAI's two APIs take, and several servers that imitate them.
const maxTools = 128

// alias is a tool's name if model APIs allow it. MCP also allows dots, and 128 characters.
func alias(name string) string {
	allowed := notInName.ReplaceAllString(name, "_")
	if notFirst.MatchString(allowed) {
		allowed = "_" + allowed
	}
	if allowed == name && name != "" && len(name) <= 64 {
		return name
	}
	return cmp.Or(allowed[:min(len(allowed), 55)], "unnamed") + "_" + digest.Joined(name)[:8]
}

// offer returns the tools, and their own names by the names under which they are offered.
func (s *live) offer(tools []source.Tool) ([]tool, map[string]string) {
	offered, names := make([]tool, len(tools)), map[string]string{}
	for i, t := range tools {
		var given fields
		_ = json.Unmarshal(t.Schema, &given)
		schema := fields{"type": encode("object"), "properties": encode(object{})}
		for name, value := range given {
			schema.keep(name, value)
		}
		offered[i] = tool{t.Name, t.Description, schema, t.InPage}
		if s.isModel() {
			adapter := schemaAdapter{gemini: s.isGemini(), claude: s.format == stream.Anthropic || s.isClaude()}
			offered[i].name, offered[i].schema = alias(t.Name), adapter.adapt(t.Schema)
		}
		names[offered[i].name] = t.Name
	}
	return offered, names
}

// usableTools returns the tools that the model can be offered, and a notice if those are not all.
func (s *live) usableTools(request source.Request) ([]source.Tool, words.Phrase) {
	tools := request.Tools
	switch {
	case len(tools) > 0 && s.refusesTools.Load():
		return nil, words.New("provider.without_tools")
	case len(tools) <= maxTools || !s.isModel() || s.format == stream.Anthropic:
		return tools, words.Phrase{}
	}
	// The tools that the chat has named or used most lately come first, so none is out of reach.
	lastNamed := map[string]int{}
	for i, m := range request.History {
		for _, t := range tools {
			if m.FromUser && strings.Contains(m.Text, t.Name) {
				lastNamed[t.Name] = i + 1
			}
		}
		for _, c := range m.Calls {
			lastNamed[c.Name] = i + 1
		}
	}
	ranked := slices.Clone(tools)
	slices.SortStableFunc(ranked, func(a, b source.Tool) int { return lastNamed[b.Name] - lastNamed[a.Name] })
	var left []string
	for _, t := range ranked[maxTools:] {
		left = append(left, t.Name)
	}
	tools = slices.DeleteFunc(slices.Clone(tools), func(t source.Tool) bool { return slices.Contains(left, t.Name) })
	return tools, s.detailed("provider.many_tools", strings.Join(left, ", "), "limit", strconv.Itoa(maxTools))
}

// tellOnce gives a notice before the response's first event, unless the conversation has had it.
func (st *step) tellOnce(notice words.Phrase, request source.Request) {
	told := func(m source.Message) bool { return gjson.GetBytes(m.State, "told").Str == notice.Key }
	if notice.IsZero() || request.Notify == nil || slices.ContainsFunc(request.History, told) {
		return
	}
	emit := st.emit
	st.emit = func(event stream.Event) {
		if st.kept.Told == "" {
			st.kept.Told = notice.Key
			request.Notify(notice)
		}
		emit(event)
	}
}

// toolFailure explains a request that was refused for having tools, and leaves any other error as it
// is. The request is not sent again: the person's Retry goes without them.
func (s *live) toolFailure(err error, said string) error {
	switch {
	case s.format == stream.OpenAIChat && strings.Contains(said, "v1/responses"):
		return s.detailed("provider.needs_responses", said)
	case noTools.MatchString(said):
		s.refusesTools.Store(true)
		return s.detailed("provider.no_tools", said)
	}
	return err
}
