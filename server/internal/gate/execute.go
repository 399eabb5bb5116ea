package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// execute runs the step's calls in order, now that every one that asks has its verdict.
func (u *update) execute(reason wire.Reason) {
	var lines []*Call
	for _, k := range u.head.Step.calls {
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
	u.showCalls(lines...)
	u.enter(wire.Executing, reason, nil)
	u.unprompted(u.runNext)
}

// nextLocal returns the next allowed call that this server runs. If there is none, it returns those
// that the agent's backend runs.
func (s *step) nextLocal() (local *Call, remote []*Call) {
	for _, k := range s.calls {
		switch {
		case k.Status != wire.Waiting:
		case k.remote() && !s.Last: // a recording has no backend to hand a call to
			remote = append(remote, k)
		default:
			return k, nil
		}
	}
	return nil, remote
}

func (u *update) runNext() {
	switch k, remote := u.head.Step.nextLocal(); {
	case k != nil:
		u.prepareToRun(k)
	case remote != nil:
		u.startRemote(remote)
	case u.head.Step.Last:
		u.finish(nil)
	default:
		u.closeStep(stopped)
		u.goOn()
	}
}

// prepareToRun asks for a call's arguments, or passes over a call that cannot run on this server.
func (u *update) prepareToRun(k *Call) {
	unavailable := u.whyNotRunnable(k)
	if k.remote() {
		unavailable = words.New("cause.recording")
	}
	switch {
	case unavailable.IsZero():
		u.do(ReadPayload{u.beginWork(), k.Call.Digest})
	case u.mayStart(k):
		k.notRun(unavailable)
		said := words.New("gate.not_run").With("cause", unavailable)
		k.Result, k.Said, u.head.Turn.Ran = k.Told, &said, true
		u.logCall(Skipped, k, unavailable.Text)
		u.showCalls(k)
		u.runNext()
	}
}

func (c PayloadRead) apply(u *update) error {
	if !u.isCurrent(c.Work) || u.work.started {
		return nil
	}
	k, _ := u.head.Step.nextLocal()
	invocation, err := u.invocation(k, c.Payload)
	if err != nil || !u.mayStart(k) {
		return err
	}
	u.markStarted(k)
	u.work.started, u.work.call = true, k.Call.ID
	u.do(Run{c.Work, u.tool(k).Tool, invocation})
	return nil
}

// mayStart draws on the permission that a call rests on, or fails the turn if that has gone.
func (u *update) mayStart(k *Call) bool {
	if k.Authority != wire.ByPermission || u.usePermission(k) {
		return true
	}
	k.Authority = wire.NotAllowed
	u.skip(k, wire.Skipped, revoked)
	u.showCalls(k)
	u.failAt(k, "gate.step_skipped", words.New("gate.revoked"))
	return false
}

// markStarted puts "started" on the disk. If nothing more is ever stored, the call's one result
// is that its outcome is unknown.
func (u *update) markStarted(k *Call) {
	k.Started = u.now
	k.settle(wire.Running, source.Dropped, "This call was started, but its outcome is unknown: it may have taken effect.")
	u.head.Turn.Ran = true
	u.out.Writes.Durable = true
	u.logCall(Started, k, "")
	u.showCalls(k)
}

// invocation checks a call's stored arguments against those that were shown, since a database may keep
// no checksums of its own.
func (s State) invocation(k *Call, p Payload) (tool.Invocation, error) {
	if payloadSum(k.Name, p) != k.Sum {
		return tool.Invocation{}, fmt.Errorf("%w: a call's arguments are not those that were shown", ErrDamaged)
	}
	return tool.Invocation{ID: k.Call.ID, User: s.owner, Arguments: json.RawMessage(p.Arguments), Seen: p.Seen}, nil
}

func (c Returned) apply(u *update) error {
	if !u.isCurrent(c.Work) {
		var k *Call
		if u.stopping, k = takeCall(u.stopping, c.Call); k != nil {
			u.returned(k, c, true)
		}
		return nil
	}
	k := u.head.Step.find(u.work.call)
	u.work = work{}
	u.returned(k, c, false)
	switch k.Status {
	case wire.Done:
		u.runNext()
	case wire.Unknown:
		u.failAt(k, "gate.step_unknown", briefPhrase(c.Err))
	case wire.NotRun:
		u.callFailed(k, "gate.step_not_run", briefPhrase(c.Err))
	default:
		u.callFailed(k, "gate.step_failed", briefPhrase(c.Err))
	}
	return nil
}

// returned records what a call's tool returned. If the call had been told to stop, it stands as
// "outcome unknown" until now, and stays so unless the tool knows better.
func (u *update) returned(k *Call, c Returned, toldToStop bool) {
	result, said, err := c.Result, c.Said, c.Err
	if err != nil {
		result, said = strings.TrimSuffix(err.Error()+"\n"+result, "\n"), words.Of(err)
	}
	unknown := errors.Is(err, tool.ErrOutcomeUnknown)
	gaveUp := errors.Is(err, context.Canceled)
	switch {
	case err == nil:
		k.ended(result, false, u.now)
		k.Undoable = u.tool(k).Undo != nil
		if toldToStop {
			k.because(words.New("cause.too_late"))
		}
	case toldToStop && !unknown && (errors.Is(err, tool.ErrNothingDone) || gaveUp && k.Call.Effect == wire.Reads):
		k.settle(wire.Halted, source.Dropped, "This call was stopped, and changed nothing.")
		k.because(words.New("cause.in_time"))
	case toldToStop && (unknown || gaveUp):
		u.logCall(Ended, k, Brief(result))
		return
	case unknown:
		k.ended(result, true, u.now)
		k.settle(wire.Unknown, source.Dropped, "This call was started, but its outcome is unknown: it may have taken effect.\n"+k.output)
		k.because(words.New("cause.no_result"))
	case errors.Is(err, tool.ErrNothingDone):
		k.ended(result, true, u.now)
		k.settle(wire.NotRun, source.Failed, "This call was not run.\n"+k.output)
		k.because(words.New("cause.not_started"))
	default:
		k.ended(result, true, u.now)
	}
	if said.Key != "" && said.Text == k.Result {
		k.Said = &said
	}
	u.logCall(Ended, k, "")
	u.showCalls(k)
}

// failAt fails the turn at a call. The key is that of a sentence with a step, its sentence and why.
func (u *update) failAt(k *Call, key string, why words.Phrase) {
	problem := u.problemAt(k, key, why)
	u.closeStep(cutOff)
	u.enter(wire.Failed, wire.Error, &problem)
}

func (s State) problemAt(k *Call, key string, why words.Phrase) words.Phrase {
	place := strconv.Itoa(slices.Index(s.head.Step.calls, k) + 1)
	return words.New(key, "step", place).With("sentence", k.Call.Sentence).With("why", why)
}
