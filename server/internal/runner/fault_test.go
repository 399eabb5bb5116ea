package runner

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/tool"
)

var onlySeed = flag.Uint64("seed", 0, "run the seeded tests with this seed alone")

// storm is one seeded run of faults on a conversation. It keeps its own account of what the
// person allowed, from what they were shown, and holds every run of a tool to it.
type storm struct {
	*world
	*rand.Rand
	seed  uint64
	id    string
	chat  *tab
	tally map[string]int
	// cluster is set if there are two servers. watchers are then a tab on each, which only look on.
	cluster  *cluster
	watchers [2]*tab

	honest  bool           // whether the person ever allows
	sent    []wire.Request // to be repeated, or delivered late and out of order
	fuse    atomic.Int64   // commits until the process dies; 0 for never
	allowed map[string]string
	covered map[string]bool // "tool target" of each permission that may exist
	acked   map[string]bool // by call: the verdict that the server acknowledged
	ran     map[string]bool
}

// storms plays seeded runs on each store. A test with the tag real has as many on PostgreSQL as on SQLite.
func storms(t *testing.T, runs uint64, honest bool, enough func(t *testing.T, tally map[string]int, runs int)) {
	if testing.Short() {
		runs /= 10
	}
	blow := func(w *world, c *cluster, runs uint64) {
		tally := map[string]int{}
		for seed := uint64(1); seed <= runs; seed++ {
			if *onlySeed != 0 && seed != *onlySeed {
				continue
			}
			s := &storm{
				world: w, cluster: c, Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, id: fmt.Sprint("chat", seed), tally: tally, honest: honest,
				allowed: map[string]string{}, covered: map[string]bool{},
				acked: map[string]bool{}, ran: map[string]bool{},
			}
			s.blow()
		}
		if w.Log(tally); *onlySeed == 0 && !testing.Short() {
			enough(w.T, tally, int(runs))
		}
	}
	inWorld(t, "SQLite", func(w *world) { blow(w, nil, runs) })
	t.Run("two servers on PostgreSQL", func(t *testing.T) {
		playCluster(t, pgtest.For(t, "fsync=off").Database(t), func(c *cluster) { blow(c.world, c, runs/postgresShare) })
	})
}

// postgresShare says how many times fewer runs PostgreSQL gets.
var postgresShare uint64 = 5

func TestFaultsLoseNoAnswerAndRunNothingTwice(t *testing.T) {
	t.Parallel()
	storms(t, 1000, true, func(t *testing.T, tally map[string]int, runs int) {
		for _, what := range []string{"ran", "ran by permission", "acknowledged", "rejected", "killed", "died in a commit", "unknown", "not_run"} {
			if tally[what] < runs/50 {
				t.Errorf("%q happened only %d times, so the runs say little about it", what, tally[what])
			}
		}
	})
}

func TestNothingRunsWithoutAnAllow(t *testing.T) {
	t.Parallel()
	storms(t, 200, false, func(t *testing.T, tally map[string]int, runs int) {
		if tally["forged"] < runs/2 {
			t.Errorf("want many forged answers, got %v", tally)
		}
	})
}

func (s *storm) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally[what]++
}

func (s *storm) violated(format string, args ...any) {
	s.Errorf("-seed %d: "+format, append([]any{s.seed}, args...)...)
}

func (s *storm) blow() {
	ended := false
	defer func() {
		if !ended {
			s.Log("that was -seed", s.seed)
		}
	}()
	agents := rand.New(rand.NewPCG(s.seed, 1))
	s.improv = func(request source.Request) response { return s.improvise(agents, request) }
	s.onRun, s.requests, s.runs = s.checkRun, nil, nil
	s.onCommit = func(change *store.Change) {
		change.Durable = false // no power is cut here, and syncing would only take time
		if s.fuse.Add(-1) == 0 {
			s.dead.Store(true)
		}
	}
	s.chat = s.openAs("ann", s.id)
	for range 12 {
		s.shuffleServers()
		s.act()
		if s.dead.Load() {
			s.count("died in a commit")
			s.restart()
		}
		if s.Failed() {
			s.FailNow()
		}
	}
	s.fuse.Store(0)
	s.settleServers()
	s.chat.expectStored()
	s.restart()
	s.checkTranscript()
	s.chat.do(stop).handle.Leave()
	ended = true
}

