// Package storetest holds the test that every store must pass.
package storetest

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// Run tests the stores that open makes. Each must be empty, and be closed when its test ends.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(tester){
		"a change from a stale version stores nothing": tester.staleVersion,
		"only the owner changes a conversation":        tester.owner,
		"a change that rests on a revoked permission":  tester.revoked,
		"what is written comes back exactly":           tester.roundTrip,
		"the transcript comes in pages":                tester.pages,
		"permissions":                                  tester.permissions,
		"wakes":                                        tester.wakes,
		"the list of chats":                            tester.listing,
		"a limit on messages":                          tester.messageLimit,
		"a limit on turns":                             tester.turnLimit,
		"a limit on storage":                           tester.storageLimit,
		"erasing":                                      tester.erasing,
	} {
		t.Run(name, func(t *testing.T) { test(tester{t, open(t)}) })
	}
}

// Say is the change that adds the next entry to one of ann's conversations, at a version.
func Say(conversation string, version int, text string) *store.Change {
	entry := wire.Entry{N: version, Kind: wire.UserEntry, Text: text}
	return change(conversation, version, gate.PutEntry{N: version, JSON: wire.Marshal(entry)})
}

// Erase is the change that erases one of ann's conversations, at a version.
func Erase(conversation string, version int) *store.Change {
	return change(conversation, version, gate.Erase{})
}

// Everything is one write of each kind that stores text, all holding the same.
func Everything(conversation, text string) []gate.Write {
	call := gate.Call{Told: text}
	call.Call = wire.Call{ID: "call", Digest: "digest"}
	pieces := wire.Marshal([]wire.Piece{{Kind: wire.Value, Text: text}, {Kind: wire.Raw, Text: text}})
	return []gate.Write{
		gate.AddText{Text: text}, gate.AddText{Start: len(text), Text: text},
		gate.PutMessage{Message: gate.Message{Text: text}},
		gate.PutCall{Call: call},
		gate.AddPayload{Digest: "digest", Payload: gate.Payload{Arguments: text, Seen: []byte(text)}, Pages: []gate.Page{{Pieces: string(pieces)}}},
		gate.AddRequest{ID: text},
		gate.PutPermission{Permission: gate.Permission{Owner: "ann", Conversation: conversation, Subject: "subject", Covers: words.Plain(text)}},
		gate.Log{Record: gate.Record{Conversation: conversation, Kind: gate.Proposed, Digest: "digest", Reason: text}},
	}
}

func change(conversation string, version int, rows ...gate.Write) *store.Change {
	return &store.Change{
		Conversation: conversation, Owner: "ann", From: int64(version), To: int64(version) + 1,
		Writes: gate.Writes{Head: &gate.Head{Phase: wire.Idle, Entries: version + 1}, Rows: rows}, At: time.Now(),
	}
}

type tester struct {
	*testing.T
	store store.Store
}

func (t tester) commit(changes ...*store.Change) {
	t.Helper()
	for _, change := range changes {
		t.fails(t.store.Commit(change), nil)
	}
}

func (t tester) fails(err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("the error is %v, want %v", err, want)
	}
}

func (t tester) equal(what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// must unwraps a read that has no reason to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t tester) records(conversation string) (all []gate.Record) {
	t.fails(t.store.Records(store.Filter{Conversation: conversation}, func(r gate.Record) error {
		all = append(all, r)
		return nil
	}), nil)
	return all
}

// Dump reads all that a store has of a conversation, for comparing two stores.
func Dump(s store.Reader, id string) []any {
	c, calls := must(s.Conversation(id)), must(s.Calls(id, 0))
	all := []any{
		c, calls, must(s.Entries(id, c.Head.Entries)), must(s.Text(id)), must(s.Messages(id, 0)), must(s.Permissions(c.Owner, id)),
	}
	for _, chat := range must(s.Conversations(c.Owner, []string{id})) {
		all = append(all, chat.Title)
	}
	for _, k := range calls {
		all = append(all, must(s.Payload(id, k.Call.Call.Digest)))
	}
	err := s.Records(store.Filter{Conversation: id}, func(r gate.Record) error {
		all = append(all, r)
		return nil
	})
	return must(all, err)
}
