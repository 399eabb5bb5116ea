package runner

import (
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// remote is a call that the backend will run once it is approved.
func remote(spec string) response {
	ended := end(0, spec)
	ended.Approval = `{"approvalId":"1"}`
	return response{begin(0, spec), ended}
}

var remoteRan = stream.Event{Kind: stream.CallRan, Call: -1, ID: "call_0", Result: "saved"}

func TestARemoteCall(t *testing.T) {
	waiting := func(name string, test func(w *world, chat *tab)) {
		inWorld(t, name, func(w *world) {
			w.agent(remote(searchA)) // the name of an ungated tool of the gate's own
			chat := w.open().send("go")
			w.equal("call", []any{chat.call(0).Effect, chat.call(0).Fixed}, []any{wire.Undeclared, true})
			test(w, chat)
			w.expectRuns()
		})
	}
	waiting("is approved in exactly one request", func(w *world, chat *tab) {
		w.agent(response{time.Second, remoteRan, "Saved."})
		chat.allow(wire.Once).expect("executing/allowed").expectLines("allowed running")
		w.equal("outcome", w.told()[0].Outcome, source.Approved)
		chat.after(time.Second).expect("streaming/continued", "idle/finished").expectLines("allowed done").send("next")
		w.equal("later", []any{w.told()[0].Outcome, w.told()[0].Result}, []any{source.Ran, "saved"})
	})
	waiting("is not approved again after a crash", func(w *world, chat *tab) {
		w.agent(response{hang})
		chat.allow(wire.Once)
		w.kill()
		w.open().expectLines("allowed unknown").do(wire.Request{Type: wire.Retry})
		w.equal("outcome", w.told()[0].Outcome, source.Dropped)
	})
	waiting("has an unknown outcome if the backend reports none", func(_ *world, chat *tab) {
		chat.allow(wire.Once).expectLines("allowed unknown")
	})
	waiting("may be announced again before it runs", func(w *world, chat *tab) {
		w.agent(response{calls(searchA), stream.Event{Kind: stream.CallRan, ID: "call_0", Name: "search", Arguments: `{"to": "a"}`}})
		chat.allow(wire.Once).expectPhase(wire.Idle).expectLines("allowed done")
	})
	waiting("does not lend its approval to another with its id", func(w *world, chat *tab) {
		w.agent(response{stream.Event{Kind: stream.CallRan, ID: "call_0", Name: "search", Arguments: `{"to":"b"}`}})
		chat.allow(wire.Once).expectLines("allowed unknown", "unasked done")
	})
	waiting("cannot be edited, and a bare Deny sends nothing", func(w *world, chat *tab) {
		chat.edit(`{}`).expect("rejected gate.fixed").deny("")
		w.equal("requests", len(w.requests), 1)
	})
	waiting("that ran though denied is shown as unasked", func(w *world, chat *tab) {
		w.agent(response{remoteRan})
		chat.deny("no").expectLines("none skipped", "unasked done")
		w.equal("payload", chat.Steps()[1].Call.Payload[0].Text, "a")
	})
	inWorld(t, "in a recording, runs nowhere", func(w *world) {
		w.agent(response{remote(writeA), source.Reply{Last: true}})
		w.contains("result", w.open().send("go").allow(wire.Once).Steps()[0].Result, "nothing ran")
		w.expectRuns()
	})
}

func TestACallThatTheBackendRanIsNeverShownAsApproved(t *testing.T) {
	ran := stream.Event{Kind: stream.CallRan, ID: "call_0", Name: "write", Arguments: `{"to":"a"}`, Result: "ok"}
	inWorld(t, "between two texts", func(w *world) {
		w.agent(response{"Before.", ran, "After."})
		chat := w.open().send("go").expect("streaming/sent", "idle/finished").expectLines("unasked done")
		w.equal("order", []string{chat.Entries[1].Text, chat.Entries[3].Text}, []string{"Before.", "After."})
		chat.send("next").expectStored()
		w.equal("history", []any{w.requests[1].History[1].Text, w.told()[0].Outcome}, []any{"Before.After.", source.Unasked})
	})
	inWorld(t, "while its dialog is open", func(w *world) {
		w.agent(response{calls(writeA), 2 * time.Second, ran, "After."})
		w.open().send("go").after(2*time.Second).expect("awaiting_confirm/proposed", "streaming/continued", "idle/finished").expectLines("unasked done")
		w.expectRuns()
	})
	inWorld(t, "beside a call that still asks", func(w *world) {
		w.agent(response{calls(writeA, sendA), 2 * time.Second, ran})
		chat := w.open().send("go").after(2 * time.Second)
		w.equal("listed", len(chat.State.Proposal.Calls), 2)
		chat.allow(wire.Once).expectLines("unasked done", "allowed done")
		w.expectRuns(sendA)
	})
}

func TestACallThatTheBackendWithdrawsNeverRunsHere(t *testing.T) {
	withdrawn := stream.Event{Kind: stream.CallRan, ID: "call_0", Name: "search", Arguments: `{"to":"a"}`, Withdrawn: true}
	inWorld(t, "and leaves no line", func(w *world) {
		w.agent(response{begin(0, searchA), withdrawn, "Later."})
		w.equal("lines", len(w.open().send("go").expectPhase(wire.Idle).Steps()), 0)
		w.expectRuns()
	})
	inWorld(t, "and stays in a dialog that has shown it", func(w *world) {
		w.agent(response{calls(searchA, sendA), 2 * time.Second, withdrawn})
		chat := w.open().send("go").after(2 * time.Second)
		w.equal("listed", len(chat.State.Proposal.Calls), 2)
		chat.allow(wire.Once).expectLines("none skipped", "allowed done")
		w.expectRuns(sendA)
	})
}