func (s *storm) improvise(r *rand.Rand, request source.Request) response {
	for _, message := range request.History {
		for _, k := range message.Calls {
			if k.Result == "" || k.Outcome == "" {
				s.violated("the history has no result for %+v", k)
			}
		}
	}
	if !request.History[len(request.History)-1].FromUser && r.IntN(2) == 0 {
		return response{"Done."}
	}
	parts := response{"Let me"}
	for i := range 1 + r.IntN(3) {
		spec := fmt.Sprintf(`%s {"to":"%c","do":"%s"}`, []string{"search", "read", "write", "write", "send"}[r.IntN(5)],
			"aab"[r.IntN(3)], []string{"", "", "", "", "", "plod", "hang", "fail"}[r.IntN(8)])
		if parts = append(parts, begin(i, spec)); r.IntN(8) == 0 {
			parts = append(parts, 2*time.Second)
		}
		if r.IntN(25) == 0 {
			return append(parts, errors.New("cut"))
		}
		parts = append(parts, end(i, spec))
	}
	return parts
}

func (s *storm) act() {
	p := s.chat.State.Proposal
	if s.IntN(8) == 0 {
		s.fuse.Store(1 + s.Int64N(4))
	}
	switch n := s.IntN(20); {
	case n < 9 && p == nil && s.chat.State.Phase != wire.Executing, n == 9:
		s.post(wire.Request{Type: wire.Send, ID: newID("send"), Text: "go"})
	case n < 9 && p != nil:
		s.answer(p)
	case n < 12 && len(s.sent) > 0:
		s.post(s.sent[s.IntN(len(s.sent))])
	case n == 12:
		s.count("killed")
		s.restart()
	case n == 13:
		s.chat.handle.Leave()
		s.chat = s.openAs("ann", s.id)
	case n == 14:
		s.post([]wire.Request{stop, {Type: wire.Retry}}[s.IntN(2)])
	case n == 15 && p != nil:
		s.post(wire.Request{Type: wire.Edit, Proposal: p.ID, Digest: p.Digest, Call: p.Calls[0].ID, Arguments: `{"to":"edited"}`})
	case n == 16 && len(s.chat.Permissions) > 0:
		s.post(wire.Request{Type: wire.Revoke, Permission: s.chat.Permissions[0].ID})
	default:
		s.chat.after([]time.Duration{time.Second, time.Second, 3 * time.Second, 6 * time.Minute}[s.IntN(4)])
	}
}

func (s *storm) answer(p *wire.Proposal) {
	answer := s.chat.Allow([]wire.Scope{wire.Once, wire.Once, wire.ThisChat}[s.IntN(3)])
	answer.ID = newID("answer")
	switch n := s.IntN(10); {
	case n == 0 || len(answer.Verdicts) == 0:
		answer.DenyAll, answer.Reason = true, []string{"", "no"}[s.IntN(2)]
	case n < 3 || !s.honest || !p.Complete:
		s.forge(&answer)
	default:
		for i := range answer.Verdicts {
			verdict := &answer.Verdicts[i]
			if verdict.Allow = s.IntN(5) > 0; verdict.Allow {
				call := p.Calls[slices.IndexFunc(p.Calls, func(c wire.Call) bool { return c.ID == verdict.Call })]
				if call.Problem == nil {
					// An earlier Allow of other arguments has been made stale by the edit.
					s.mu.Lock()
					s.allowed[call.ID] = call.Payload[len(call.Payload)-1].Text
					s.covered[call.Sentence.Text] = s.covered[call.Sentence.Text] || verdict.Remember != wire.Once
					s.mu.Unlock()
				}
			}
		}
	}
	if s.sent = append(s.sent, answer); s.IntN(6) > 0 {
		s.post(answer)
	}
}

func (s *storm) forge(answer *wire.Request) {
	s.count("forged")
	switch s.IntN(5) {
	case 0:
		answer.Digest = ""
	case 1:
		answer.Digest = s.chat.call(0).Digest
	case 2:
		answer.Proposal = newID("prop")
	case 3:
		answer.Verdicts[0].Call = "call_0"
	case 4:
		answer.Verdicts = append(answer.Verdicts, answer.Verdicts[0])
	}
}

