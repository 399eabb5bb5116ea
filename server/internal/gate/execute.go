package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/agent"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/tools"
)

// execute runs the step's calls in order, now that every one that asks has its verdict.
func (c *conversation) execute(reason wire.Reason) {
	var lines []*call
	for _, k := range c.Step.calls {
		if k.open() && k.Call.NoAnswer {
			k.Status, k.Authority = wire.Waiting, wire.NeedsNoAnswer
			if k.Permission != "" {
				k.Authority = wire.ByPermission
			}
		}
		if k.Entry == noEntry {
			lines = append(lines, k)
		}
	}
	c.showCalls(lines...)
	c.enter(wire.Executing, reason, nil)
	// The decision is stored by itself, so that a permission which it replaces is seen as replaced.
	c.startRun(func(r *run) { c.during(r, c.runNext, nil) })
}

func (c *conversation) runNext() {
	s := c.Step
	var remote []*call
	for _, k := range s.calls {
		switch {
		case k.Status != wire.Waiting:
		case k.remote() && !s.Last: // a recording has no backend to hand a call to
			remote = append(remote, k)
		default:
			if c.mayStart(k) {
				c.start(k)
			}
			return
		}
	}
	switch {
	case remote != nil:
		c.startRemote(remote)
	case s.Last:
		c.finish()
	default:
		c.closeStep(stopped)
		c.goOn()
	}
}

// mayStart draws on the permission that a call rests on, or fails the turn if that has gone.
func (c *conversation) mayStart(k *call) bool {
	if k.Authority != wire.ByPermission || c.usePermission(k) {
		return true
	}
	k.Authority = wire.NotAllowed
	c.skip(k, wire.Skipped, "its permission was revoked")
	c.showCalls(k)
	c.failAt(k, words.New("gate.revoked").Text)
	return false
}

// markStarted puts "started" on the disk. If nothing more is ever stored, the call's one result
// is that its outcome is unknown.
func (c *conversation) markStarted(k *call) {
	k.Started = time.Now()
	k.settle(wire.Running, agent.Dropped, "This call was started, but its outcome is unknown: it may have taken effect.")
	c.Turn.Ran = true
	c.pending.Durable = true
	c.logCall(journal.Started, k, "")
	c.showCalls(k)
}

func (c *conversation) invocation(k *call) tools.Invocation {
	arguments, seen, err := c.journal.Payload(c.id, k.Call.Digest)
	if c.read(err) && digest(k.Name, arguments, string(seen)) != k.Sum { // SQLite keeps no checksums
		c.read(fmt.Errorf("%w: a call's arguments are not those that were shown", journal.ErrDamaged))
	}
	return tools.Invocation{ID: k.Call.ID, User: c.owner, Arguments: json.RawMessage(arguments), Seen: seen}
}

func (c *conversation) start(k *call) {
	t, invocation := c.gate.tool(k.Name, k.remote()), c.invocation(k)
	c.markStarted(k)
	c.startRun(func(r *run) {
		result, err := guarded(c.gate, func() (string, error) {
			if err := r.ctx.Err(); err != nil {
				return "", err
			}
			return t.Run(r.ctx, invocation)
		})
		record := func(k *call) {
			if err != nil && result != "" {
				result = err.Error() + "\n" + result
			} else if err != nil {
				result = err.Error()
			}
			k.ended(result, err != nil)
			k.Undoable = err == nil && t.Undo != nil
			c.logCall(journal.Ended, k, "")
			c.showCalls(k)
		}
		c.during(r, func() {
			if record(k); err != nil {
				c.failAt(k, err.Error())
			} else {
				c.runNext()
			}
		}, func() {
			if err == nil { // it was told to stop, but had done its work
				record(c.loadCall(k.Call.ID))
			}
		})
	})
}

func (c *conversation) failAt(k *call, why string) {
	place := strconv.Itoa(slices.Index(c.Step.calls, k) + 1)
	problem := words.New("gate.step_failed", "step", place, "sentence", k.Call.Sentence.Text, "why", brief(why))
	c.closeStep(ending{"an earlier call failed", wire.Skipped, wire.Unknown})
	c.enter(wire.Failed, wire.Error, &problem)
}
