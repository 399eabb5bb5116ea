package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/store"
)

var stop = wire.Request{Type: wire.Stop, ID: "stop"}

func TestAMessageIsShownThenAnswered(t *testing.T) {
	play(t, func(w *world) {
		chat := w.open()
		w.equal("suggestions", len(chat.Suggestions), 1)
		_, err := w.config.Store.Conversation("chat")
		w.equal("an empty chat's row", err, store.ErrNotFound)

		chat.do(wire.Request{Type: wire.Send, ID: "s1", Text: "Hello"}).expect("streaming/sent", "idle/replied")
		w.equal("first event", chat.events[0], wire.Event{
			Type: wire.EntriesChanged, Seq: 1, By: "s1", Entries: []wire.Entry{{Kind: wire.UserEntry, Text: "Hello", Request: "s1"}},
		})
		w.equal("by", []string{chat.events[1].By, chat.events[2].By}, []string{"s1", ""})
		w.equal("reply", chat.Entries[1].Text, "Done.")
		w.equal("suggestions later", len(w.open().Suggestions), 0)
		chat.expectStored()
	})
}

func TestAResentMessageIsTakenOnce(t *testing.T) {
	play(t, func(w *world) {
		send := wire.Request{Type: wire.Send, ID: "s1", Text: "Hello"}
		w.open().do(send).do(send).expect()
		w.kill()
		w.equal("entries", len(w.open().do(send).expect().Entries), 2)
	})
}

func TestTextIsBatchedAndStoredBeforeItIsShown(t *testing.T) {
	play(t, func(w *world) {
		var tokens response
		for i := range 200 {
			tokens = append(tokens, fmt.Sprintf("*w%d*.\n\n", i), 5*time.Millisecond)
		}
		w.agent(append(tokens, hang))
		chat := w.open().send("go")
		w.equal("text at once", chat.Entries[1].Text, "*w0*.\n\n")
		if n := len(chat.after(500 * time.Millisecond).events); n != 11 {
			w.Fatalf("%d events in 500 ms, want one each 45 ms", n)
		}
		chat.expectStored()
		w.kill()
		after := w.open().expectPhase(wire.Failed)
		w.equal("text after a crash", after.Entries[1].Text, chat.Entries[1].Text)
		after.do(wire.Request{Type: wire.Retry})
		w.equal("the model's copy", w.requests[1].History[1].Text, chat.Entries[1].Text)
	})
}

func TestNothingTicksWhileWaiting(t *testing.T) {
	play(t, func(w *world) {
		commits := 0
		w.onCommit = func(*store.Change) { commits++ }
		chat := w.proposing(writeA)
		before := commits
		w.equal("events", len(chat.after(239*time.Second).events), 0)
		w.equal("commits", commits, before)
		chat.handle.Leave()
		w.equal("conversations in memory", w.held().runners, 0)
	})
}

func TestWhenTheDialogOpens(t *testing.T) {
	inWorld(t, "a second after a gated name, and again with each change", func(w *world) {
		w.agent(response{begin(0, searchA), 3 * time.Second, begin(1, writeA), 2 * time.Second, end(0, searchA), time.Second, end(1, writeA)})
		chat := w.open().send("go").expect("streaming/sent", "planning/planned")
		chat.after(3999 * time.Millisecond).expect()
		early := chat.after(time.Millisecond).expect("awaiting_confirm/proposed").State.Proposal
		w.equal("early", []any{early.Complete, early.Digest, early.Calls[1].Arriving, early.Calls[1].Tool}, []any{false, "", true, "write"})
		chat.allow(wire.Once).expect("rejected gate.changed")
		chat.after(time.Second).expect("awaiting_confirm/proposed")
		late := chat.after(time.Second).State.Proposal
		w.equal("late", []any{late.Complete, late.ID, late.Calls[1].ID, late.Calls[0].NoAnswer}, []any{true, early.ID, early.Calls[1].ID, true})
		chat.expectLines()
		w.expectRuns()
	})
	inWorld(t, "not for a call that a permission turns out to cover", func(w *world) {
		chat := w.proposing(writeA).allow(wire.ThisChat)
		w.agent(response{begin(0, writeA), 2 * time.Second, end(0, writeA)})
		chat.send("again").after(2*time.Second).expect("executing/ungated", "streaming/continued", "idle/finished")
		w.agent(response{begin(0, writeB), time.Minute, end(0, writeB), hang})
		chat.send("another").after(time.Minute).expect().after(time.Second).expect("awaiting_confirm/proposed")
	})
	inWorld(t, "never for ungated calls", func(w *world) {
		w.proposing(searchA).expect("streaming/sent", "planning/planned", "executing/ungated", "streaming/continued", "idle/finished")
		w.expectRuns(searchA)
	})
}

func TestEveryOtherToolAsks(t *testing.T) {
	for _, name := range []string{"read", "write", "send", "delete", "pay", "shell", "never_heard_of"} {
		inWorld(t, name, func(w *world) {
			w.proposing(name + ` {"to":"a","amount":1}`).after(time.Minute).expectPhase(wire.AwaitingConfirm)
			w.expectRuns()
		})
	}
}