func (s *storm) post(request wire.Request) {
	for _, e := range s.chat.do(request).events {
		switch {
		case e.Type == wire.Rejected:
			s.count("rejected")
		case e.Type == wire.StateChanged && request.Type == wire.Answer && e.By == request.ID:
			s.count("acknowledged")
			for _, verdict := range request.Verdicts {
				s.acked[verdict.Call] = verdict.Allow && !request.DenyAll
			}
		}
	}
}

func (s *storm) restart() {
	s.kill()
	if s.cluster != nil {
		s.cluster.lapse()
		s.watchers[slices.Index(s.cluster.nodes[:], s.cluster.current)] = nil
	}
	s.fuse.Store(0)
	s.chat = s.openAs("ann", s.id)
}

// shuffleServers moves the person to either server, loses notices, and lets leases lapse under running work.
func (s *storm) shuffleServers() {
	c := s.cluster
	if c == nil {
		return
	}
	fuse := s.fuse.Swap(0)
	defer s.fuse.Store(fuse)
	c.deaf.Store(s.IntN(4) == 0)
	switch n := s.IntN(12); {
	case n < 6:
		s.chat.handle.Leave()
		s.chat = c.on(n%2).openAs("ann", s.id)
		if s.watchers[n%2] == nil && n < 4 {
			s.watchers[n%2] = s.openAs("ann", s.id)
		}
	case n == 6:
		s.count("lapsed")
		c.lapse()
	case n < 9:
		c.beat()
		s.chat.after(0)
	}
}

// settleServers checks that the tabs on both servers end up with what is stored, and then ends the other server's work.
func (s *storm) settleServers() {
	c := s.cluster
	if c == nil {
		return
	}
	c.deaf.Store(false)
	c.beat()
	for i, watcher := range s.watchers {
		if watcher != nil {
			c.on(i)
			watcher.expectStored()
			watcher.handle.Leave()
		}
	}
	s.chat.handle.Leave()
	c.on(0).open().handle.Leave() // it starts the server if need be
	s.restart()
	s.chat.handle.Leave()
	s.chat = c.on(1).openAs("ann", s.id)
}

func (s *storm) checkRun(_ context.Context, call tool.Invocation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ran[call.ID] {
		s.violated("%s ran twice", call.ID)
	}
	s.ran[call.ID] = true
	name, _, _ := strings.Cut(s.runs[len(s.runs)-1], " ")
	switch target := strings.Split(string(call.Arguments), `"`)[3]; {
	case name == "search":
	case !s.honest:
		s.violated("%s %s ran, though nothing was ever allowed", name, call.Arguments)
	case s.allowed[call.ID] == string(call.Arguments):
		s.tally["ran"]++
	case s.covered[name+" "+target]:
		s.tally["ran by permission"]++
	default:
		s.violated("%s %s ran without an answer", name, call.Arguments)
	}
}

func (s *storm) checkTranscript() {
	entries := s.chat.Entries
	for len(entries) > 0 && entries[0].N > 0 {
		entries = append(s.chat.do(wire.Request{Type: wire.WantEarlier, Before: entries[0].N}).events[0].Entries, entries...)
	}
	steps := map[string]wire.Step{}
	for _, entry := range entries {
		if step := entry.Step; step != nil {
			steps[step.Call.ID] = *step
			s.count(string(step.Status))
			mayHaveRun := slices.Contains([]wire.Status{wire.Done, wire.Broke, wire.Halted, wire.Unknown}, step.Status)
			if s.ran[step.Call.ID] && !mayHaveRun || step.Status == wire.Done && !s.ran[step.Call.ID] ||
				step.Status == wire.Waiting || step.Status == wire.Running {
				s.violated("a call reads %s, but ran is %v", step.Status, s.ran[step.Call.ID])
			}
		}
	}
	for id, allowed := range s.acked {
		step, kept := steps[id]
		if !kept && allowed || kept && allowed != strings.HasPrefix(string(step.Authority), "allowed") || !allowed && s.ran[id] {
			s.violated("the acknowledged verdict %v was lost: %+v", allowed, step)
		}
	}
}
