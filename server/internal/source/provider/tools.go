package provider

import (
	"cmp"
	"encoding/json"
	"regexp"

	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// tool is a source.Tool as providers accept one.
type tool struct {
	name, description string
	schema            fields
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// alias is a tool's name if model APIs allow it. MCP also allows dots, and 128 characters.
func alias(name string) string {
	allowed := notInName.ReplaceAllString(name, "_")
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
		offered[i] = tool{t.Name, t.Description, schema}
		if s.isModel() {
			adapter := schemaAdapter{gemini: s.isGemini(), claude: s.format == stream.Anthropic || s.isClaude()}
			offered[i].name, offered[i].schema = alias(t.Name), adapter.adapt(t.Schema)
		}
		names[offered[i].name] = t.Name
	}
	return offered, names
}
