package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func (t *tab) expectAck(by string) *tab {
	t.w.Helper()
	t.w.equal("events", t.events, []wire.Event{{Type: wire.Acknowledged, By: by}})
	return t
}

func stopOf(turn string) wire.Request { return wire.Request{Type: wire.Stop, ID: "stop", Turn: turn} }

// permitted opens a chat in which writes to "a" and "b" need no answer.
func permitted(w *world) *tab {
	chat := w.proposing(writeA, writeB).allow(wire.ThisChat)
	w.runs = nil
	return chat
}

func TestNoPermissionCoversACallOfADeniedProposal(t *testing.T) {
	otherText := `write {"to":"a","text":"reworded"}`
	inWorld(t, "complete", func(w *world) {
		chat := permitted(w)
		w.agent(calls(writeA, sendA), calls(writeB), calls(otherText))
		chat.send("go").deny("no").expectPhase(wire.AwaitingConfirm)
		w.expectRuns(writeB)
		w.equal("in the next turn", chat.asks(writeA), []bool{false})
	})
	inWorld(t, "incomplete", func(w *world) {
		chat := permitted(w)
		w.agent(response{calls(sendA), begin(1, writeA), hang}, calls(writeA))
		chat.send("go").after(time.Second).deny("no").expectPhase(wire.AwaitingConfirm)
		w.expectRuns()
	})
	inWorld(t, "beside a call whose Allow is remembered", func(w *world) {
		w.agent(calls(writeA, otherText), calls(`write {"to":"a","text":"third"}`))
		chat := w.open().send("go")
		answer := chat.Allow(wire.ThisChat)
		answer.Verdicts[1].Allow = false
		chat.do(answer).expectPhase(wire.AwaitingConfirm)
		w.expectRuns(writeA)
	})
	inWorld(t, "that a crash closed while its Deny was on the way", func(w *world) {
		chat := permitted(w)
		w.agent(response{calls(writeA, sendA), hang}, calls(writeA))
		chat.send("go").after(time.Second)
		w.kill()
		w.open().do(wire.Request{Type: wire.Retry}).expectPhase(wire.AwaitingConfirm)
		w.expectRuns()
	})
}

func TestWhatADialogHasShownRunsOnlyOnItsAllow(t *testing.T) {
	ran := stream.Event{Kind: stream.CallRan, ID: "call_0", Name: "send", Arguments: `{"to":"a"}`}
	inWorld(t, "when the call that asked is gone", func(w *world) {
		chat := permitted(w)
		w.agent(response{calls(sendA, writeA), 2 * time.Second, ran})
		chat.send("go").after(time.Minute).expectPhase(wire.AwaitingConfirm)
		w.expectRuns()
		chat.allow(wire.Once)
		w.expectRuns(writeA)
	})
	inWorld(t, "and a Deny that finds the dialog closed by no answer stops the turn", func(w *world) {
		chat := permitted(w)
		w.agent(response{calls(sendA), 2 * time.Second, ran, time.Minute, begin(1, writeA), end(1, writeA)})
		deny := chat.send("go").after(time.Second).Deny("")
		deny.Turn = chat.State.Turn
		chat.after(time.Second).expect("streaming/continued").do(deny).expect("cancelled/stopped").after(time.Hour)
		w.expectRuns()
	})
	inWorld(t, "but a Deny that lost to an answer stops nothing", func(w *world) {
		chat := w.proposing(hangs)
		deny := chat.Deny("")
		deny.Turn = chat.State.Turn
		chat.allow(wire.Once).do(deny).expect("rejected gate.stale").expectPhase(wire.Executing)
		w.kill()
		w.equal("who answered", w.open().events[0].Answered, []wire.Answered{{Question: deny.Proposal, By: "allow"}})
	})
}

func TestOnlyTheSameSetOfCallsIsARepeat(t *testing.T) {
	play(t, func(w *world) {
		w.agent(calls(writeA, sendA), calls(writeA), calls(sendA, writeA))
		chat := w.open().send("go").deny("only write").expectPhase(wire.AwaitingConfirm).allow(wire.Once)
		w.equal("reason", chat.State.Reason, wire.Repeated)
		w.expectRuns(writeA)
	})
}

func TestAStopHitsOnlyItsTurn(t *testing.T) {
	inWorld(t, "not a later one", func(w *world) {
		chat := w.open().send("first")
		first := chat.State.Turn
		chat.do(stopOf(first)).expectAck("stop")
		w.agent(response{hang})
		chat.send("second").do(stopOf(first)).expectAck("stop")
		chat.do(stopOf(chat.State.Turn)).expect("cancelled/stopped")
	})
	inWorld(t, "even if it overtakes that turn's message", func(w *world) {
		w.open().do(stopOf("s1")).expectAck("stop").handle.Leave()
		w.open().do(wire.Request{Type: wire.Send, ID: "s1", Text: "go"}).expect("rejected gate.withdrawn")
		w.equal("requests", len(w.requests), 0)
	})
	inWorld(t, "and a message that waited for consent is not taken for sent", func(w *world) {
		w.host = "models.example"
		send := wire.Request{Type: wire.Send, ID: "s1", Text: "go"}
		w.open().do(send).do(stopOf("s1")).expect("cancelled/run_cancelled").do(send).expect("rejected gate.withdrawn")
	})
}

func TestANoReachesAChatThatThePersonHasLeft(t *testing.T) {
	play(t, func(w *world) {
		old := w.proposing(hangs, sendA).allow(wire.Once)
		no := stopOf(old.State.Turn)
		no.Conversation = "chat"
		w.openAs("bob", "his").do(no).expect("rejected gate.not_yours")
		old.after(0).expectPhase(wire.Executing)
		w.openAs("ann", "new").do(no).expectAck("stop")
		old.after(0).expectPhase(wire.Cancelled)
		w.expectRuns(hangs)

		w.agent(calls(sendA))
		yes := old.send("more").Allow(wire.Once)
		yes.Conversation = "chat"
		w.openAs("ann", "new").do(yes).expect("rejected gate.stale")
	})
}

func TestNoLimitHoldsUpADeny(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(writeA).deny(strings.Repeat("x", wire.MaxMessageBytes+1)).expectLines("none skipped")
		w.equal("reason", len(chat.Steps()[0].Reason), wire.MaxMessageBytes)
	})
}

func TestASpendThatHasRunAlwaysAsksAgain(t *testing.T) {
	play(t, func(w *world) {
		pay := func(amount string) string { return `pay {"to":"a","amount":` + amount + `}` }
		chat := w.proposing(pay("49.99")).allow(wire.ThisChat)
		w.equal("the same again", chat.asks(pay("49.990")), []bool{true})
		w.equal("twice in one proposal", chat.asks(pay("10"), pay("1e1")), []bool{false, true})
		w.equal("another amount", chat.asks(pay("10")), []bool{false})
		w.kill()
		w.equal("after a restart", w.open().asks(pay("10")), []bool{true})
		w.expectRuns(pay("49.99"), pay("10"))
	})
}

func TestARepeatedSendIsAcknowledged(t *testing.T) {
	play(t, func(w *world) {
		send := wire.Request{Type: wire.Send, ID: "s1", Text: "Hello"}
		w.open().do(send).do(send).expectAck("s1")
	})
}

func TestADenyAfterAnotherTabsAllowStopsWhatHasNotStarted(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(plods, sendA)
		late := chat.Deny("")
		late.Turn = chat.State.Turn
		chat.allow(wire.Once).do(late).expect("cancelled/run_cancelled").after(time.Second).expectLines("allowed done", "allowed skipped")
		w.expectRuns(plods)
	})
}
