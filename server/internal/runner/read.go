package runner

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// load reads the conversation, and has the gate settle it. One that is not stored becomes newOwner's.
// Any tabs that are open get a new snapshot.
func (r *runner) load(newOwner string) error {
	r.loaded = false
	stored, version, err := r.readStored(newOwner)
	if err != nil {
		return r.report(err)
	}
	state, err := gate.Restore(r.pool.rules.Load(), stored, rand.Text())
	if err != nil {
		return r.report(err)
	}
	r.loaded, r.state, r.version, r.unstored = true, state, version, gate.Writes{}
	// Only an owner's own tabs may stay. Someone else may have taken the name of a chat that was not stored.
	tabs := slices.DeleteFunc(r.tabs, func(t *Tab) bool { return t.user != stored.Owner })
	r.tabs = nil
	_, _ = r.apply(gate.Opened{}) // if the store is full, the conversation can still be read
	if r.tabs = tabs; len(tabs) == 0 {
		return nil
	}
	snapshot, err := r.snapshot()
	if err == nil {
		r.publish(snapshot)
	}
	return err
}

func (r *runner) readStored(newOwner string) (stored gate.Stored, version int64, err error) {
	from := r.pool.store
	conversation, err := from.Conversation(r.id)
	if errors.Is(err, store.ErrNotFound) {
		conversation.Owner = newOwner
	} else if err != nil {
		return stored, 0, err
	}
	stored = gate.Stored{ID: r.id, Owner: conversation.Owner, Head: conversation.Head, Calls: map[string]gate.OpenCall{}}
	r.pool.list(r, stored.Owner) // before its permissions are read, so that it misses no change to them
	if stored.Permissions, err = from.Permissions(stored.Owner, r.id); err != nil {
		return stored, 0, err
	}
	for _, id := range stored.Head.OpenCalls() {
		if stored.Calls[id], err = r.readCall(id); err != nil {
			return stored, 0, err
		}
	}
	if n, open := stored.Head.OpenReply(); open {
		var messages []gate.Message
		if messages, err = from.Messages(r.id, n); len(messages) > 0 {
			stored.ReplyMessage = messages[0]
			stored.ReplyText, err = from.Text(r.id)
		}
	}
	return stored, conversation.Version, err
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
