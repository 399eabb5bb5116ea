package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/tool/builtin"
)

// names hands out the names by which the model knows tools. A name that is out never changes.
type names struct {
	wanted map[string]int // how many tools have it as their own
	taken  map[string]bool
}

func newNames() names {
	n := names{map[string]int{}, map[string]bool{}}
	for _, name := range builtin.Names {
		n.wanted[name]++
	}
	return n
}

// declare makes the gate's tools from what servers offer and the file says.
func (n names) declare(started []*server, logger *log.Logger) []*tool.Tool {
	for _, s := range started {
		for _, offer := range s.offered {
			n.wanted[offer.Name]++
		}
	}
	var declared []*tool.Tool
	for _, s := range started {
		for _, pattern := range s.disabledTools() {
			if !slices.ContainsFunc(s.offered, func(offer *mcp.Tool) bool { return matches(pattern, offer.Name) }) {
				logger.Printf("MCP server %q: the file disables %q, but it has no such tool; check the spelling", s.name, pattern)
			}
		}
		origin := s.origin()
		for _, offer := range s.offered {
			if s.hides(offer.Name) {
				continue
			}
			tool := s.declare(offer)
			tool.Name, tool.Origin = freeName(s.name, offer.Name, n.wanted, n.taken), origin
			n.taken[tool.Name] = true
			if err := tool.Check(); err != nil {
				logger.Printf("MCP server %q: leaving out %v", s.name, err)
				continue
			}
			declared = append(declared, tool)
		}
	}
	return declared
}

var invalidInName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// freeName keeps a tool's own name where it is the only one to want it and providers accept it.
func freeName(server, own string, wanted map[string]int, taken map[string]bool) string {
	const longest = 64
	name := own
	if wanted[own] > 1 {
		name = server + "_" + own
	}
	name = invalidInName.ReplaceAllString(name, "_")
	for len(name) > longest || taken[name] || name != own && wanted[name] > 0 {
		name = fmt.Sprintf("%.55s_%.8s", name, digest.Joined(server, own, name))
	}
	return name
}

// checkOverrides refuses settings that would silently not apply.
func (s *server) checkOverrides() error {
	var names []string
	for _, offer := range s.offered {
		names = append(names, offer.Name)
		schema, _ := offer.InputSchema.(map[string]any)
		properties, listed := schema["properties"].(map[string]any)
		o := s.overrides[offer.Name]
		for _, argument := range append([]string{o.Target, o.Amount, o.Currency}, o.Prose...) {
			if argument != "" && listed && properties[argument] == nil {
				return fmt.Errorf("tool %q has no argument %q", offer.Name, argument)
			}
		}
	}
	for name, o := range s.overrides {
		if !slices.Contains(names, name) && !o.Disabled {
			return fmt.Errorf("it has no tool %q; it has %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (s *server) declare(offer *mcp.Tool) *tool.Tool {
	o := s.overrides[offer.Name]
	tool := &tool.Tool{
		Server: s.name, Description: offer.Description, Schema: usableSchema(offer.InputSchema),
		Sentence: o.Sentence, Doing: o.Doing, Target: o.Target, Amount: o.Amount, Currency: o.Currency, Prose: o.Prose,
		Run: func(ctx context.Context, call tool.Invocation) (string, error) {
			return s.call(ctx, offer, call)
		},
	}
	if o.Effect != nil {
		tool.Effect = *o.Effect
	} else if s.Trusted && offer.Annotations != nil {
		tool.Effect, tool.RequiresConfirmation = fromHints(offer.Annotations)
	}
	if o.RequiresConfirmation != nil {
		tool.RequiresConfirmation = *o.RequiresConfirmation
	}
	return tool
}

// fromHints takes a hint that is absent at its worst, as the specification does. A tool with no
// destructiveHint may do anything, which is what undeclared means.
func fromHints(hints *mcp.ToolAnnotations) (effect wire.Effect, confirm bool) {
	// Even a read of the open world sends its arguments there.
	open := hints.OpenWorldHint == nil || *hints.OpenWorldHint
	switch {
	case hints.ReadOnlyHint:
		return wire.Reads, open
	case hints.DestructiveHint == nil:
		return wire.Undeclared, false
	case *hints.DestructiveHint:
		return wire.Deletes, false
	case open:
		return wire.Sends, false
	}
	return wire.Changes, false
}

// usableSchema is a server's schema without the keywords by which a tool declares its own effect, and
// without the patterns that Go cannot compile, such as zod's for an email. The server checks those.
func usableSchema(schema any) json.RawMessage {
	kept, _ := withoutForeignPatterns(schema).(map[string]any)
	if kept == nil {
		kept = map[string]any{"type": "object"}
	}
	delete(kept, "effect")
	delete(kept, "requires_confirmation")
	text, _ := json.Marshal(kept) // it was decoded from JSON
	return text
}

func withoutForeignPatterns(value any) any {
	switch value := value.(type) {
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutForeignPatterns(item)
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for key, member := range value {
			if pattern, ok := member.(string); ok && key == "pattern" {
				if _, err := regexp.Compile(pattern); err != nil {
					continue
				}
			}
			kept[key] = withoutForeignPatterns(member)
		}
		return kept
	}
	return value
}