func TestAMalformedCallCanOnlyBeDenied(t *testing.T) {
	cut := end(0, `search {"to":"a"}`)
	cut.Cut = true
	for name, r := range map[string]response{
		"bad JSON":     calls(`search {"to":`),
		"wrong schema": calls(`search {"to":1}`),
		"repeated key": calls(`search {"to":"a","to":"b"}`),
		"too deep":     calls(`search {"to":"a","x":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}`),
		"cut":          {begin(0, searchA), cut},
		"failed in it": {begin(0, searchA), cut, errors.New("connection reset")},
		"never ended":  begin(0, searchA),
	} {
		inWorld(t, name, func(w *world) {
			w.agent(r)
			chat := w.open().send("go").after(time.Hour).expectPhase(wire.AwaitingConfirm)
			w.equal("complete, with a problem", chat.State.Proposal.Complete && chat.call(0).Problem != nil, true)
			chat.allow(wire.Once).expect("rejected gate.not_allowable")
			chat.edit(`{"to":"a"}`).expect("rejected gate.fixed")
			chat.deny("").expect("cancelled/denied").expectLines("none skipped").send("next")
			w.equal("outcome", w.told()[0].Outcome, source.Dropped)
			w.expectRuns()
		})
	}
}

func TestALiveResponseThatFailsInsideACallFailsTheTurn(t *testing.T) {
	play(t, func(w *world) {
		w.host = "models.example"
		w.agent(response{calls(searchA), begin(1, sendA), 2 * time.Second, words.Plain("The connection was cut.")})
		chat := w.open().send("go").consent(true).after(2*time.Second).expect("awaiting_confirm/proposed", "failed/error")
		w.equal("detail", chat.expectLines("none skipped", "none skipped").State.Detail.Text, "The connection was cut.")
		w.expectRuns()
	})
}

func TestAFailedResponse(t *testing.T) {
	for name, c := range map[string]struct {
		last any
		want string
	}{
		"phrase": {words.Plain("The key was refused."), "The key was refused."},
		"error":  {errors.New("odd\nthing"), "The agent failed: odd thing"},
		"panic":  {func() { panic("boom") }, "The agent failed: it crashed; the server's log has the details"},
	} {
		inWorld(t, name, func(w *world) {
			w.agent(response{"So.", calls(writeA), c.last})
			chat := w.open().send("go").expectPhase(wire.Failed).expectLines("none skipped")
			w.equal("detail", chat.State.Detail.Text, c.want)
			chat.after(time.Hour).expect()
			chat.do(wire.Request{Type: wire.Retry}).expect("streaming/sent", "idle/replied")
			chat.do(wire.Request{Type: wire.Retry}).expect("rejected gate.no_retry")
			w.expectRuns()
		})
	}
}

func TestStopAndANewMessageEndWhatIsUnderWay(t *testing.T) {
	for _, c := range []struct {
		name, stopped, replaced string
		response                response
		lines                   []string
	}{
		{"streaming", "stopped", "stopped", response{"Hm", hang}, nil},
		{"planning", "run_cancelled", "run_cancelled", response{begin(0, writeA), hang}, []string{"none skipped"}},
		{"awaiting", "run_cancelled", "retired", calls(writeA), []string{"none skipped"}},
		{"executing", "run_cancelled", "run_cancelled", calls(`search {"to":"a","do":"hang"}`, searchA), []string{"ungated cancelled", "ungated skipped"}},
	} {
		inWorld(t, "stop while "+c.name, func(w *world) {
			w.agent(c.response)
			chat := w.open().send("go").do(stop).expect("cancelled/" + c.stopped).expectLines(c.lines...)
			chat.after(time.Hour).expect().do(stop).expect("rejected gate.no_stop")
		})
		inWorld(t, "send while "+c.name, func(w *world) {
			w.agent(c.response)
			chat := w.open().send("go").send("no, this").expect("cancelled/"+c.replaced, "streaming/sent", "idle/replied").expectLines(c.lines...)
			w.equal("results", len(w.told()), len(c.lines))
			chat.expectStored()
		})
	}
}

func TestARetiredProposalTakesNoAnswer(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(writeA)
		late := chat.Allow(wire.Once)
		w.agent(calls(writeA))
		chat.send("again").do(late).expect("rejected gate.stale")
		w.equal("notice", chat.Entries[2].Notice.Text, "Proposal retired because you sent a new message.")
		w.expectRuns()
	})
}

func TestAStoppedResponseKeepsItsState(t *testing.T) {
	play(t, func(w *world) {
		state := json.RawMessage(`{"open":1}`)
		w.agent(response{source.Reply{State: state}, "Hm", hang})
		w.open().send("go").do(stop).send("next")
		w.equal("message", []any{w.requests[1].History[1].Text, w.requests[1].History[1].State}, []any{"Hm", state})
	})
}

