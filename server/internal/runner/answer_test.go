package runner

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/tool"
)

func TestAllowRunsTheCallsInOrder(t *testing.T) {
	play(t, func(w *world) {
		plods := `send {"to":"a","do":"plod"}`
		chat := w.proposing(searchA, plods).allow(wire.Once)
		w.equal("the acknowledgement", []any{chat.events[0].Type, chat.events[1].By, chat.events[1].State.Reason},
			[]any{wire.EntriesChanged, "allow", wire.Allowed})
		var statuses []string
		events := chat.events
		for _, e := range append(events, chat.after(time.Second).events...) {
			for _, entry := range e.Entries {
				statuses = append(statuses, fmt.Sprint(entry.Step.Call.Tool, " ", entry.Step.Status))
			}
		}
		w.equal("statuses", statuses, []string{"search waiting", "send waiting", "search running", "search done", "send running", "send done"})
		chat.expect("streaming/continued", "idle/finished").expectLines("ungated done", "allowed done")
		w.equal("result", []any{chat.Steps()[1].Result, chat.Steps()[1].Millis, w.told()[1].Result}, []any{"did send", int64(1000), "did send"})
		w.equal("the gate's ids differ", w.told()[0].ID != w.told()[1].ID, true)
		w.equal("log", w.log(), []string{"proposed", "proposed", "allowed", "started", "ended", "started", "ended"})
		w.expectRuns(searchA, plods)
	})
}

func TestALastResponseEndsTheTurn(t *testing.T) {
	play(t, func(w *world) {
		w.agent(response{calls(`unheard_of {}`), source.Reply{Last: true}})
		chat := w.open().send("go").allow(wire.Once).expect("executing/allowed", "idle/finished")
		w.contains("result", chat.Steps()[0].Result, "nothing ran")
	})
}

func TestABadAnswerRunsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(r *wire.Request, search string)
		key   string
	}{
		"other proposal": {func(r *wire.Request, _ string) { r.Proposal += "x" }, "stale"},
		"no digest":      {func(r *wire.Request, _ string) { r.Digest = "" }, "changed"},
		"other digest":   {func(r *wire.Request, _ string) { r.Digest = digest.Parts("x") }, "changed"},
		"no verdicts":    {func(r *wire.Request, _ string) { r.Verdicts = nil }, "verdicts"},
		"one missing":    {func(r *wire.Request, _ string) { r.Verdicts = r.Verdicts[:1] }, "verdicts"},
		"one twice": {func(r *wire.Request, _ string) {
			r.Verdicts = append(r.Verdicts, wire.Verdict{Call: r.Verdicts[0].Call})
		}, "verdicts"},
		"unknown call":  {func(r *wire.Request, _ string) { r.Verdicts[0].Call = "call_0" }, "verdicts"},
		"unasked call":  {func(r *wire.Request, search string) { r.Verdicts[0].Call = search }, "verdicts"},
		"unknown scope": {func(r *wire.Request, _ string) { r.Verdicts[0].Remember = "forever" }, "not_remembered"},
	} {
		inWorld(t, name, func(w *world) {
			chat := w.proposing(searchA, writeA, sendA)
			answer := chat.Allow(wire.Once)
			c.spoil(&answer, chat.call(0).ID)
			chat.do(answer).expect("rejected gate." + c.key).expectLines()
			w.expectRuns()
			chat.allow(wire.Once)
			w.expectRuns(searchA, writeA, sendA)
		})
	}
}

func TestOnlyTheFirstAnswerCounts(t *testing.T) {
	play(t, func(w *world) {
		first := w.proposing(writeA)
		second := w.open()
		allow, deny := second.Allow(wire.Once), second.Deny("")
		first.allow(wire.Once)
		second.after(0).do(allow).expect("rejected gate.stale").do(deny).expect("rejected gate.stale")
		w.equal("both tabs", second.Entries, first.Entries)
		w.expectRuns(writeA)
	})
}

func TestOfManyAnswersAtOnceOneCounts(t *testing.T) {
	play(t, func(w *world) {
		var tabs []*tab
		for _, id := range []string{"a", "b", "c", "d"} {
			w.agent(calls(`write {"to":"` + id + `"}`))
			tabs = append(tabs, w.openAs("ann", id).send("go"), w.openAs("ann", id), w.openAs("ann", id))
		}
		for _, tab := range tabs {
			go tab.Post(tab.Allow(wire.Always)) // each grant also reaches into the other chats
		}
		for _, tab := range tabs {
			w.equal("permissions", len(tab.after(0).expectLines("allowed_always done").Permissions), 4)
		}
		w.equal("runs", len(w.runs), 4)
	})
}

