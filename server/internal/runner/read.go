package runner

import (
	"cmp"
	"crypto/rand"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// load reads the conversation, and has the gate settle it. One that is not stored becomes newOwner's.
// Any tabs that are open get a new snapshot if they have missed something.
func (r *runner) load(newOwner string) error {
	before, told := r.state, r.version.Load()
	outdated := !r.unstored.Empty()
	for attempt := 1; ; attempt++ {
		r.loaded = false
		lease := r.pool.currentLease()
		stored, head, err := r.readWhole(newOwner)
		var state gate.State
		if err == nil {
			state, err = gate.Restore(r.pool.rules.Load(), stored, rand.Text())
		}
		if err != nil && before.Working() { // the command that is lost may be the work's own
			r.loaded = true
			err = r.fail(err, false)
			r.loaded = false
			return err
		} else if err != nil {
			return r.report(err)
		}
		r.version.Store(head.Version)
		r.lease, r.unstored = lease, gate.Writes{}
		opened := gate.Opened{Worker: worker(head, lease), Before: before, Running: r.running}
		next, outcome := state.Update(opened, time.Now())
		if err = r.commit(opened, next, outcome); errors.Is(err, store.ErrConflict) && attempt < attempts {
			r.version.Store(told)
			continue
		}
		// Only an owner's own tabs may stay. Someone else may have taken the name of a chat that was not stored.
		tabs := slices.DeleteFunc(r.tabs, func(t *Tab) bool { return t.user != stored.Owner })
		r.loaded, r.state, r.tabs = true, state, nil
		if err == nil {
			_, _ = r.adopt(next, outcome)
		} else { // if the store is full, the conversation can still be read
			_ = r.fail(err, false)
		}
		if r.tabs = tabs; len(tabs) == 0 {
			return nil
		}
		return r.catchUp(before, outdated || err != nil || r.version.Load() != told)
	}
}

// catchUp tells the tabs what they have missed since a state.
func (r *runner) catchUp(before gate.State, changed bool) error {
	if !changed {
		if now := r.state.Permissions(); !reflect.DeepEqual(now, before.Permissions()) {
			r.publish(wire.Event{Type: wire.PermissionsChanged, Permissions: now})
		}
		return nil
	}
	snapshot, err := r.snapshot()
	if err != nil {
		r.version.Store(-1) // no version is what the tabs have, so the next load tries again
		r.loaded = false
		return err
	}
	r.publish(snapshot)
	return nil
}

// readWhole is readStored, tried again if another server changed the conversation in the middle of it.
// That server must then wait, since a reply may stream faster than it can be read.
func (r *runner) readWhole(newOwner string) (stored gate.Stored, head store.Conversation, err error) {
	for range attempts {
		stored, head, err = r.readStored(newOwner)
		if r.pool.shared == nil || head.Version == 0 || !errors.Is(r.checkVersion(head.Version), errBehind) {
			break
		}
		r.reserve()
	}
	return stored, head, err
}

func (r *runner) readStored(newOwner string) (stored gate.Stored, conversation store.Conversation, err error) {
	from := r.pool.store
	conversation, err = from.Conversation(r.id)
	if errors.Is(err, store.ErrNotFound) {
		conversation.Owner = newOwner
	} else if err != nil {
		return stored, conversation, err
	}
	stored = gate.Stored{ID: r.id, Owner: conversation.Owner, Head: conversation.Head, Calls: map[string]gate.OpenCall{}}
	r.pool.list(r, stored.Owner) // before its permissions are read, so that it misses no change to them
	if stored.Permissions, err = from.Permissions(stored.Owner, r.id); err != nil {
		return stored, conversation, err
	}
	for _, id := range stored.Head.OpenCalls() {
		if stored.Calls[id], err = r.readCall(id); err != nil {
			return stored, conversation, err
		}
	}
	if n, open := stored.Head.OpenReply(); open {
		var messages []gate.Message
		if messages, err = from.Messages(r.id, n); len(messages) > 0 {
			stored.ReplyMessage = messages[0]
			stored.ReplyText, err = from.Text(r.id)
		}
	}
	return stored, conversation, err
}

func (r *runner) readCall(id string) (open gate.OpenCall, err error) {
	if open.Call, err = r.pool.store.Call(r.id, id); err == nil && open.Call.Call.Pieces > 0 {
		open.Pieces, err = r.pool.store.Pieces(r.id, open.Call.Call.Digest, 0)
	}
	return open, err
}

func (r *runner) readHistory(e gate.ReadHistory) (gate.HistoryRead, error) {
	messages, messagesErr := r.pool.store.Messages(r.id, e.From)
	calls, callsErr := r.pool.store.Calls(r.id, e.From)
	return gate.HistoryRead{Work: e.Work, Messages: messages, Calls: calls}, cmp.Or(messagesErr, callsErr)
}

func (r *runner) readPermissions(by string) error {
	all, err := r.pool.store.Permissions(r.state.Owner(), r.id)
	if err != nil {
		return r.fail(err, false)
	}
	_, err = r.apply(gate.PermissionsRead{Permissions: all, By: by})
	return err
}

func (r *runner) snapshot() (wire.Event, error) {
	entries, err := r.page(r.state.Entries())
	if err != nil {
		return wire.Event{}, r.report(err)
	}
	return r.state.Snapshot(entries, time.Now()), nil
}

// page returns the entries before an N as the tabs have been told of them, which includes what the store
// does not have yet.
func (r *runner) page(before int) ([]wire.Entry, error) {
	entries, err := r.pool.store.Entries(r.id, before)
	unstored := r.unstored.Rows
	if reply, arriving := r.state.ArrivingReply(); arriving {
		unstored = append(slices.Clip(unstored), reply)
	}
	for _, row := range unstored {
		put, isEntry := row.(gate.PutEntry)
		if !isEntry || put.N >= before {
			continue
		}
		var entry wire.Entry
		err = cmp.Or(err, store.Decode(put.JSON, &entry))
		if i := slices.IndexFunc(entries, func(e wire.Entry) bool { return e.N == entry.N }); i >= 0 {
			entries[i] = entry
		} else if last := len(entries) - 1; last >= 0 && entries[last].N+1 == entry.N {
			entries = append(entries, entry)
		}
	}
	return entries[max(0, len(entries)-wire.PageEntries):], err
}
