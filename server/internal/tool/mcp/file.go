package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/tool/child"
)

// entry is one server in the file. Other clients' keys are ignored, autoApprove among them.
type entry struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Env      map[string]string `json:"env"`
	Cwd      string            `json:"cwd"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Disabled bool              `json:"disabled"`
	Trusted  bool              `json:"trusted"`
	Timeout  any               `json:"timeout"`
	Tools    json.RawMessage   `json:"tools"`

	name      string
	timeout   time.Duration
	overrides map[string]override
}

// override is what the file says about one tool. A key that it does not know is an error: a
// misspelt requires_confirmation would let the tool run unasked.
type override struct {
	Effect               *wire.Effect `json:"effect"`
	RequiresConfirmation *bool        `json:"requires_confirmation"`
	Target               string       `json:"target"`
	Amount               string       `json:"amount"`
	Currency             string       `json:"currency"`
	Sentence             string       `json:"sentence"`
	Doing                string       `json:"doing"`
	Prose                []string     `json:"prose"`
	Disabled             bool         `json:"disabled"`
}

// readFile returns the servers that are not disabled, by name.
func readFile(file string) ([]*entry, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	servers, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var entries []*entry
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		e := &entry{name: name}
		err := rewordJSONError(json.Unmarshal(servers[name], e))
		if e.Disabled {
			continue
		}
		if err == nil {
			err = e.complete(filepath.Dir(file))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: server %q: %w", file, name, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func parse(data []byte) (map[string]json.RawMessage, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	// A comment on the last line needs its line end.
	if data, err = hujson.Standardize(append(data, '\n')); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var problem words.Phrase
	if errors.As(describe.Check(string(data)), &problem) && problem.Key == "tools.repeated" {
		return nil, fmt.Errorf("the key %q is repeated; keep one", problem.Args["name"])
	}
	var top struct {
		MCPServers map[string]json.RawMessage `json:"mcpServers"`
		Servers    map[string]json.RawMessage `json:"servers"`
	}
	switch err := json.Unmarshal(data, &top); {
	case err != nil:
		return nil, rewordJSONError(err)
	case top.MCPServers != nil && top.Servers != nil:
		return nil, errors.New(`it has both "mcpServers" and "servers"; keep one`)
	case top.MCPServers != nil:
		return top.MCPServers, nil
	case top.Servers != nil:
		return top.Servers, nil
	}
	return nil, errors.New(`it has no "mcpServers" or "servers" object`)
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

func (e *entry) complete(folder string) error {
	if err := cmp.Or(e.expand(), e.readTimeout(), e.readOverrides()); err != nil {
		return err
	}
	if e.Cwd != "" && !filepath.IsAbs(e.Cwd) {
		e.Cwd = filepath.Join(folder, e.Cwd)
	}
	address, err := url.Parse(e.URL)
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New(`it needs either a "command" or a "url"`)
	case e.Type == "sse":
		return errors.New(`the type "sse" is not supported; use the server's streamable HTTP address`)
	case e.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`its "url" must start with http:// or https://`)
	}
	return nil
}

func (e *entry) readTimeout() error {
	switch timeout := e.Timeout.(type) {
	case nil:
		e.timeout = time.Minute
	case float64:
		e.timeout = time.Duration(min(timeout, 1e9) * float64(time.Second))
	case string:
		e.timeout, _ = time.ParseDuration(timeout)
	}
	if e.timeout <= 0 {
		return errors.New(`its "timeout" must be a number of seconds above zero with no quotes, or a duration such as "2m"`)
	}
	return nil
}

func (e *entry) readOverrides() error {
	if e.Tools == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(e.Tools))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&e.overrides); err != nil {
		return fmt.Errorf(`in "tools", %s`, strings.TrimPrefix(rewordJSONError(err).Error(), "json: "))
	}
	for name, o := range e.overrides {
		if o.Effect != nil && *o.Effect == "undeclared" {
			*o.Effect = wire.Undeclared
		}
		if o.Effect != nil && !tool.KnownEffect(*o.Effect) {
			return fmt.Errorf("tool %q: the effect %q is not reads, changes, sends, deletes, spends or undeclared", name, *o.Effect)
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{(?:env:)?([^}]+?)(:-[^}]*)?\}`)

// expand fills in ${NAME}, ${env:NAME} and ${NAME:-default}.
func (e *entry) expand() (err error) {
	fill := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(found string) string {
			parts := variable.FindStringSubmatch(found)
			value, set := os.LookupEnv(parts[1])
			switch {
			case child.Secret(parts[1]):
				err = fmt.Errorf("%s is never passed on; give the server a key under another name", parts[1])
			case value == "" && parts[2] != "":
				return parts[2][len(":-"):]
			case set:
				return value
			default:
				err = fmt.Errorf("%s names no environment variable that is set; set it, or write the value out", found)
			}
			return ""
		})
	}
	e.Command, e.Cwd, e.URL = fill(e.Command), fill(e.Cwd), fill(e.URL)
	for i, arg := range e.Args {
		e.Args[i] = fill(arg)
	}
	for _, values := range []map[string]string{e.Env, e.Headers} {
		for name, value := range values {
			values[name] = fill(value)
		}
	}
	return err
}
