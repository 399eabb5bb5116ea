package runner

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/tool"
)

func (t *tab) snapshots() (count int) {
	for _, e := range t.events {
		if e.Type == wire.Snapshot {
			count++
		}
	}
	return count
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	server := pgtest.For(t, "fsync=off")
	for name, test := range map[string]func(c *cluster){
		"a tab on another server gets the same events, with no snapshot": func(c *cluster) {
			there := c.on(1).open()
			c.agent(response{"Let *me", time.Second, "* see.", calls(writeA)})
			c.on(0).open().send("go").after(time.Second).allow(wire.Once)
			c.equal("snapshots", there.after(0).snapshots(), 0)
			there.expectPhase(wire.Idle).expectLines("allowed done").expectStored()
		},
		"a panic while events are passed on costs the tab only a snapshot": func(c *cluster) {
			there := c.on(1).open()
			here := c.on(0).proposing(writeA)
			there.after(0).panics.Store(true)
			here.allow(wire.Once)
			c.equal("snapshots", there.after(0).snapshots(), 1)
			there.expectPhase(wire.Idle).expectLines("allowed done").expectStored()
		},
		"a tab that opens in the middle of a reply follows it": func(c *cluster) {
			c.agent(response{"One.\n\n- *two", time.Second, "*\n- three", time.Second, "\n\nFour."})
			here := c.open().send("go").after(time.Second)
			there := c.on(1).open()
			c.equal("what it is shown", string(wire.Marshal(there.Entries)), string(wire.Marshal(here.Entries)))
			there.after(time.Second).expect("idle/replied").expectStored()
		},
		"and gets no text twice, however fast it comes": func(c *cluster) {
			more := make(chan struct{})
			next := func() { <-more }
			c.agent(response{"a", next, "b", next, "c", next, "d"})
			c.open().send("go")
			c.deaf.Store(true) // a notice would wait for the lock that the reading holds
			c.beforeText = func() {
				if !c.reserved() {
					more <- struct{}{}
					time.Sleep(time.Second)
				}
			}
			there := c.on(1).open()
			c.equal("the text", there.Entries[1].Text, "ab")
			c.equal("reserved afterwards", c.reserved(), false)
			c.beforeText = nil
			close(more)
		},
		"a lost notice is made up for at the next beat": func(c *cluster) {
			there := c.on(1).open()
			c.deaf.Store(true)
			c.on(0).proposing(writeA)
			there.after(0).expectPhase(wire.Idle)
			c.beat()
			there.after(0).expectPhase(wire.AwaitingConfirm)
		},
		"a server that has heard nothing takes an answer, a Stop and a new tab": func(c *cluster) {
			there := c.on(1).open()
			c.deaf.Store(true)
			here := c.on(0).proposing(hangs)
			c.on(1).open().expectPhase(wire.AwaitingConfirm)
			here.do(here.Allow(wire.Once))
			there.do(stop).expectPhase(wire.Cancelled)
			c.agent(calls(sendA))
			there.do(here.send("again").Allow(wire.Once)).expectPhase(wire.Idle)
			c.expectRuns(hangs, sendA)
		},
		"a Stop ends a call that runs on another server, which records its end": func(c *cluster) {
			c.proposing(`read {"to":"a","do":"hang"}`, sendA).allow(wire.Once)
			c.on(1).open().do(stop).expectPhase(wire.Cancelled).expectLines("allowed cancelled", "allowed skipped").expectStored()
		},
		"a Stop keeps the text of a reply that streams on another server, and ends it": func(c *cluster) {
			c.agent(response{"Half *a* rep", time.Second, "ly", calls(searchA)})
			here := c.open().send("go")
			c.deaf.Store(true)
			c.on(1).open().do(stop)
			here.after(time.Minute).expectPhase(wire.Cancelled).expectStored()
			c.equal("the reply", []string{here.Entries[1].Text, here.Entries[1].Blocks[0].Children[1].Tag}, []string{"Half *a* rep", "em"})
			c.expectRuns()
		},
		"a Stop wins against a reply that never rests": func(c *cluster) {
			c.agent(response{"Go", hang})
			c.open().send("go")
			there, rival, races := c.on(1).open(), c.nodes[0], 0
			c.onCommit = func(mine *store.Change) {
				var free bool
				_ = rival.do(func() error {
					return c.admin.QueryRow(context.Background(), `UPDATE yourcall.conversations SET version = version + 1
						WHERE $1 AND reserved_until < now() RETURNING true`, mine.Requested).Scan(&free)
				})
				if free {
					races++
				}
			}
			there.do(stop).expectPhase(wire.Cancelled)
			c.equal("races lost", races, 1)
		},
		"work goes on when another server changes something else": func(c *cluster) {
			c.agent(response{"First.", begin(0, writeA), 3 * time.Second, end(0, writeA)}, response{"Half", time.Second, " done."})
			here := c.open().send("go").after(2 * time.Second).expectPhase(wire.AwaitingConfirm)
			there := c.on(1).open()
			there.do(wire.Request{Type: wire.Extend, Proposal: there.State.Proposal.ID})
			here.after(time.Second).allow(wire.ThisChat)
			there.after(0).revoke()
			here.after(time.Second).expectPhase(wire.Idle).expectStored()
			c.equal("texts", []string{c.requests[1].History[1].Text, here.Entries[len(here.Entries)-1].Text}, []string{"First.", "Half done."})
			c.expectRuns(writeA)
		},
		"a running call is left alone while its server's lease holds": func(c *cluster) {
			c.proposing(plods).allow(wire.Once)
			c.on(1).open().expectLines("allowed running")
			c.beat()
			c.pool.Close()
			c.pool = nil
			there := c.open().expectLines("allowed running")
			there.after(time.Second).expectLines("allowed done")
			c.expectRuns(plods)
		},
		"a dead server's call is settled, and never run again": func(c *cluster) {
			there := c.on(1).open()
			c.on(0).proposing(hangs, sendA).allow(wire.Once)
			c.kill()
			c.lapse()
			c.beat()
			there.after(0).expectPhase(wire.Failed).expectLines("allowed unknown", "allowed not_run")
			c.expectRuns(hangs)
		},
		"a server that wakes past its lease begins no call": func(c *cluster) {
			here := c.proposing(plods, sendA).allow(wire.Once)
			c.lapse()
			here.after(time.Second).expectPhase(wire.Failed).expectLines("allowed done", "allowed not_run")
			c.contains("the sentence", here.State.Detail.Text, "lost its database")
			c.expectRuns(plods)
		},
		"nor one that it had stored as started before it was paused": func(c *cluster) {
			here := c.proposing(sendA)
			c.onCommit = func(change *store.Change) {
				if slices.ContainsFunc(change.Rows, func(w gate.Write) bool { l, _ := w.(gate.Log); return l.Record.Kind == gate.Started }) {
					c.nodes[0].paused.Store(true)
				}
			}
			here.allow(wire.Once).expectLines("allowed not_run")
			c.expectRuns()
		},
		"a question outlives its server, and expires on time with no tab open": func(c *cluster) {
			c.on(1).start()
			c.on(0).proposing(writeA)
			c.kill()
			c.beat()
			time.Sleep(gate.DefaultExpire - time.Second)
			c.equal("the log", c.log(), []string{"proposed"})
			time.Sleep(time.Second)
			c.on(1).equal("the log", c.log(), []string{"proposed", "skipped"})
		},
		"a Revoke shows in another chat on another server": func(c *cluster) {
			here := c.proposing(writeA).allow(wire.Always)
			there := c.on(1).openAs("ann", "other")
			here.revoke()
			c.equal("permissions", len(there.after(0).Permissions), 0)
		},
		"a Delete shows on another server": func(c *cluster) {
			here, there := c.proposing(writeA), c.on(1).open()
			here.do(wire.Request{Type: wire.Delete})
			c.equal("entries", len(there.after(0).Entries), 0)
			there.send("afresh").expectStored()
		},
		"a name that someone else took meanwhile is not theirs": func(c *cluster) {
			bob := c.on(1).openAs("bob", "chat")
			c.deaf.Store(true)
			here := c.on(0).proposing(writeA)
			bob.do(here.Allow(wire.Once)).expect("rejected gate.not_yours").send("mine").expect("rejected gate.not_yours")
			c.expectRuns()
		},
		"while the database is away nothing runs, and the person is told": func(c *cluster) {
			here := c.proposing(plods, sendA)
			c.away.Store(true)
			here.allow(wire.Once).expect("rejected gate.journal")
			c.contains("the sentence", here.events[0].Problem.Text, "the database cannot be reached")
			c.away.Store(false)
			here.allow(wire.Once)
			c.away.Store(true)
			here.after(time.Second).expect("failed/error")
			c.away.Store(false)
			c.beat()
			c.on(1).open().expectPhase(wire.Failed).do(wire.Request{Type: wire.Retry}).expectPhase(wire.Idle)
			here.after(0).expectStored()
			c.expectRuns(plods)
		},
		"a turn that loses a command while it reads the database again does not hang": func(c *cluster) {
			c.agent(response{"Half", time.Second, " done."})
			here := c.open().send("go")
			c.away.Store(true)
			c.pool.hear(store.Notice{Conversation: "chat"})
			here.after(2 * time.Second).expectPhase(wire.Failed)
			c.away.Store(false)
			c.beat()
			c.on(1).open().expectPhase(wire.Failed)
		},
		"draining ends a turn, and takes no other": func(c *cluster) {
			here := c.proposing(plods, sendA).allow(wire.Once)
			ctx, cancel := context.WithTimeout(c.Context(), 10*time.Second)
			defer cancel()
			c.pool.Drain(ctx, func() {})
			c.equal("it ended in time", ctx.Err(), nil)
			here.after(0).expectPhase(wire.Idle).send("more").expect("rejected gate.closing")
			c.expectRuns(plods, sendA)
		},
		"draining starts no call that it may have to cut off": func(c *cluster) {
			c.onRun = func(context.Context, tool.Invocation) { time.Sleep(6 * time.Second) }
			here := c.proposing(writeA, sendA).allow(wire.Once)
			ctx, cancel := context.WithTimeout(c.Context(), 10*time.Second)
			defer cancel()
			c.pool.Drain(ctx, func() {})
			here.after(0).expectLines("allowed done", "allowed not_run")
		},
		"limits hold across servers": func(c *cluster) {
			c.config.Limits.Turns = 1
			c.agent(response{strings.Repeat("slow ", 3), hang})
			c.open().send("go")
			c.on(1).openAs("ann", "other").send("go").expect("rejected limit.turns")
		},
	} {
		t.Run(name, func(t *testing.T) { playCluster(t, server.Database(t), test) })
	}
}
