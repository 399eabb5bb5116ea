package runner

import (
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

// elsewhere opens one of ann's chats on a second server, which shares the store and hears nothing
// from the first.
func (w *world) elsewhere(conversation string) *tab {
	first := w.pool
	w.start()
	w.Cleanup(w.pool.Close)
	defer func() { w.pool = first }()
	return w.openAs("ann", conversation)
}

func TestOfTwoServersOnlyTheFirstAnswerCounts(t *testing.T) {
	inWorld(t, "two Allows", func(w *world) {
		here := w.proposing(sendA)
		there := w.elsewhere("chat")
		here.allow(wire.Once)
		there.allow(wire.Once).expect("idle/finished", "rejected gate.stale").expectLines("allowed done")
		w.expectRuns(sendA)
	})
	inWorld(t, "an Allow after a Deny", func(w *world) {
		here := w.proposing(sendA)
		there := w.elsewhere("chat")
		here.deny("")
		there.allow(wire.Once).expectPhase(wire.Cancelled)
		w.expectRuns()
	})
	inWorld(t, "an Allow in a chat that was deleted and begun again", func(w *world) {
		here := w.proposing(sendA)
		there := w.elsewhere("chat")
		w.agent(calls(writeA))
		here.do(wire.Request{Type: wire.Delete}).after(time.Second).send("afresh")
		w.equal("what it is asked now", there.allow(wire.Once).call(0).Tool, "write")
		w.expectRuns()
	})
}

func TestARevokeHoldsOnAServerThatHasNotHeardOfIt(t *testing.T) {
	inWorld(t, "of a permission", func(w *world) {
		here := w.proposing(writeA).allow(wire.Always)
		there := w.elsewhere("other")
		here.revoke()
		w.agent(calls(writeA))
		w.equal("permissions", len(there.send("go").expectLines("none skipped").Permissions), 0)
		w.expectRuns(writeA)
	})
	inWorld(t, "of consent", func(w *world) {
		w.host = "models.example"
		here := w.open().send("hi").consent(true)
		there := w.elsewhere("other")
		here.revoke()
		there.send("secret").expect("awaiting_consent/proposed")
		w.equal("requests", len(w.requests), 1)
	})
}