func TestTheStepCap(t *testing.T) {
	play(t, func(w *world) {
		w.config.MaxSteps = 3
		w.improv = func(source.Request) response { return calls(searchA) }
		chat := w.open().send("go").expectPhase(wire.Failed)
		w.equal("detail", chat.State.Detail.Text, "The agent stopped after 3 steps. Retry lets it go on.")
		w.equal("steps", len(w.requests), 3)
		chat.do(wire.Request{Type: wire.Retry})
		w.equal("steps after Retry", len(w.requests), 6)
	})
}

func TestLimits(t *testing.T) {
	big := `write {"to":"` + strings.Repeat("x", wire.MaxProposalBytes/2) + `"}`
	for key, r := range map[string]response{
		"gate.max_calls":    calls(slices.Repeat([]string{searchA}, wire.MaxCalls+1)...),
		"gate.max_proposal": calls(big, big),
		"gate.max_reply":    {"Hi", stream.Event{Kind: stream.Text, Text: strings.Repeat("x", gate.MaxReplyBytes)}},
	} {
		inWorld(t, key, func(w *world) {
			w.agent(append(r, hang))
			w.equal("detail", w.open().send("go").expectPhase(wire.Failed).State.Detail.Key, key)
			w.expectRuns()
		})
	}
	inWorld(t, "requests", func(w *world) {
		w.open().send(strings.Repeat("x", wire.MaxMessageBytes+1)).expect("rejected gate.max_message").
			send(" \n").expect("rejected gate.empty").
			do(wire.Request{Type: "fly"}).expect("rejected gate.bad_request").
			send(strings.Repeat("x", wire.MaxMessageBytes)).expect("streaming/sent", "idle/replied")
	})
}

func TestThePayloadIsNeverShortened(t *testing.T) {
	play(t, func(w *world) {
		arguments := `{"to":"a","text":"` + strings.Repeat("é<\u202e", 6000) + `"}`
		chat := w.proposing(slices.Repeat([]string{"write " + arguments}, wire.MaxCalls)...)
		if size := len(wire.Marshal(chat.State)); size > 300<<10 {
			w.Fatalf("the proposal's frame has %d bytes", size)
		}
		whole := func(chat *tab, call wire.Call) {
			var raw strings.Builder
			for _, piece := range chat.Payload(call) {
				if piece.Kind == wire.Raw {
					raw.WriteString(piece.Text)
				}
			}
			w.equal("the payload is whole", raw.String() == arguments, true)
		}
		whole(chat, chat.call(63))
		chat.deny("")
		w.kill()
		chat = w.open()
		whole(chat, chat.Steps()[0].Call)
		other := w.openAs("ann", "other")
		other.do(wire.Request{Type: wire.WantPayload, Call: chat.Steps()[0].Call.ID}).expect("rejected gate.not_found")
	})
}

func TestEarlierEntriesComeInPages(t *testing.T) {
	play(t, func(w *world) {
		chat := w.open()
		for i := range 60 {
			chat.send(fmt.Sprint(i))
		}
		fresh := w.open()
		all := fresh.Entries
		w.equal("page", len(all), wire.PageEntries)
		for all[0].N > 0 {
			all = append(fresh.do(wire.Request{Type: wire.WantEarlier, Before: all[0].N}).events[0].Entries, all...)
		}
		w.equal("transcript", all, chat.Entries)
		w.equal("history", len(w.requests[59].History), 119)
	})
}

func TestOnlyTheOwnerJoins(t *testing.T) {
	play(t, func(w *world) {
		refused := func(user, conversation, key string) {
			w.Helper()
			tab, err := w.join(user, conversation)
			w.equal("refused, and shown nothing", []any{err != nil, len(tab.events)}, []any{true, 0})
			w.equal("refusal", gate.PhraseOf(err).Key, key)
		}
		chat := w.open()
		refused("bob", "chat", "gate.not_yours")
		w.agent(calls(writeA))
		chat.send("go")
		w.openAs("bob", "his").do(chat.Allow(wire.Once)).expect("rejected gate.stale")
		w.kill()
		refused("bob", "chat", "gate.not_yours")
		for _, id := range []string{"", "a/b", "a b", "a\n", strings.Repeat("a", 129)} {
			refused("ann", id, "gate.bad_conversation")
		}
		w.expectRuns()
	})
}

func TestDelete(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(writeA).allow(wire.ThisChat)
		w.agent(calls(`write {"to":"b","do":"plod"}`))
		chat.send("more").allow(wire.Always)
		second := w.open()
		chat.do(wire.Request{Type: wire.Delete, ID: "d"}).after(2 * time.Second)
		second.after(0)
		w.equal("the other tab", []any{second.State.Phase, len(second.Entries), len(second.Suggestions), len(second.Permissions)},
			[]any{wire.Idle, 0, 1, 1})
		w.equal("log", w.log(), []string{"granted", "deleted"})
		chat.send("afresh").expectStored()
		w.equal("history", len(w.requests[len(w.requests)-1].History), 1)
	})
}
