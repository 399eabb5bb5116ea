package runner

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

const (
	malformed = `write {"to":1}`
	failsOnA  = `write {"to":"a","do":"fail"}`
)

func (t *tab) notices() (all []string) {
	for _, entry := range t.Entries {
		if entry.Notice != nil {
			all = append(all, entry.Notice.Text)
		}
	}
	return all
}

func TestAFaultGoesBackToTheAgent(t *testing.T) {
	continuing := func(name string, test func(w *world)) {
		inWorld(t, name, func(w *world) {
			w.config.ContinueOnToolError = true
			test(w)
		})
	}
	for name, c := range map[string]struct {
		response response
		told     string
	}{
		"a wrong type":           {calls(malformed), "to must be"},
		"broken JSON":            {calls(`write {"to":`), "JSON"},
		"a misspelt tool":        {calls(`wirte {"to":"a"}`), "There is no tool named wirte."},
		"a slow, misspelt tool":  {response{begin(0, "wirte"), time.Minute, end(0, `wirte {}`)}, "no tool named wirte"},
		"a slow end to the call": {response{calls(malformed), time.Minute}, "to must be"},
	} {
		continuing(name+", with no dialog", func(w *world) {
			w.agent(c.response, calls(writeA))
			chat := w.open().send("go").after(time.Minute).expectPhase(wire.AwaitingConfirm).expectLines("none skipped")
			w.contains("what the agent is told", w.told()[0].Result, c.told)
			w.contains("the notice", chat.notices()[0], c.told)
			w.equal("the mended call", []any{len(chat.State.Proposal.Calls), chat.call(0).Problem == nil}, []any{1, true})
			w.expectRuns()
			chat.allow(wire.Once).expectStored()
			w.expectRuns(writeA)
		})
	}
	continuing("from a dialog that opened while it arrived", func(w *world) {
		w.agent(response{begin(0, malformed), 2 * time.Second, end(0, malformed)}, response{"Sorry.", hang})
		chat := w.open().send("go").after(time.Second).expectPhase(wire.AwaitingConfirm)
		late := chat.Deny("")
		late.Turn = chat.State.Turn
		chat.after(time.Second).expectPhase(wire.Streaming).do(late).expect("cancelled/stopped")
	})
	continuing("while a sound call beside it asks, and says so", func(w *world) {
		chat := w.proposing(malformed, sendA).expectLines("none skipped")
		w.equal("the proposal", []any{len(chat.State.Proposal.Calls), chat.call(0).Note.Key}, []any{1, "mistake.beside"})
		w.kill()
		w.open().allow(wire.Once).expectPhase(wire.Idle)
		w.equal("outcomes", []source.Outcome{w.told()[0].Outcome, w.told()[1].Outcome}, []source.Outcome{source.Dropped, source.Ran})
		w.expectRuns(sendA)
	})
	continuing("three times a turn at most", func(w *world) {
		w.agent(calls(malformed), calls(`search {"to":"a","do":"fail"}`), calls(malformed), calls(malformed))
		chat := w.open().send("go").expectPhase(wire.AwaitingConfirm)
		w.equal("the fourth", []any{len(w.requests), chat.call(0).Problem != nil}, []any{4, true})
		w.improv = func(source.Request) response { return calls(`search {"to":"a","do":"fail"}`) }
		chat.send("again").expectPhase(wire.Failed)
		w.equal("requests", len(w.requests), 8)
	})
	continuing("after a tool's error, which skips the rest and ends the tool's permissions for the turn", func(w *world) {
		chat := w.proposing(writeA, writeB).allow(wire.ThisChat)
		w.agent(calls(failsOnA, searchA), calls(writeB))
		chat.send("again").expectPhase(wire.AwaitingConfirm).
			expectLines("allowed_chat done", "allowed_chat done", "permission failed", "ungated skipped")
		w.contains("what the agent is told", w.told()[2].Result, "no such luck")
		w.expectRuns(writeA, writeB, failsOnA)
		w.equal("in the next turn", chat.deny("").asks(writeB), []bool{false})
	})
	continuing("but never after an unknown outcome", func(w *world) {
		w.tool("send").Run = func(context.Context, tool.Invocation) (string, error) { return "", tool.ErrOutcomeUnknown }
		w.proposing(sendA).allow(wire.Once).expectPhase(wire.Failed).expectLines("allowed unknown")
		w.equal("requests", len(w.requests), 1)
	})
}

func TestByDefaultOnlyThePersonSendsAFaultBack(t *testing.T) {
	for _, spec := range []string{malformed, writeA} {
		inWorld(t, spec, func(w *world) {
			chat := w.proposing(spec, searchA).after(time.Minute).expectPhase(wire.AwaitingConfirm)
			deny := chat.Deny("")
			deny.SendFault = true
			chat.do(deny).expectLines("none skipped", "none skipped")
			w.equal("the agent went on", len(w.requests) == 2, spec == malformed)
			w.equal("a reason in the person's name", slices.ContainsFunc(chat.Steps(), func(s wire.Step) bool { return s.Reason != "" }), false)
			w.expectRuns()
		})
	}
}
