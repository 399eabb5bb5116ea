package storetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

func (t tester) staleVersion() {
	for version := range 2 {
		errs := make([]error, 40)
		var all sync.WaitGroup
		for i := range errs { // two rivals for each conversation, at the same time as the others
			all.Go(func() { errs[i] = t.store.Commit(Say(fmt.Sprint(i/2), version, fmt.Sprint(i))) })
		}
		all.Wait()
		for i, err := range errs {
			entries := must(t.store.Entries(fmt.Sprint(i/2), 9))
			if won := entries[version].Text == fmt.Sprint(i); won && err != nil || !won && !errors.Is(err, store.ErrConflict) {
				t.Errorf("version %d, writer %d: stored is %v, but the error is %v", version, i, won, err)
			}
		}
	}
}

func (t tester) owner() {
	t.commit(Say("chat", 0, "hi"))
	for _, intruder := range []*store.Change{Say("chat", 0, "mine"), Say("chat", 1, "mine"), Erase("chat", 0), Erase("chat", 1)} {
		intruder.Owner = "bob"
		t.fails(t.store.Commit(intruder), store.ErrConflict)
	}
	t.equal("the conversation", must(t.store.Conversation("chat")), store.Conversation{Owner: "ann", Version: 1, Head: *Say("chat", 0, "").Head})
}

func (t tester) revoked() {
	always := gate.Permission{Owner: "ann", Subject: "write a"}
	t.commit(change("chat", 0, gate.PutPermission{Permission: always}, gate.RequirePermission{Permission: always}))
	t.commit(change("other", 0, gate.DropPermission{Permission: always}))
	late := change("chat", 1, gate.AddRequest{ID: "send"}, gate.RequirePermission{Permission: always})
	t.fails(t.store.Commit(late), store.ErrRevoked)
	t.equal("what it left", []any{must(t.store.Took("chat", "send")), must(t.store.Conversation("chat")).Version}, []any{false, int64(1)})
}

func (t tester) roundTrip() {
	const text = "a\x00 é 潮 \\u0000 '\""
	s := t.store
	t.commit(Say("chat", 0, text), change("chat", 1, Everything("chat", text)...))
	pieces := []wire.Piece{{Kind: wire.Value, Text: text}, {Kind: wire.Raw, Text: text}}
	t.equal("entry", must(s.Entries("chat", 1))[0].Text, text)
	t.equal("text", must(s.Text("chat")), []string{text, text})
	t.equal("messages", must(s.Messages("chat", 0)), []gate.Message{{Text: text}})
	t.equal("calls", must(s.Calls("chat", 0)), []gate.PastCall{{Call: must(s.Call("chat", "call")), Arguments: text}})
	t.equal("call", must(s.Call("chat", "call")).Told, text)
	t.equal("later history", len(must(s.Calls("chat", 1)))+len(must(s.Messages("chat", 1))), 0)
	t.equal("pieces", [][]wire.Piece{must(s.Pieces("chat", "digest", 0)), must(s.Pieces("chat", "digest", 1))}, [][]wire.Piece{pieces, pieces[1:]})
	t.equal("requests", []bool{must(s.Took("chat", text)), must(s.Took("chat", "a")), must(s.Took("other", text))}, []bool{true, false, false})
	t.equal("log", t.records("chat"), []gate.Record{
		{Conversation: "chat", Kind: gate.Proposed, Digest: "digest", Reason: text, Arguments: text, Payload: pieces[:1]},
	})
	for name, seen := range map[string][]byte{"none": nil, "binary": {0, 0xff, 0}} {
		payload := gate.Payload{Arguments: "a\x00\xffb", Seen: seen}
		t.commit(change(name, 0, gate.AddPayload{Digest: "digest", Payload: payload}))
		t.equal("payload", must(s.Payload(name, "digest")), payload)
	}

	arriving := gate.Call{Message: 3}
	arriving.Call.ID = "arriving"
	t.commit(change("chat", 2, gate.ClearText{}, gate.PutCall{Call: arriving}))
	t.equal("cleared text", len(must(s.Text("chat"))), 0)
	t.equal("a call with no arguments", must(s.Calls("chat", 1)), []gate.PastCall{{Call: arriving, Arguments: "{}"}})
	_, err := s.Call("other", "call")
	t.fails(err, store.ErrNotFound)
}

