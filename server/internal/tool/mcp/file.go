package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// fileTop is the outside of a file, as the clients that people have write it.
type fileTop struct {
	MCPServers map[string]json.RawMessage `json:"mcpServers"`
	Servers    map[string]json.RawMessage `json:"servers"`
	// MCP is in VS Code's and Gemini CLI's settings.
	MCP struct {
		Servers  map[string]json.RawMessage `json:"servers"`
		Excluded []string                   `json:"excluded"`
		Allowed  []string                   `json:"allowed"`
	} `json:"mcp"`
	ExcludeTools []string `json:"excludeTools"`
	// Inputs are what VS Code would ask the person for.
	Inputs []struct {
		ID      string  `json:"id"`
		Default *scalar `json:"default"`
	} `json:"inputs"`
}

// readFile returns the servers that are not disabled, by name, and why each of those that cannot
// work was skipped.
func readFile(file string) (entries []*entry, skipped []error, err error) {
	data, err := readText(file)
	if err != nil {
		return nil, nil, err
	}
	top, servers, err := parse(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	known := variablesOf(file, top)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		e := &entry{name: name}
		err := rewordJSONError(json.Unmarshal(servers[name], e))
		excluded := slices.Contains(top.MCP.Excluded, name) || top.MCP.Allowed != nil && !slices.Contains(top.MCP.Allowed, name)
		if e.Disabled || e.Enabled != nil && !*e.Enabled || excluded {
			continue
		}
		if err == nil {
			e.excludedInFile = top.ExcludeTools
			err = e.complete(filepath.Dir(file), known)
		}
		if err != nil {
			skipped = append(skipped, fmt.Errorf("server %q: %w", name, err))
		} else {
			entries = append(entries, e)
		}
	}
	return entries, skipped, nil
}

func readText(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return data, err
}

func parse(data []byte) (top fileTop, servers map[string]json.RawMessage, err error) {
	// A comment on the last line needs its line end.
	if data, err = hujson.Standardize(append(data, '\n')); err != nil {
		return top, nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var problem words.Phrase
	if errors.As(describe.Check(string(data)), &problem) && problem.Key == "tools.repeated" {
		return top, nil, fmt.Errorf("the key %q is repeated; keep one", problem.Args["name"])
	}
	if err := json.Unmarshal(data, &top); err != nil {
		return top, nil, rewordJSONError(err)
	}
	if top.MCPServers == nil && top.Servers == nil && top.MCP.Servers == nil {
		return top, nil, errors.New(`it has no "mcpServers" or "servers" object`)
	}
	servers = map[string]json.RawMessage{}
	for _, list := range []map[string]json.RawMessage{top.MCPServers, top.Servers, top.MCP.Servers} {
		for name, server := range list {
			if servers[name] != nil {
				return top, nil, fmt.Errorf("two of its lists of servers both have %q; keep one", name)
			}
			servers[name] = server
		}
	}
	return top, servers, nil
}

// rewordJSONError rewords a decoding error, which speaks of Go's types.
func rewordJSONError(err error) error {
	var mismatch *json.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		return err
	}
	want := map[string]string{"string": "a string", "bool": "true or false", "slice": "a list"}[mismatch.Type.Kind().String()]
	return fmt.Errorf("%s has a JSON %s where %s belongs", cmp.Or(mismatch.Field, "it"), mismatch.Value, cmp.Or(want, "an object"))
}
