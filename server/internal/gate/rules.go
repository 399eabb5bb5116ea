package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// The defaults of Config.
const (
	DefaultExpire   = 5 * time.Minute
	DefaultMaxSteps = 25
)

// Config holds a server's choices, which are the same for all its conversations.
type Config struct {
	Tools []*tool.Tool
	// Settings holds, by tool name, what gives a tool's calls their meaning beyond its schema,
	// such as its workspace. When that changes, its permissions and waiting calls lapse.
	Settings map[string]string
	// MoreTools means that tools may still arrive, as from a server that is down. Until they have, a
	// permission or a waiting call does not lapse just because its tool is missing.
	MoreTools bool

	Expire   time.Duration // how long a proposal waits
	MaxSteps int           // responses of the agent in one turn
	// ContinueOnToolError sends a malformed call's fault, or a tool's error, back to the agent to mend.
	ContinueOnToolError bool
	// NoPermissions neither offers nor honours a remembered Allow.
	NoPermissions bool
	// Descriptions are laid over the tools, by name, whoever runs them.
	Descriptions map[string]tool.Description

	// AgentName is what people see in place of the agent's host.
	AgentName string
	// SkipConsent lets messages go to the agent unasked. It skips no tool's question.
	SkipConsent bool
	// These say what a request for consent lists beside the message.
	HasSystemPrompt, SendsUser, OffersOnlyPageTools bool

	Suggestions []wire.Suggestion
}

// Rules is a Config that has been checked. It never changes.
type Rules struct {
	Config
	host    string
	tools   map[string]Tool
	offered []source.Tool
}

// Tool is a tool with the fingerprint that its permissions and waiting calls are tied to.
type Tool struct {
	*tool.Tool
	fingerprint string
	// earlierFingerprint is what journals from before tools had an Origin know the tool by.
	earlierFingerprint string
	inPage             bool
}

// NewRules checks a configuration. host is where the agent is, or empty if it is in this process.
func NewRules(config Config, host string) (*Rules, error) {
	if config.Expire < 0 || config.MaxSteps < 0 {
		return nil, errors.New("the expiry and the cap on steps cannot be negative")
	}
	config.Expire = cmp.Or(config.Expire, DefaultExpire)
	config.MaxSteps = cmp.Or(config.MaxSteps, DefaultMaxSteps)
	r := &Rules{Config: config, host: host, tools: map[string]Tool{}}
	for _, t := range config.Tools {
		if d, described := config.Descriptions[t.Name]; d.Disabled {
			continue
		} else if described {
			t = t.Described(d)
		}
		if err := t.Check(); err != nil {
			return nil, err
		}
		if _, taken := r.tools[t.Name]; taken {
			return nil, fmt.Errorf("two tools are named %q; rename one", t.Name)
		}
		r.tools[t.Name] = Tool{Tool: t, fingerprint: r.fingerprint(t, t.Fingerprint()), earlierFingerprint: r.fingerprint(t, t.EarlierFingerprint())}
		r.offered = append(r.offered, source.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return r, nil
}

// fingerprint adds what the server says of a tool to the tool's own fingerprint.
func (r *Rules) fingerprint(t *tool.Tool, own string) string {
	return digest.Parts(own, fmt.Sprint(t.Asks()), r.Settings[t.Name])
}

// With returns rules that have more tools. The tools that were there stay as they are.
func (r *Rules) With(tools []*tool.Tool, more bool) (*Rules, error) {
	config := r.Config
	config.Tools, config.MoreTools = slices.Concat(config.Tools, tools), more
	return NewRules(config, r.host)
}

// awaits reports whether a tool is missing that may still arrive.
func (r *Rules) awaits(name string) bool {
	_, known := r.tools[name]
	return r.MoreTools && !known
}

// Outdated reports whether a conversation should be given ToolsArrived. Work that is under way ends
// under the rules that it began with.
func (s State) Outdated(latest *Rules) bool { return s.rules != latest && !s.busy() }

// ToolsArrived gives a conversation new rules. A waiting call that was shown as one to a missing tool
// can no longer be allowed, since it would now do something.
type ToolsArrived struct{ Rules *Rules }

func (c ToolsArrived) apply(u *update) error {
	if u.Outdated(c.Rules) {
		u.rules = c.Rules
		u.recheck()
	}
	return nil
}

// whyNotRunnable is the clause that says why an allowed call cannot run here, if it cannot.
func (s State) whyNotRunnable(k *Call) words.Phrase {
	switch t := s.tool(k); {
	case k.Fingerprint == t.fingerprint:
		return t.Unavailable
	case k.InPage:
		return words.New("page.cause.lacks_tool")
	case s.rules.awaits(k.Name):
		return words.New("mcp.cause.awaited")
	}
	return words.New("mcp.cause.other_tool")
}

// Tool finds what a call names. A remote call is one that the agent's own backend runs, so it is
// never for one of the server's tools, whatever its name.
func (r *Rules) Tool(name string, remote bool) Tool {
	if known, ok := r.tools[name]; ok && !remote {
		return known
	}
	missing := tool.Missing(name)
	if remote {
		missing.Server, missing.Unavailable = cmp.Or(r.host, missing.Server), words.Phrase{}
		if name == stream.Confirmation {
			missing.Sentence, missing.Doing = "backend.confirm", "backend.confirming"
		}
	}
	fingerprint := digest.Parts("missing", missing.Server, fmt.Sprint(remote))
	if d, described := r.Descriptions[name]; described && remote {
		// The backend has asked, so the person is asked, whatever the description says.
		d.RequiresConfirmation = new(true)
		missing = missing.Described(d)
		fingerprint = digest.Parts(fingerprint, missing.Fingerprint())
	}
	if remote {
		missing.Server = cmp.Or(r.AgentName, missing.Server)
	}
	return Tool{Tool: missing, fingerprint: fingerprint}
}

func (r *Rules) agentName() string { return cmp.Or(r.AgentName, r.host) }

func (r *Rules) knows(name string) bool {
	_, known := r.tools[name]
	return known
}

// Review says what a server that starts, or gains tools, must do about a stored permission. It lapses if
// its tool is gone, or is no longer the tool that was allowed.
func (r *Rules) Review(p Permission, now time.Time) Writes {
	own := r.Tool(p.Tool, false)
	switch {
	case p.Tool == "" || p.InPage || r.awaits(p.Tool) || p.Fingerprint == own.fingerprint || p.Fingerprint == r.Tool(p.Tool, true).fingerprint:
		return Writes{}
	case p.Fingerprint == own.earlierFingerprint:
		p.Fingerprint = own.fingerprint
		return Writes{Rows: []Write{PutPermission{p}}}
	}
	record := p.record(Lapsed)
	record.Time, record.Conversation, record.User = now.UTC(), p.Conversation, p.Owner
	return Writes{Rows: []Write{DropPermission{p}, Log{record}}}
}
