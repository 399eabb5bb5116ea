package runner

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// errPanicked is what guard returns in place of a panic. The person may read it.
var errPanicked = fmt.Errorf("%w", crashed)

var crashed, databaseAway = words.New("gate.crashed"), words.New("gate.database_away")

// guard turns a panic into errPanicked, so that it cannot end every conversation.
func (p *Pool) guard(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("recovered from a panic", "panic", cause, "stack", string(debug.Stack()))
			err = errPanicked
		}
	}()
	return call()
}

// JournalKey is that of the sentence which says that the store has failed.
const JournalKey = "gate.journal"

// report logs a failure of the store, and returns what the person is told of it.
func (r *runner) report(err error) words.Phrase {
	if errors.Is(err, store.ErrAway) { // the store logs that once, not for each command
		return words.New(JournalKey).With("why", databaseAway)
	}
	r.pool.log.Error("cannot use the journal", "conversation", r.id, "error", err)
	return words.New(JournalKey, "why", gate.Brief(err.Error()))
}

// fail gives up a command because the store has failed, and returns what the person is told.
func (r *runner) fail(err error, closesQuestion bool) error {
	return r.interrupt(gate.Interrupted{Problem: r.report(err), ClosesQuestion: closesQuestion})
}

// interrupt ends the turn that a lost command belonged to. The widgets are told even if the store
// takes nothing, since a server that started afresh would conclude the same from what is stored.
func (r *runner) interrupt(command gate.Interrupted) error {
	r.cancelWork()
	if !r.loaded {
		return command.Problem
	}
	err := r.pool.guard(func() error {
		next, outcome := r.state.Update(command, time.Now())
		if r.pool.guard(func() error { return r.commit(command, next, outcome) }) != nil {
			r.unstored, r.retryAt = r.unstored.Then(outcome.Writes), time.Now().Add(retryAfter)
		}
		r.state = next
		r.publish(outcome.Events...)
		return nil
	})
	if err != nil { // the next command starts from the store
		r.loaded = false
	}
	return command.Problem
}
