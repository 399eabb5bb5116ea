package gate

import (
	"fmt"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// PageTools is the tools of one tab at one time. It never changes, and nil has no tools. A conversation
// uses those of the tab that last sent or answered. They are not stored: a tab brings them along.
type PageTools struct {
	tools   map[string]Tool
	offered []source.Tool
}

// NewPageTools checks a tab's tools, and lays the operator's descriptions over them.
func (r *Rules) NewPageTools(tools []*tool.Tool) (*PageTools, error) {
	p := &PageTools{tools: map[string]Tool{}}
	for _, t := range tools {
		_, taken := p.tools[t.Name]
		if taken || slices.ContainsFunc(r.Tools, func(own *tool.Tool) bool { return own.Name == t.Name }) {
			return nil, fmt.Errorf("tool %q: another tool has that name", t.Name)
		}
		if err := t.Check(); err != nil {
			return nil, err
		}
		if d, described := r.Descriptions[t.Name]; d.Disabled {
			continue
		} else if described {
			if t.Effect != wire.Undeclared && t.Asks() { // where the two disagree, the person is asked
				d.RequiresConfirmation = new(true)
			}
			t = t.Described(d)
		}
		p.tools[t.Name] = Tool{Tool: t, fingerprint: r.fingerprint(t, t.Fingerprint()), inPage: true}
		p.offered = append(p.offered, source.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema, InPage: true})
	}
	return p, nil
}

// PageChanged means that a tab has other tools now, as when its app has gone to another view.
type PageChanged struct{ From, To *PageTools }

func (c PageChanged) apply(u *update) error {
	if u.page == c.From {
		u.page = c.To
	}
	return nil
}

// Toolbox is the tools that a conversation's calls can name.
type Toolbox struct {
	rules *Rules
	page  *PageTools
}

// Toolbox returns the server's tools with those of the tab that last sent or answered.
func (s State) Toolbox() Toolbox { return Toolbox{s.rules, s.page} }

// Tool finds what a call names. A page's tool never stands in for the server's or for a backend's.
func (b Toolbox) Tool(name string, remote bool) Tool {
	if b.page != nil && !remote && !b.rules.knows(name) {
		if declared, ok := b.page.tools[name]; ok {
			return declared
		}
	}
	return b.rules.Tool(name, remote)
}

func (b Toolbox) knows(name string) bool { return b.rules.knows(name) || b.Tool(name, false).inPage }

// offered is what the agent is told that it may call.
func (b Toolbox) offered() []source.Tool {
	if b.page == nil {
		return b.rules.offered
	}
	// A server's tool that arrived late may have a page's name.
	ofPage := slices.DeleteFunc(slices.Clone(b.page.offered), func(t source.Tool) bool { return b.rules.knows(t.Name) })
	return slices.Concat(b.rules.offered, ofPage)
}

// checkPage refuses to allow or edit a page's call in a tab that could not run it. The question stays
// open for a tab that can.
func (b Toolbox) checkPage(k *Call) error {
	if k.InPage && b.Tool(k.Name, false).fingerprint != k.Fingerprint {
		return words.New("page.lacks_tool")
	}
	return nil
}

// tool finds a call's tool.
func (s State) tool(k *Call) Tool { return s.Toolbox().Tool(k.Name, k.remote()) }
