package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// runner is one conversation in memory. It has no goroutine of its own: whoever has a command for it
// takes its lock.
type runner struct {
	pool *Pool
	id   string
	// holds and listedUnder are guarded by the pool's lock.
	holds       int
	listedUnder string

	mu      sync.Mutex
	loaded  bool
	state   gate.State
	version int64
	// unstored holds the writes of an interruption that the store could not take. They go with the next commit.
	unstored gate.Writes
	// alarm is what the pool's alarm is set to. retryAt takes the place of the state's own time after a Tick has failed.
	alarm, retryAt time.Time
	stopWork       context.CancelFunc
	tabs           []*Tab
	seq            int64
}

// locked runs do with the conversation loaded and its lock held. It is the only way into a runner, so
// a panic in any request, timer or stream ends here, and costs only the turn that is under way.
func (r *runner) locked(do func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.updateAlarm()
	err := r.pool.guard(func() error {
		if !r.loaded {
			if err := r.load(r.state.Owner()); err != nil {
				return err
			}
		}
		if rules := r.pool.rules.Load(); r.state.Outdated(rules) {
			_, _ = r.apply(gate.ToolsArrived{Rules: rules}) // a failure has been shown and logged, and the old rules stay
		}
		return do()
	})
	if errors.Is(err, errPanicked) {
		return r.interrupt(gate.Interrupted{Problem: gate.Panicked})
	}
	return err
}

// tell applies a command whose sender has no use for the result. A failure has been shown and logged.
func (r *runner) tell(command gate.Command) {
	_ = r.locked(func() error {
		_, err := r.apply(command)
		return err
	})
}

// apply has the gate decide on a command, and then commits, publishes and acts, in that order. It
// returns the effects that a request must carry out itself, without the lock.
func (r *runner) apply(command gate.Command) (slow []gate.Effect, err error) {
	next, outcome := r.state.Update(command, time.Now())
	err = r.commit(next, outcome.Writes)
	if errors.Is(err, store.ErrRevoked) { // decide again, without that permission
		if err := r.readPermissions(""); err != nil {
			return nil, err
		}
		next, outcome = r.state.Update(command, time.Now())
		err = r.commit(next, outcome.Writes)
	}
	switch {
	case errors.Is(err, store.ErrConflict):
		return nil, r.reload(err)
	case err != nil:
		return nil, r.fail(err, outcome.ClosesQuestion)
	}
	r.state = next
	r.publish(outcome.Events...)
	slow = r.act(outcome.Effects)
	if errors.Is(outcome.Err, gate.ErrDamaged) {
		return nil, r.fail(outcome.Err, false)
	}
	return slow, outcome.Err
}

func (r *runner) commit(next gate.State, writes gate.Writes) error {
	if writes = r.unstored.Then(writes); writes.Empty() {
		return nil
	}
	change := &store.Change{Conversation: r.id, Owner: next.Owner(), From: r.version, To: r.version + 1, Writes: writes}
	if r.version == 0 {
		// Versions never start again from the same number, or a server that missed a Delete could
		// take a new conversation of the same name for the one that it knew.
		change.To = time.Now().UnixMicro()
	}
	if err := r.pool.store.Commit(change); err != nil {
		return err
	}
	r.unstored, r.version, r.retryAt = gate.Writes{}, change.To, time.Time{}
	if !next.Begun() {
		r.version = 0
	}
	return nil
}

func (r *runner) publish(events ...wire.Event) {
	for _, event := range events {
		r.seq++
		event.Seq = r.seq
		r.broadcast(event)
	}
}

// act carries out effects, except the slow ones of a request, which it returns.
func (r *runner) act(effects []gate.Effect) (slow []gate.Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case gate.ReadHistory:
			r.follow(r.readHistory(e))
		case gate.ReadPayload:
			payload, err := r.pool.store.Payload(r.id, e.Digest)
			r.follow(gate.PayloadRead{Work: e.Work, Payload: payload}, err)
		case gate.Respond:
			r.startWork(func(ctx context.Context) { r.respond(ctx, e) })
		case gate.Run:
			r.startWork(func(ctx context.Context) { r.run(ctx, e) })
		case gate.StopWork:
			r.cancelWork()
		case gate.SharePermissions:
			r.pool.sharePermissions(r, e.By)
		default:
			slow = append(slow, effect)
		}
	}
	return slow
}

// follow applies the command that answers a read, unless the read failed.
func (r *runner) follow(command gate.Command, err error) {
	if err != nil {
		_ = r.fail(err, false)
		return
	}
	_, _ = r.apply(command) // a failure has been shown and logged
}
