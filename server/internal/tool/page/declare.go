package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// reference finds the keywords with which a small schema can take hours to check.
var reference = regexp.MustCompile(`"\$(ref|dynamicRef|recursiveRef)":`)

// Declare turns a page's declarations into tools that run in this tab. They can run once Offer has them.
func (t *Tab) Declare(declarations []wire.PageTool) ([]*tool.Tool, error) {
	if len(declarations) > wire.MaxPageTools || len(wire.Marshal(declarations)) > wire.MaxPageToolBytes {
		return nil, fmt.Errorf("a page may have %d tools, whose declarations take %d KB in all", wire.MaxPageTools, wire.MaxPageToolBytes>>10)
	}
	_, host, _ := strings.Cut(t.origin, "://")
	var tools []*tool.Tool
	for _, d := range declarations {
		var schema any
		if json.Unmarshal(d.InputSchema, &schema) == nil && reference.Match(wire.Marshal(schema)) {
			return nil, fmt.Errorf("tool %q: a page's schema cannot use $ref; write the part out in place", d.Name)
		}
		declared := &tool.Tool{
			Name: d.Name, Server: cmp.Or(host, "page"), Description: d.Description, Schema: d.InputSchema, Effect: d.Effect,
			Sentence: d.Sentence, Target: d.Target, Prose: d.Prose,
			// So a permission holds for this declaration alone, on this site alone.
			Origin: digest.Parts("page", t.origin, string(wire.Marshal(d))),
		}
		if schema == nil {
			declared.Schema = json.RawMessage(`{"type":"object"}`)
		}
		declared.Run = t.runnerOf(declared)
		declared.KeepOwnSchema()
		tools = append(tools, declared)
	}
	return tools, nil
}