func (t tester) pages() {
	for n := range wire.PageEntries + 5 {
		t.commit(Say("chat", n, "hi"))
	}
	t.commit(change("chat", wire.PageEntries+5, gate.PutEntry{N: 4, JSON: wire.Marshal(wire.Entry{N: 4, Text: "replaced"})}))
	last, first := must(t.store.Entries("chat", 1000)), must(t.store.Entries("chat", 5))
	t.equal("pages", []any{len(last), last[0].N, len(first), first[4].Text}, []any{wire.PageEntries, 5, 5, "replaced"})
}

func (t tester) permissions() {
	put := func(id, owner, conversation, subject string, second int64) gate.Write {
		return gate.PutPermission{Permission: gate.Permission{
			ID: id, Owner: owner, Conversation: conversation, Subject: subject, Granted: time.Unix(second, 0),
		}}
	}
	t.commit(change("chat", 0,
		put("replaced", "ann", "", "a", 0), put("third", "ann", "", "a", 2), put("second", "ann", "chat", "a", 1), put("first", "ann", "", "Z", 1),
		put("another chat's", "ann", "other", "a", 1), put("bob's", "bob", "", "a", 1)))
	var ids []string
	for _, p := range must(t.store.Permissions("ann", "chat")) {
		ids = append(ids, p.ID)
	}
	t.equal("those of one chat", ids, []string{"first", "second", "third"})
	t.equal("all", len(must(t.store.AllPermissions())), 5)

	long := "a\x00\xff"
	for range 1000 { // too long for an index, however it is compressed
		long += rand.Text()
	}
	t.commit(change("chat", 1, put("long", "cy", "", long, 0), put("long again", "cy", "", long, 0)))
	t.equal("one with a long subject", len(must(t.store.Permissions("cy", ""))), 1)
}

func (t tester) wakes() {
	waiting, answered := Say("waiting", 0, "hi"), Say("answered", 0, "hi")
	waiting.Wake, answered.Wake = time.UnixMilli(1234), time.UnixMilli(1234)
	t.commit(waiting, answered, Say("answered", 1, "yes"))
	t.equal("wakes", must(t.store.Wakes()), map[string]time.Time{"waiting": waiting.Wake})
}

func (t tester) erasing() {
	s := t.store
	granted := func(id string) gate.Write {
		return gate.Log{Record: gate.Record{Conversation: "chat", Kind: gate.Granted, Permission: id, Scope: wire.Always}}
	}
	always := gate.PutPermission{Permission: gate.Permission{ID: "lives on", Owner: "ann", Subject: "a"}}
	t.commit(Say("chat", 0, "secret"), change("chat", 1, append(Everything("chat", "secret"), always, granted("lives on"), granted("revoked"))...))
	t.commit(change("other", 0, Everything("other", "kept")...), Erase("chat", 2))

	_, err := s.Conversation("chat")
	t.fails(err, store.ErrNotFound)
	_, err = s.Payload("chat", "digest")
	t.fails(err, store.ErrNotFound)
	_, err = s.Pieces("chat", "digest", 0)
	t.fails(err, store.ErrNotFound)
	t.equal("what is left", []any{
		len(must(s.Entries("chat", 9))), len(must(s.Messages("chat", 0))), len(must(s.Calls("chat", 0))), len(must(s.Text("chat"))), must(s.Took("chat", "secret")),
	}, []any{0, 0, 0, 0, false})
	t.equal("permissions", len(must(s.Permissions("ann", "chat"))), 1)
	t.equal("log", t.records("chat"), []gate.Record{granted("lives on").(gate.Log).Record})
	t.equal("another chat", []any{must(s.Text("other")), len(t.records("other")), len(t.records(""))}, []any{[]string{"kept", "kept"}, 1, 2})
	t.commit(Say("chat", 0, "afresh"))
}
