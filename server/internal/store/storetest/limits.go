package storetest

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// race commits the first change of each of 20 conversations at once, and counts those that are stored.
func (t tester) race(refusal error, adjust func(*store.Change)) (stored int) {
	errs := make([]error, 20)
	var all sync.WaitGroup
	for i := range errs {
		change := Say(fmt.Sprint(i), 0, strings.Repeat("x", 1000))
		adjust(change)
		all.Go(func() { errs[i] = t.store.Commit(change) })
	}
	all.Wait()
	for i, err := range errs {
		if _, unstored := t.store.Conversation(fmt.Sprint(i)); err == nil && unstored == nil {
			stored++
		} else if !errors.Is(err, refusal) || !errors.Is(unstored, store.ErrNotFound) {
			t.Errorf("the error is %v, and reading the conversation gives %v", err, unstored)
		}
	}
	bobs := Say("bob's", 0, "hi")
	adjust(bobs)
	bobs.Owner = "bob"
	t.commit(bobs)
	return stored
}

func (t tester) messageLimit() {
	limits := store.Limits{MessagesPerMinute: 3}
	t.commit(Say("chat", 0, "not counted"))
	t.equal("stored", t.race(store.ErrTooManyMessages, func(c *store.Change) { c.Limits = limits }), 3)
}

func (t tester) turnLimit() {
	begin := func(c *store.Change) { c.Limits, c.Wake = store.Limits{Turns: 3}, gate.AtOnce }
	first, again, waiting := Say("chat", 0, "hi"), Say("chat", 1, "hi"), Say("waiting", 0, "hi")
	begin(first)
	begin(again)
	waiting.Wake = time.Now()
	t.commit(first, waiting)
	t.equal("stored", t.race(store.ErrTooManyTurns, begin), 2)
	t.commit(again, Say("chat", 2, "done")) // a new message takes the place of a chat's own turn
	next := Say("next", 0, "hi")
	begin(next)
	t.commit(next)
}

func (t tester) storageLimit() {
	limited := func(c *store.Change) { c.Limits = store.Limits{Bytes: 5900} }
	first, over := Say("chat", 0, "hi"), Say("over", 0, strings.Repeat("x", 1000))
	limited(first)
	limited(over)
	t.commit(first, Say("chat", 1, strings.Repeat("x", 2000)))
	t.equal("stored", t.race(store.ErrTooMuchStored, limited), 3)
	t.fails(t.store.Commit(over), store.ErrTooMuchStored)
	t.commit(Erase("chat", 2), over)
}

func (t tester) listing() {
	say := func(conversation string, version int, owner, text string, at int64, fromUser bool) *store.Change {
		c := change(conversation, version, gate.PutMessage{Message: gate.Message{N: version, FromUser: fromUser, Text: text}})
		c.Owner, c.At = owner, time.UnixMilli(at)
		return c
	}
	t.commit(say("a", 0, "ann", " fir\x00st", 10, true), say("b", 0, "ann", "second", 20, true), say("a", 1, "ann", "again", 30, true),
		say("b", 1, "ann", "a reply", 40, false), say("bob's", 0, "bob", "hi", 50, true), say("no message", 0, "ann", "", 60, false))
	a, b := wire.Conversation{ID: "a", Title: "fir\x00st", Updated: 30}, wire.Conversation{ID: "b", Title: "second", Updated: 20}
	t.equal("all", must(t.store.Conversations("ann", nil)), []wire.Conversation{a, b})
	t.equal("some", must(t.store.Conversations("ann", []string{"b", "bob's", "b", "no\x00ne"})), []wire.Conversation{b})
	t.equal("none", len(must(t.store.Conversations("ann", []string{}))), 0)

	waiting := say("waiting", 0, "ann", "hi", 1, true)
	waiting.Wake = time.Now()
	t.commit(waiting)
	t.equal("untouched", must(t.store.Untouched(time.UnixMilli(40))), map[string]int64{"a": 2})
}
