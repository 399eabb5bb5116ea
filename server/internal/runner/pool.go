// Package runner carries out what the gate decides. Each conversation that is open or at work has a
// runner, which takes its commands one at a time: it stores the outcome, then tells the widgets, and
// only then acts. It is the only code that calls a tool or the agent.
package runner

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// Config is what a pool is made of.
type Config struct {
	gate.Config
	// Store stays the caller's, to close after the pool.
	Store store.Store
	// Shared is set if other servers use the same store.
	Shared store.Shared
	Limits Limits
	// Keep is how long a chat may go unchanged before it is deleted. Zero means for ever.
	Keep   time.Duration
	Source source.Source
	// Log gets the failures that an operator must know of. Nil means slog's default.
	Log *slog.Logger
}

// Pool holds the runners of the conversations that are in use. The others are only in the store.
type Pool struct {
	rules  atomic.Pointer[gate.Rules] // the latest
	store  store.Store
	shared store.Shared
	limits Limits
	source source.Source
	log    *slog.Logger
	// endChores ends what the pool does unasked: listening to other servers, and deleting old chats.
	endChores context.CancelFunc
	// lastStart is set once the pool drains. No call starts after it.
	lastStart atomic.Pointer[time.Time]

	mu      sync.Mutex // a runner's lock may be held while this is taken, never the other way round
	runners map[string]*runner
	byOwner map[string]map[*runner]bool
	alarms  map[string]*time.Timer
	closed  bool
	working sync.WaitGroup
}

// Open starts a pool, and settles whatever an earlier server left unfinished in the store.
func Open(config Config) (*Pool, error) {
	if config.Store == nil || config.Source == nil {
		return nil, errors.New("a gate needs a journal and a source")
	}
	rules, err := gate.NewRules(config.Config, config.Source.Host())
	if err != nil {
		return nil, err
	}
	p := &Pool{
		store: config.Store, shared: config.Shared, limits: config.Limits, source: config.Source, log: cmp.Or(config.Log, slog.Default()),
		runners: map[string]*runner{}, byOwner: map[string]map[*runner]bool{}, alarms: map[string]*time.Timer{},
	}
	p.rules.Store(rules)
	if err := p.reviewPermissions(); err != nil {
		return nil, err
	}
	wakes, err := p.store.Wakes()
	if err != nil {
		return nil, err
	}
	for id, at := range wakes {
		if at.After(time.Now()) {
			p.setAlarm(id, at)
		} else {
			p.wake(id)
		}
	}
	var chores context.Context
	chores, p.endChores = context.WithCancel(context.Background())
	if p.shared != nil {
		p.working.Go(func() { p.shared.Listen(chores, p.hear, func() { p.beat(chores) }) })
	}
	if config.Keep > 0 {
		p.working.Go(func() { p.deleteOld(chores, config.Keep) })
	}
	return p, nil
}

func (p *Pool) reviewPermissions() error {
	all, err := p.store.AllPermissions()
	for _, permission := range all {
		if writes := p.rules.Load().Review(permission, time.Now()); err == nil && !writes.Empty() {
			err = p.store.Commit(&store.Change{Conversation: permission.Conversation, Owner: permission.Owner, Writes: writes, At: time.Now()})
		}
	}
	return err
}

// AddTools offers tools that were not there at the start, and says whether more may come. Calls to it
// must not overlap.
func (p *Pool) AddTools(tools []*tool.Tool, more bool) {
	rules := p.rules.Load()
	taken := func(t *tool.Tool) bool {
		clashes := slices.ContainsFunc(rules.Tools, func(other *tool.Tool) bool { return other.Name == t.Name })
		if clashes {
			p.log.Warn("leaving out a tool whose name is taken", "tool", t.Name, "server", t.Server)
		}
		return clashes
	}
	rules, err := rules.With(slices.DeleteFunc(slices.Clone(tools), taken), more)
	if err != nil {
		p.log.Error("new tools cannot be used", "error", err)
		return
	}
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return
	}
	p.working.Add(1)
	defer p.working.Done()
	p.rules.Store(rules)
	all := holdEach(maps.Values(p.runners))
	p.mu.Unlock()

	// A permission that this misses covers nothing, since its fingerprint is not its tool's.
	if err := p.reviewPermissions(); err != nil {
		p.log.Error("permissions could not be checked against new tools", "error", err)
	}
	for _, r := range all {
		_ = r.locked(func() error { return r.readPermissions("") })
		p.release(r)
	}
}

// hold keeps a conversation's runner in memory until release.
func (p *Pool) hold(id string) *runner {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.runners[id]
	if r == nil {
		r = &runner{pool: p, id: id}
		p.runners[id] = r
	}
	r.holds++
	return r
}

// holdEach holds runners that are in memory. The pool's lock must be held.
func holdEach(runners iter.Seq[*runner]) []*runner {
	all := slices.Collect(runners)
	for _, r := range all {
		r.holds++
	}
	return all
}

// holdAll holds every runner that is in memory.
func (p *Pool) holdAll() []*runner {
	p.mu.Lock()
	defer p.mu.Unlock()
	return holdEach(maps.Values(p.runners))
}

func (p *Pool) release(r *runner) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.holds--; r.holds == 0 {
		delete(p.runners, r.id)
		p.unlist(r)
	}
}

// list files a runner under its conversation's owner.
func (p *Pool) list(r *runner, owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unlist(r)
	if r.listedUnder = owner; p.byOwner[owner] == nil {
		p.byOwner[owner] = map[*runner]bool{}
	}
	p.byOwner[owner][r] = true
}

func (p *Pool) unlist(r *runner) {
	if delete(p.byOwner[r.listedUnder], r); len(p.byOwner[r.listedUnder]) == 0 {
		delete(p.byOwner, r.listedUnder)
	}
}

// spawn runs work in the background with a runner held, and reports false if the pool has closed.
func (p *Pool) spawn(r *runner, work func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spawnLocked(r, work)
}

func (p *Pool) spawnLocked(r *runner, work func()) bool {
	if p.closed {
		return false
	}
	r.holds++
	p.working.Go(func() {
		defer p.release(r)
		work()
	})
	return true
}

// sharePermissions has the other open chats of a conversation's owner read their permissions again.
// Nothing waits for that: until then, the store refuses what rests on a permission that has gone.
func (p *Pool) sharePermissions(origin *runner, by string) {
	if p.shared != nil {
		p.shared.Announce(store.Notice{Owner: origin.state.Owner()})
	}
	p.spawn(origin, func() {
		p.mu.Lock()
		all := holdEach(maps.Keys(p.byOwner[origin.listedUnder]))
		p.mu.Unlock()
		for _, r := range all {
			if r != origin {
				_ = r.locked(func() error { return r.readPermissions(by) })
			}
			p.release(r)
		}
	})
}
