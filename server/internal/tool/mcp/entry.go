package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// entry is one server in the file. Of other clients' keys it has those that reach the server or take
// tools away. Those that let a tool run unasked, such as autoApprove and trust, are never read.
type entry struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	Cwd      string            `json:"cwd"`
	URL      string            `json:"url"`
	Headers  map[string]scalar `json:"headers"`
	Disabled bool              `json:"disabled"`
	Trusted  bool              `json:"trusted"`
	SendUser bool              `json:"send_user"`
	Timeout  any               `json:"timeout"`
	Tools    json.RawMessage   `json:"tools"`

	Transport     any      `json:"transport"`
	TransportType any      `json:"transportType"`
	ServerURL     string   `json:"serverUrl"`
	HTTPURL       string   `json:"httpUrl"`
	EnvFile       string   `json:"envFile"`
	Enabled       *bool    `json:"enabled"`
	DisabledTools []string `json:"disabledTools"`
	DisabledSnake []string `json:"disabled_tools"`
	ExcludeTools  []string `json:"excludeTools"`
	IncludeTools  []string `json:"includeTools"`
	EnabledTools  []string `json:"enabledTools"`
	EnabledSnake  []string `json:"enabled_tools"`

	name      string
	timeout   time.Duration
	overrides map[string]override
	// listed is Tools where that is a list of the only tools to offer.
	listed []string
	// excludedInFile are the tools that the file disables for all its servers.
	excludedInFile []string
}

// scalar is text that a file may also write as a number, true or false.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"{[n`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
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

func (e *entry) complete(folder string, known variables) error {
	e.URL = cmp.Or(e.HTTPURL, e.URL, e.ServerURL)
	if e.Type == "sse" || e.Transport == "sse" || e.TransportType == "sse" {
		return errors.New(`the type "sse" is not supported; use the server's streamable HTTP address`)
	}
	if err := cmp.Or(e.expand(known), e.readTimeout(), e.readOverrides()); err != nil {
		return err
	}
	for _, name := range []*string{&e.Cwd, &e.EnvFile} {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(folder, *name)
		}
	}
	address, err := url.Parse(e.URL)
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New(`it needs either a "command" or a "url"`)
	case e.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`its "url" must start with http:// or https://`)
	case e.SendUser && e.URL == "":
		return errors.New(`"send_user" needs a "url", since the user is sent as an HTTP header`)
	}
	return e.readEnvFile()
}

// hides reports whether the file keeps a tool from the model.
func (e *entry) hides(name string) bool {
	names := func(pattern string) bool { return matches(pattern, name) }
	leavesOut := func(only []string) bool { return only != nil && !slices.ContainsFunc(only, names) }
	return e.overrides[name].Disabled ||
		slices.ContainsFunc(slices.Concat(e.disabledTools(), e.excludedInFile), names) ||
		slices.ContainsFunc([][]string{e.listed, e.IncludeTools, e.EnabledTools, e.EnabledSnake}, leavesOut)
}

func (e *entry) disabledTools() []string {
	return slices.Concat(e.DisabledTools, e.DisabledSnake, e.ExcludeTools)
}

// matches reports whether an item in a list of tools stands for a name.
func matches(pattern, name string) bool {
	pattern, _, _ = strings.Cut(pattern, "(") // Gemini CLI lets arguments follow
	pattern, name = strings.ToLower(strings.TrimSpace(pattern)), strings.ToLower(name)
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name || pattern == "*"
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
	if e.Tools == nil || json.Unmarshal(e.Tools, &e.listed) == nil {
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
