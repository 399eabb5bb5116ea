package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// lookTimeout bounds the work that a tool does while a person's request waits for it.
const lookTimeout = 30 * time.Second

// errLapsed ends work that did not begin, since the server could not be sure of its lease.
var errLapsed = fmt.Errorf("%w: %w", tool.ErrNothingDone, databaseAway)

// startWork runs a response or a call in the background, until it ends or the gate stops it.
func (r *runner) startWork(work func(ctx context.Context, lease string)) {
	ctx, cancel := context.WithCancel(tool.WithUser(context.Background(), r.state.Owner()))
	r.stopWork = cancel
	lease := r.lease
	spawned := r.pool.spawn(r, func() {
		defer cancel()
		work(ctx, lease)
	})
	if !spawned { // the pool has closed, and Closing ends the turn
		cancel()
	}
}

func (r *runner) cancelWork() {
	if r.stopWork != nil {
		r.stopWork()
	}
}

func (r *runner) respond(ctx context.Context, lease string, e gate.Respond) {
	request := e.Request
	request.Withhold = func(why words.Phrase) { r.tell(gate.Withheld{Work: e.Work, Why: why}) }
	request.Notify = func(notice words.Phrase) { r.tell(gate.Notified{Work: e.Work, Notice: notice}) }
	hear := func(event stream.Event) {
		if ctx.Err() != nil {
			return
		}
		heard := gate.Heard{Work: e.Work, Event: event}
		if event.Kind == stream.CallEnded && len(event.Arguments) <= wire.MaxProposalBytes {
			heard.Prepared = prepare(ctx, e.Tools.Tool(event.Name, event.Approval != ""), event.Arguments)
		}
		r.tell(heard)
	}
	ended := gate.Responded{Work: e.Work}
	ended.Err = r.pool.guard(func() (err error) {
		if err = cmp.Or(ctx.Err(), r.pool.checkLease(lease)); err == nil {
			ended.Reply, err = r.pool.source.Step(ctx, request, hear)
		}
		return err
	})
	if errors.Is(ended.Err, errPanicked) {
		ended.Err = words.New("gate.agent_failed").With("why", crashed)
	}
	r.tell(ended)
}

// prepare checks and describes a call. A diff or a schema check can be slow, so it runs without the
// runner's lock, which a Deny needs.
func prepare(ctx context.Context, t gate.Tool, arguments string) *gate.Preparation {
	return t.Preparation(arguments, t.Prepare(ctx, arguments))
}

func (r *runner) run(ctx context.Context, lease string, e gate.Run) {
	ended := gate.Returned{Work: e.Work, Call: e.Invocation.ID}
	ended.Err = r.pool.guard(func() (err error) {
		if err = cmp.Or(tool.Stopped(ctx), r.pool.checkLease(lease)); err == nil {
			e.Invocation.Say = func(said words.Phrase) { ended.Said = said }
			ended.Result, err = e.Tool.Run(ctx, e.Invocation)
		}
		return err
	})
	r.tell(ended)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = slices.DeleteFunc(r.running, func(id string) bool { return id == ended.Call })
}

// finish carries out a request's slow effect, and returns the command that reports on it.
func (r *runner) finish(effect gate.Effect, user string) gate.Command {
	ctx, cancel := context.WithTimeout(tool.WithUser(context.Background(), user), lookTimeout)
	defer cancel()
	if e, isUndo := effect.(gate.Undo); isUndo {
		err := r.pool.guard(func() error { return e.Tool.Undo(ctx, e.Invocation) })
		return gate.UndoEnded{Request: e.Request, Call: e.Invocation.ID, Err: err}
	}
	e := effect.(gate.Examine)
	return gate.Examined{Request: e.Request, Prepared: prepare(ctx, e.Tool, e.Request.Arguments)}
}
