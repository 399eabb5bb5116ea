package runner

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// panicOnce makes the next commit that holds a kind of write panic.
func panicOnce[W gate.Write](w *world) {
	w.panicAt.Store(new(func(row gate.Write) bool { _, is := row.(W); return is }))
}

func TestAPanicCostsOnlyItsTurn(t *testing.T) {
	inWorld(t, "while a reply streams", func(w *world) {
		w.agent(response{"Kept.", time.Second, " Lost.", hang})
		chat := w.open().send("go")
		panicOnce[gate.AddText](w)
		chat.after(time.Second).expect("failed/error").expectStored()
		w.equal("what is said", []string{chat.State.Detail.Key, chat.Entries[1].Text, chat.Entries[1].Unfinished.Text},
			[]string{"gate.fault", "Kept.", "This reply was cut short: the server had a fault."})
		chat.send("next").expect("streaming/sent", "idle/replied")
	})
	inWorld(t, "in the timer that shows text", func(w *world) {
		w.agent(response{"Kept.", " Lost.", hang})
		chat := w.open().send("go")
		panicOnce[gate.AddText](w)
		chat.after(time.Second).expect("failed/error").send("next").expect("streaming/sent", "idle/replied").expectStored()
	})
	inWorld(t, "in an answer", func(w *world) {
		chat := w.proposing(writeA)
		panicOnce[gate.Log](w)
		chat.allow(wire.Once).expect("rejected gate.fault")
		w.expectRuns()
		chat.allow(wire.Once).expectPhase(wire.Idle)
		w.expectRuns(writeA)
	})
	inWorld(t, "in an expiry, which is tried again", func(w *world) {
		chat := w.proposing(writeA)
		panicOnce[gate.Log](w)
		chat.after(gate.DefaultExpire).expect("awaiting_confirm/expiring").after(retryAfter).expect("cancelled/expired")
		w.expectRuns()
	})
}

func TestAFullDiskDoesNotSpinAnAlarm(t *testing.T) {
	play(t, func(w *world) {
		var tries atomic.Int64
		w.onCommit = func(*store.Change) { tries.Add(1) }
		w.proposing(writeA).handle.Leave()
		tries.Store(0)
		w.full.Store(true)
		time.Sleep(gate.DefaultExpire + time.Minute)
		if n := tries.Load(); n > 40 {
			w.Fatalf("%d commits were tried in the two minutes since the warning was due", n)
		}
		w.full.Store(false)
		time.Sleep(2 * retryAfter)
		w.equal("log", w.log(), []string{"proposed", "skipped"})
	})
}

type held struct{ alarms, runners, owners int }

func (w *world) held() held {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	return held{len(w.pool.alarms), len(w.pool.runners), len(w.pool.byOwner)}
}

func TestNothingIsLeftOfAChatThatIsOver(t *testing.T) {
	for name, end := range map[string]func(*tab){
		"expired":              func(t *tab) { t.after(time.Hour) },
		"expired, and deleted": func(t *tab) { t.after(time.Hour).do(wire.Request{Type: wire.Delete}) },
		"deleted":              func(t *tab) { t.do(wire.Request{Type: wire.Delete}) },
		"answered":             func(t *tab) { t.allow(wire.Always).after(time.Second) },
	} {
		inWorld(t, name, func(w *world) {
			chat := w.proposing(writeA)
			w.equal("alarms while it waits", w.held().alarms, 1)
			end(chat)
			chat.handle.Leave()
			w.equal("what the pool holds", w.held(), held{})
		})
	}
}

func TestAPermissionForAllChatsWaitsForNoOtherUser(t *testing.T) {
	play(t, func(w *world) {
		stranger, own := w.openAs("bob", "his").handle.runner, w.openAs("ann", "other")
		chat := w.proposing(writeA)
		stranger.mu.Lock() // a test that needed this lock would never end
		defer stranger.mu.Unlock()
		chat.allow(wire.Always).expectPhase(wire.Idle)
		w.equal("permissions in her other chat", len(own.after(0).Permissions), 1)
	})
}

type countingReads struct {
	store.Store
	reads *atomic.Int64
}

func (c countingReads) Permissions(owner, conversation string) ([]gate.Permission, error) {
	c.reads.Add(1)
	return c.Store.Permissions(owner, conversation)
}

func TestPermissionsAreNotReadForEachCall(t *testing.T) {
	play(t, func(w *world) {
		var reads atomic.Int64
		w.config.Store = countingReads{w.book, &reads}
		var specs []string
		for i := range wire.MaxCalls {
			specs = append(specs, fmt.Sprintf(`write {"to":"%d"}`, i))
		}
		chat := w.proposing(specs...).allow(wire.Always)
		reads.Store(0)
		w.agent(calls(specs...))
		chat.send("again").expectPhase(wire.Idle)
		w.equal("runs and reads", []int{len(w.runs), int(reads.Load())}, []int{2 * wire.MaxCalls, 0})
	})
}
