package runner

import (
	"errors"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// attempts is how often a command is decided afresh when the store turns out to hold something else.
const attempts = 4

// errBehind means that a request was decided on a version which is no longer the stored one.
var errBehind = errors.New("this server is behind the journal")

// apply has the gate decide on a command, and then commits, publishes and acts, in that order. It
// returns the effects that a request must carry out itself, without the lock.
func (r *runner) apply(command gate.Command) (slow []gate.Effect, err error) {
	return r.applyLatest(func() (gate.Command, error) { return command, nil })
}

// applyLatest is apply for a command that is made from what is stored, and so is made again at each attempt.
func (r *runner) applyLatest(build func() (gate.Command, error)) (slow []gate.Effect, err error) {
	for attempt := 1; ; attempt++ {
		command, err := build()
		if err != nil {
			return nil, r.fail(err, false)
		}
		next, outcome := r.state.Update(command, time.Now())
		err = r.commit(command, next, outcome)
		if err == nil {
			return r.adopt(next, outcome)
		}
		if sentence, over := r.pool.limits.explain(err); over {
			return nil, sentence
		}
		switch again := attempt < attempts; {
		case again && errors.Is(err, store.ErrRevoked):
			err = r.readPermissions("")
		case again && errors.Is(err, store.ErrConflict):
			if gate.Requested(command) {
				r.reserve()
			}
			err = r.load(r.state.Owner())
		case again && errors.Is(err, errBehind):
			err = r.load(r.state.Owner())
		default:
			return nil, r.fail(err, outcome.ClosesQuestion)
		}
		if err != nil {
			return nil, err
		}
	}
}

// adopt goes on from an outcome that is stored.
func (r *runner) adopt(next gate.State, outcome gate.Outcome) (slow []gate.Effect, err error) {
	r.state = next
	r.publish(outcome.Events...)
	slow = r.act(outcome.Effects)
	if errors.Is(outcome.Err, gate.ErrDamaged) {
		return nil, r.fail(outcome.Err, false)
	}
	return slow, outcome.Err
}

// commit stores an outcome, and tells the other servers of it.
func (r *runner) commit(command gate.Command, next gate.State, outcome gate.Outcome) error {
	writes, requested := r.unstored.Then(outcome.Writes), gate.Requested(command)
	if writes.Head == nil && requested && r.pool.shared != nil { // no commit will check the version
		if err := r.checkVersion(r.version.Load()); err != nil {
			return err
		}
	}
	if writes.Empty() {
		return nil
	}
	now, from := time.Now(), r.version.Load()
	change := &store.Change{
		Conversation: r.id, Owner: next.Owner(), Writes: writes, At: now,
		// A version is never used twice, or a server that missed a Delete, or outlived a database that
		// lost its last changes, could take another conversation for the one that it knew.
		From: from, To: max(from+1, now.UnixMicro()),
		Lease: r.lease, Follows: next.Follows(), Requested: requested,
	}
	if outcome.Err == nil {
		change.Limits = r.pool.limits.on(command)
	}
	if err := r.pool.store.Commit(change); err != nil {
		return err
	}
	notice := store.Notice{Conversation: r.id, Owner: change.Owner, From: from}
	if next.Begun() {
		notice.To = change.To
	}
	if r.pool.shared != nil && writes.Head != nil {
		if r.unstored.Empty() { // otherwise these events are not all that happened
			notice.Events = wire.Marshal(outcome.Events)
		}
		r.pool.shared.Announce(notice)
	}
	r.unstored, r.retryAt, r.reserved = gate.Writes{}, time.Time{}, r.reserved && writes.Head == nil
	r.version.Store(notice.To)
	return nil
}