func TestDeny(t *testing.T) {
	inWorld(t, "bare, it skips everything and asks the model nothing", func(w *world) {
		chat := w.proposing(searchA, writeA).deny("").expect("cancelled/denied").expectLines("none skipped", "none skipped")
		w.equal("requests", len(w.requests), 1)
		chat.send("next")
		w.equal("outcome", w.told()[1].Outcome, source.Denied)
		w.expectRuns()
	})
	inWorld(t, "it beats any Allow in the same answer", func(w *world) {
		chat := w.proposing(writeA)
		answer := chat.Allow(wire.Always)
		answer.DenyAll = true
		w.equal("permissions", len(chat.do(answer).expect("cancelled/denied").Permissions), 0)
		w.expectRuns()
	})
	inWorld(t, "verdicts that allow nothing run nothing", func(w *world) {
		chat := w.proposing(searchA, writeA)
		answer := chat.Allow(wire.Once)
		answer.Digest, answer.Verdicts[0].Allow = "", false
		chat.do(answer).expect("cancelled/denied")
		w.expectRuns()
	})
	inWorld(t, "of an incomplete proposal, it stops the stream", func(w *world) {
		w.agent(response{begin(0, writeA), time.Minute, func() { w.Error("the stream went on") }})
		w.open().send("go").after(time.Second).deny("").expect("cancelled/denied").expectLines("none skipped").after(time.Hour).expect()
	})
	inWorld(t, "with a reason, the agent goes on", func(w *world) {
		chat := w.proposing(writeA).deny("use b").expect("cancelled/denied", "streaming/continued", "idle/replied")
		w.equal("reason", []string{chat.Steps()[0].Reason, w.told()[0].Reason}, []string{"use b", "use b"})
		w.contains("result", w.told()[0].Result, "use b")
	})
	inWorld(t, "of one call, the others run", func(w *world) {
		chat := w.proposing(writeA, sendA)
		answer := chat.Allow(wire.Once)
		answer.Verdicts[0].Allow = false
		chat.do(answer).expectLines("none skipped", "allowed done")
		w.expectRuns(sendA)
	})
	inWorld(t, "the same call again ends the turn, but not the next", func(w *world) {
		chat := w.proposing(`write {"to":"a","n":1}`)
		again := calls(searchA, `write { "n": 1, "to": "\u0061" }`)
		w.agent(again, again)
		chat.deny("no").expect("cancelled/denied", "streaming/continued", "planning/planned", "cancelled/repeated")
		chat.send("go on").expectPhase(wire.AwaitingConfirm)
		w.expectRuns()
	})
}

func TestEdit(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(writeA)
		original := chat.Allow(wire.Once)
		chat.edit(`{"to":7}`).expect("rejected tools.schema").edit(`{`).expect("rejected tools.unfinished")
		chat.edit(`{"to":"c"}`).edit(`{"to":"a"}`).do(original).expect("rejected gate.changed")
		chat.edit(`{"to":"b"}`).expect("awaiting_confirm/edited")
		w.equal("shown again", []string{chat.call(0).Sentence.Text, chat.call(0).Payload[0].Text}, []string{"write b", "b"})
		w.expectRuns()

		w.kill()
		chat = w.open().allow(wire.ThisChat)
		w.expectRuns(writeB)
		w.equal("told", []any{w.told()[0].Arguments, chat.Steps()[0].Edited}, []any{`{"to":"b"}`, true})
		w.contains("result", w.told()[0].Result, "edited")
		w.agent(calls(writeA))
		chat.send("the first one").expectPhase(wire.AwaitingConfirm)
	})
}

func TestAFailedCallSkipsTheRest(t *testing.T) {
	for do, why := range map[string]string{"fail": "no such luck", "panic": "it crashed; the server's log has the details"} {
		inWorld(t, do, func(w *world) {
			fails := `write {"to":"b","do":"` + do + `"}`
			chat := w.proposing(writeA, fails, sendA).allow(wire.Once).expect("executing/allowed", "failed/error")
			chat.expectLines("allowed done", "allowed failed", "allowed skipped")
			w.equal("detail", chat.State.Detail.Text, "Step 2 failed (write b): "+why)
			chat.do(wire.Request{Type: wire.Retry}).expect("streaming/sent", "idle/finished")
			told := w.told()
			w.equal("outcomes", []source.Outcome{told[0].Outcome, told[1].Outcome, told[2].Outcome}, []source.Outcome{source.Ran, source.Failed, source.Dropped})
			w.expectRuns(writeA, fails)
		})
	}
}

func TestACancelledCallThatFinishesSaysSo(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(`write {"to":"a","do":"plod"}`, sendA).allow(wire.Once).do(stop)
		chat.expectLines("allowed unknown", "allowed skipped").after(time.Second).expect().expectLines("allowed done", "allowed skipped")
		w.equal("log", w.log()[4:], []string{"started", "stopping", "skipped", "ended"})
		chat.send("next")
		w.equal("outcome", w.told()[0].Outcome, source.Ran)
	})
}

