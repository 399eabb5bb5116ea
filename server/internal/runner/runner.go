package runner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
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
	// holds, listedUnder and inbox are guarded by the pool's lock.
	holds       int
	listedUnder string
	inbox       []store.Notice

	mu sync.Mutex
	// loaded means that state is what was stored under lease, as far as this server knows.
	loaded bool
	lease  string
	state  gate.State
	// version is the one that the tabs have been told of. It changes only under the lock.
	version atomic.Int64
	// reserved means that other servers wait for this one's next change.
	reserved bool
	// running has the IDs of the calls whose tools have not returned.
	running []string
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
	defer func() {
		r.unreserve()
		r.updateAlarm()
		r.loaded = r.loaded && !r.state.Follows()
	}()
	err := r.pool.guard(func() error {
		if !r.loaded || r.lease != r.pool.currentLease() {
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
			if r.pool.tooLateToStart() {
				r.follow(gate.Closing{}, nil)
				continue
			}
			payload, err := r.pool.store.Payload(r.id, e.Digest)
			r.follow(gate.PayloadRead{Work: e.Work, Payload: payload}, err)
		case gate.Respond:
			r.startWork(func(ctx context.Context, lease string) { r.respond(ctx, lease, e) })
		case gate.Run:
			r.running = append(r.running, e.Invocation.ID)
			r.startWork(func(ctx context.Context, lease string) { r.run(ctx, lease, e) })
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
