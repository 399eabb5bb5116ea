package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

func TestALimitRefusesAMessageAndNeverANo(t *testing.T) {
	for key, limits := range map[string]Limits{"limit.messages": {MessagesPerMinute: 3}, "limit.turns": {Turns: 1}, "limit.storage": {Bytes: 50_000}} {
		inWorld(t, key, func(w *world) {
			w.config.Limits = limits
			w.agent(calls(writeA), response{"Done."}, calls(sendA), response{strings.Repeat("long ", 20_000), hang})
			asking := w.open().send("go").allow(wire.Always).send("go")
			streaming := w.openAs("ann", "other").send("go").do(stop)
			w.agent(response{hang})
			if key == "limit.turns" {
				streaming.send("go")
				w.agent(response{hang})
			}

			requests := len(w.requests)
			asking.send("one more").expect("rejected " + key).expectPhase(wire.AwaitingConfirm).expectStored()
			w.equal("requests to the agent", len(w.requests), requests)
			w.equal("permissions", len(asking.deny("").expect("cancelled/denied").revoke().Permissions), 0)
			w.openAs("bob", "bobs").send("hi").expectPhase(wire.Streaming)
			streaming.do(wire.Request{Type: wire.Delete})
			if key != "limit.messages" {
				asking.send("one more").expectPhase(wire.Idle)
			}
		})
	}
}

func (t *tab) chats(known ...string) (titles []string) {
	for _, chat := range t.do(wire.Request{Type: wire.WantConversations, Conversations: known}).events[0].Conversations {
		titles = append(titles, chat.Title)
	}
	return titles
}

func TestKeep(t *testing.T) {
	const day = 24 * time.Hour
	inWorld(t, "deletes only what has not changed for that long", func(w *world) {
		w.config.Keep = 2 * day
		old, used := w.proposing(writeA).allow(wire.Once), w.openAs("ann", "used").send("used")
		used.after(day).send("again").after(day + time.Hour)
		w.equal("chats", used.chats(), []string{"used"})
		w.equal("what an open tab shows", len(old.after(0).Entries), 0)
		w.equal("the log", w.log(), []string{"deleted"})
	})
	inWorld(t, "spares a chat that has changed since it was found", func(w *world) {
		chat := w.open().send("kept")
		found, _ := w.book.Untouched(time.Now().Add(time.Second))
		chat.send("again")
		w.pool.deleteAt("chat", found["chat"])
		w.equal("chats", chat.after(0).chats(), []string{"kept"})
	})
	inWorld(t, "deletes nothing unless it is set", func(w *world) {
		w.equal("chats", w.open().send("kept").after(1000*day).chats(), []string{"kept"})
	})
}

func TestTheListOfChats(t *testing.T) {
	play(t, func(w *world) {
		w.openAs("ann", "a").send("  Two\r\nlines\x00 here").after(time.Second)
		w.openAs("ann", "b").send(strings.Repeat("潮", 500))
		w.openAs(wire.Anonymous, "c").send("mine")
		visitor := w.openAs(wire.Anonymous, "d").send("another visitor's")
		w.equal("a user's", w.open().chats("c"), []string{strings.Repeat("潮", wire.TitleCharacters-1) + "…", "Two lines here"})
		w.equal("a visitor's", [][]string{visitor.chats(), visitor.chats("a", "c")}, [][]string{nil, {"mine"}})
	})
}