func TestAnswersAndStartsReachTheDiskFirst(t *testing.T) {
	play(t, func(w *world) {
		var durable []bool
		w.onCommit = func(change *store.Change) { durable = append(durable, change.Durable) }
		w.onRun = func(context.Context, tool.Invocation) {
			if log := w.log(); log[len(log)-1] != "started" || len(durable) != 2 || !durable[0] || !durable[1] {
				w.Errorf("the tool ran after %v, with syncs %v", log, durable)
			}
		}
		chat := w.proposing(writeA)
		durable = nil
		chat.allow(wire.Once)
		w.expectRuns(writeA)
	})
}

func TestUndo(t *testing.T) {
	play(t, func(w *world) {
		stuck := `write {"to":"stuck"}`
		w.proposing(writeA, stuck, sendA).allow(wire.Once)
		w.kill()
		chat := w.open()
		undo := func(i int) *tab {
			return chat.do(wire.Request{Type: wire.Undo, ID: "u", Call: chat.Steps()[i].Call.ID})
		}
		w.equal("offers", []bool{chat.Steps()[0].Undoable, chat.Steps()[2].Undoable}, []bool{true, false})
		w.equal("answer", []any{undo(0).events[0].By, chat.Steps()[0].Undone}, []any{"u", true})
		undo(0).expect("rejected gate.no_undo")
		undo(2).expect("rejected gate.no_undo")
		for range 2 {
			w.equal("refusal", undo(1).events[0].Problem.Text, "Undo failed: the file has changed")
		}
		chat.do(wire.Request{Type: wire.Undo, Call: "nothing"}).expect("rejected gate.no_undo").send("next")
		w.contains("result", w.told()[0].Result, "undone")
		w.expectRuns(writeA, stuck, sendA, `undo {"to":"a"}`)
	})
}

func TestExpiryRunsNothing(t *testing.T) {
	for _, c := range []struct {
		wait, warnAt     time.Duration
		warning, outcome string
	}{
		{0, 4 * time.Minute, "1 minute left to answer.", "Stopped waiting after 9 minutes."},
		{time.Minute, 30 * time.Second, "30 seconds left to answer.", "Stopped waiting after 90 seconds."},
		{90 * time.Second, 45 * time.Second, "45 seconds left to answer.", "Stopped waiting after 135 seconds."},
		{time.Second, time.Second / 2, "1 second left to answer.", "Stopped waiting after 2 seconds."},
		{2 * time.Hour, 119 * time.Minute, "1 minute left to answer.", "Stopped waiting after 239 minutes."},
	} {
		inWorld(t, c.outcome, func(w *world) {
			w.config.Expire = c.wait
			chat := w.proposing(searchA, writeA)
			answer := chat.Allow(wire.Once)
			chat.after(c.warnAt - 1).expect().after(1).expect("awaiting_confirm/expiring")
			w.equal("warning", chat.State.Proposal.Warning.Text, c.warning)
			chat.do(wire.Request{Type: wire.Extend, Proposal: answer.Proposal}).expect("awaiting_confirm/extended")
			w.equal("still warned", chat.State.Proposal.Warning != nil, false)
			chat.after(w.pool.rules.Load().Expire - 1).expect("awaiting_confirm/expiring").after(1).expect("cancelled/expired")
			w.equal("sentences", []string{chat.State.Detail.Text, chat.Entries[3].Notice.Text}, []string{c.outcome, c.outcome})
			chat.do(answer).expect("rejected gate.stale").expectLines("none skipped", "none skipped")
			w.expectRuns()
		})
	}
	inWorld(t, "with no tab open, across a restart", func(w *world) {
		w.proposing(writeA).after(time.Minute)
		w.kill()
		w.config.Expire = time.Hour
		w.start()
		time.Sleep(4*time.Minute + time.Second)
		w.expectRuns()
		w.equal("log", w.log(), []string{"proposed", "skipped"})
		w.equal("detail", w.open().State.Detail.Text, "Stopped waiting after 5 minutes.")
	})
	inWorld(t, "while the server is down", func(w *world) {
		answer := w.proposing(writeA).Allow(wire.Once)
		w.kill()
		time.Sleep(time.Hour)
		w.open().expect("cancelled/expired").do(answer).expect("rejected gate.stale")
	})
	inWorld(t, "when the alarm is late", func(w *world) {
		chat := w.proposing(writeA)
		w.pool.setAlarm("chat", time.Time{})
		chat.after(time.Hour).allow(wire.Once).expect("cancelled/expired", "rejected gate.stale")
		w.expectRuns()
	})
}
