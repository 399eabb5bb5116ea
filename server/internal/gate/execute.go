package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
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
	c.skip(k, wire.Skipped, revoked)
	c.showCalls(k)
	c.failAt(k, "gate.step_skipped", words.New("gate.revoked"))
	return false
}

// markStarted puts "started" on the disk. If nothing more is ever stored, the call's one result
// is that its outcome is unknown.
func (c *conversation) markStarted(k *call) {
	k.Started = time.Now()
	k.settle(wire.Running, source.Dropped, "This call was started, but its outcome is unknown: it may have taken effect.")
	c.Turn.Ran = true
	c.pending.Durable = true
	c.logCall(journal.Started, k, "")
	c.showCalls(k)
}

func (c *conversation) invocation(k *call) tool.Invocation {
	arguments, seen, err := c.journal.Payload(c.id, k.Call.Digest)
	if c.read(err) && digest(k.Name, arguments, string(seen)) != k.Sum { // SQLite keeps no checksums
		c.read(fmt.Errorf("%w: a call's arguments are not those that were shown", journal.ErrDamaged))
	}
	return tool.Invocation{ID: k.Call.ID, User: c.owner, Arguments: json.RawMessage(arguments), Seen: seen}
}

func (c *conversation) start(k *call) {
	t := c.gate.tool(k.Name, k.remote())
	unavailable := t.Unavailable
	if k.remote() {
		unavailable = words.New("cause.recording")
	}
	if !unavailable.IsZero() {
		k.notRun(unavailable)
		k.Result, c.Turn.Ran = k.Told, true
		c.logCall(journal.Skipped, k, unavailable.Text)
		c.showCalls(k)
		c.runNext()
		return
	}
	invocation := c.invocation(k)
	c.markStarted(k)
	c.startRun(func(r *run) {
		result, err := guarded(c.gate, func() (string, error) {
			if err := tool.Stopped(r.ctx); err != nil {
				return "", err
			}
			return t.Run(r.ctx, invocation)
		})
		c.during(r, func() {
			c.returned(k, result, err, false)
			switch k.Status {
			case wire.Done:
				c.runNext()
			case wire.Unknown:
				c.failAt(k, "gate.step_unknown", briefPhrase(err))
			case wire.NotRun:
				c.failAt(k, "gate.step_not_run", briefPhrase(err))
			default:
				c.failAt(k, "gate.step_failed", briefPhrase(err))
			}
		}, func() {
			c.Stopping = slices.DeleteFunc(c.Stopping, func(id string) bool { return id == k.Call.ID })
			c.returned(c.loadCall(k.Call.ID), result, err, true)
		})
	})
	c.run.call = k
}

// returned records what a call's tool returned. If the call had been told to stop, it stands as
// "outcome unknown" until now, and stays so unless the tool knows better.
func (c *conversation) returned(k *call, result string, err error, toldToStop bool) {
	if err != nil {
		result = strings.TrimSuffix(err.Error()+"\n"+result, "\n")
	}
	unknown := errors.Is(err, tool.ErrOutcomeUnknown)
	gaveUp := errors.Is(err, context.Canceled)
	switch {
	case err == nil:
		k.ended(result, false)
		k.Undoable = c.gate.tool(k.Name, false).Undo != nil
		if toldToStop {
			k.because(words.New("cause.too_late"))
		}
	case toldToStop && !unknown && (errors.Is(err, tool.ErrNothingDone) || gaveUp && k.Call.Effect == wire.Reads):
		k.settle(wire.Halted, source.Dropped, "This call was stopped, and changed nothing.")
		k.because(words.New("cause.in_time"))
	case toldToStop && (unknown || gaveUp):
		c.logCall(journal.Ended, k, brief(result))
		return
	case unknown:
		k.ended(result, true)
		k.settle(wire.Unknown, source.Dropped, "This call was started, but its outcome is unknown: it may have taken effect.\n"+k.output)
		k.because(words.New("cause.no_result"))
	case errors.Is(err, tool.ErrNothingDone):
		k.ended(result, true)
		k.settle(wire.NotRun, source.Failed, "This call was not run.\n"+k.output)
		k.because(words.New("cause.not_started"))
	default:
		k.ended(result, true)
	}
	c.logCall(journal.Ended, k, "")
	c.showCalls(k)
}

// notRun settles an allowed call that could not be started.
func (k *call) notRun(cause words.Phrase) {
	k.settle(wire.NotRun, source.Dropped, "This call was not run. It was allowed, but "+cause.Text+", so nothing ran.")
	k.because(cause)
}

// failAt fails the turn at a call. The key is that of a sentence with a step, its sentence and why.
func (c *conversation) failAt(k *call, key string, why words.Phrase) {
	place := strconv.Itoa(slices.Index(c.Step.calls, k) + 1)
	problem := words.New(key, "step", place).With("sentence", k.Call.Sentence).With("why", why)
	c.closeStep(cutOff)
	c.enter(wire.Failed, wire.Error, &problem)
}
