// Package gate runs conversations, and is the only code that calls a tool. A gated call runs
// after its owner's Allow or under a permission that they granted, and at most once.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// The defaults of Config.
const (
	DefaultExpire   = 5 * time.Minute
	DefaultMaxSteps = 25
)

// Config is what a gate is made of.
type Config struct {
	// Journal stays the caller's, to close after the gate. It serves one gate at a time.
	Journal *journal.Journal
	Source  source.Source
	Tools   []*tool.Tool
	// Settings holds, by tool name, what gives a tool's calls their meaning beyond its schema,
	// such as its workspace. When that changes, its permissions and waiting calls lapse.
	Settings map[string]string

	Expire   time.Duration // how long a proposal waits
	MaxSteps int           // responses of the agent in one turn
	// NoPermissions neither offers nor honours a remembered Allow.
	NoPermissions bool
	// HasSystemPrompt adds the system prompt to what a request for consent lists.
	HasSystemPrompt bool
	Suggestions     []wire.Suggestion
	// Log gets the failures that an operator must know of. Nil means slog's default.
	Log *slog.Logger
}

// Gate holds the conversations that are open or at work. The others are only in the journal.
type Gate struct {
	config  Config
	tools   map[string]knownTool
	offered []source.Tool
	commit  func(*journal.Change) error

	mu     sync.Mutex // never held while a conversation's is taken
	open   map[string]*conversation
	alarms map[string]*time.Timer
	closed bool
	runs   sync.WaitGroup
}

// knownTool is a tool with the fingerprint that its permissions and waiting calls are tied to.
type knownTool struct {
	*tool.Tool
	fingerprint string
	// earlier is the fingerprint under which journals from before tools had an Origin know the tool.
	earlier string
}

// Open starts a gate, and settles whatever an earlier server left unfinished in the journal.
func Open(config Config) (*Gate, error) {
	if config.Journal == nil || config.Source == nil {
		return nil, errors.New("a gate needs a journal and a source")
	}
	if config.Expire < 0 || config.MaxSteps < 0 {
		return nil, errors.New("the expiry and the cap on steps cannot be negative")
	}
	config.Expire = cmp.Or(config.Expire, DefaultExpire)
	config.MaxSteps = cmp.Or(config.MaxSteps, DefaultMaxSteps)
	config.Log = cmp.Or(config.Log, slog.Default())
	g := &Gate{
		config: config, commit: config.Journal.Commit,
		tools: map[string]knownTool{}, open: map[string]*conversation{}, alarms: map[string]*time.Timer{},
	}
	for _, t := range config.Tools {
		if err := t.Check(); err != nil {
			return nil, err
		}
		if _, taken := g.tools[t.Name]; taken {
			return nil, fmt.Errorf("two tools are named %q; rename one", t.Name)
		}
		fingerprint := func(own string) string { return digest(own, fmt.Sprint(t.Asks()), config.Settings[t.Name]) }
		g.tools[t.Name] = knownTool{t, fingerprint(t.Fingerprint()), fingerprint(t.EarlierFingerprint())}
		g.offered = append(g.offered, source.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	if err := g.lapsePermissions(); err != nil {
		return nil, err
	}
	wakes, err := config.Journal.Wakes()
	if err != nil {
		return nil, err
	}
	for id, at := range wakes {
		if at.After(time.Now()) {
			g.setAlarm(id, at)
		} else {
			g.wake(id)
		}
	}
	return g, nil
}

// tool finds what a call names. A remote call is the agent's own backend's, whatever its name.
func (g *Gate) tool(name string, remote bool) knownTool {
	if known, ok := g.tools[name]; ok && !remote {
		return known
	}
	missing := tool.Missing(name)
	if remote {
		missing.Server, missing.Unavailable = cmp.Or(g.config.Source.Host(), missing.Server), words.Phrase{}
	}
	return knownTool{Tool: missing, fingerprint: digest("missing", missing.Server, fmt.Sprint(remote))}
}

// Close stops the turns that are under way and waits a little for their tools. It answers
// nothing: a waiting proposal is still waiting when a gate next opens the journal.
func (g *Gate) Close() {
	g.mu.Lock()
	g.closed = true
	for _, alarm := range g.alarms {
		alarm.Stop()
	}
	g.mu.Unlock()

	var stopping sync.WaitGroup
	for _, c := range g.holdAll() {
		stopping.Go(func() {
			defer g.release(c)
			_ = c.update("", func() error {
				if c.busy() {
					c.interrupt(interrupted)
				}
				return nil
			})
		})
	}
	stopping.Wait()

	ended := make(chan struct{})
	go func() {
		g.runs.Wait()
		close(ended)
	}()
	const patience = 5 * time.Second
	select {
	case <-ended:
	case <-time.After(patience):
		g.config.Log.Warn("a tool or the agent did not stop when told to")
	}
}

func (g *Gate) isClosed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closed
}

// holdAll holds every conversation that is in memory.
func (g *Gate) holdAll() []*conversation {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := make([]*conversation, 0, len(g.open))
	for _, c := range g.open {
		c.holds++
		all = append(all, c)
	}
	return all
}

// hold keeps a conversation in memory until release.
func (g *Gate) hold(id string) *conversation {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.open[id]
	if c == nil {
		c = &conversation{gate: g, journal: g.config.Journal, id: id}
		g.open[id] = c
	}
	c.holds++
	return c
}

func (g *Gate) release(c *conversation) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.holds--; c.holds == 0 {
		c.released.Store(true)
		delete(g.open, c.id)
	}
}

// spawn runs work with the conversation held, unless the gate has closed.
func (g *Gate) spawn(c *conversation, work func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return
	}
	c.holds++
	g.runs.Go(func() {
		defer g.release(c)
		work()
	})
}

// setAlarm replaces a conversation's one alarm. The zero time clears it.
func (g *Gate) setAlarm(id string, at time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if alarm := g.alarms[id]; alarm != nil {
		alarm.Stop()
		delete(g.alarms, id)
	}
	if !at.IsZero() && !g.closed {
		g.alarms[id] = time.AfterFunc(time.Until(at), func() { g.wake(id) })
	}
}

func (g *Gate) wake(id string) {
	c := g.hold(id)
	defer g.release(c)
	g.mu.Lock()
	if g.closed {
		g.mu.Unlock()
		return
	}
	g.runs.Add(1)
	g.mu.Unlock()
	defer g.runs.Done()

	err := c.update("", func() error {
		c.alarm = time.Time{} // it has gone off; if the clock was set back, it is needed again
		c.checkDeadline()
		return nil
	})
	if err != nil {
		const retry = 10 * time.Second
		g.setAlarm(id, time.Now().Add(retry))
	}
}
