package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func thinks(text string) stream.Event { return stream.Event{Kind: stream.Reasoning, Text: text} }

func (t *tab) texts() (all []string) {
	for _, entry := range t.Entries[1:] {
		all = append(all, string(entry.Kind)+": "+entry.Text)
	}
	return all
}

func TestReasoningHasAnEntryOfItsOwnAndIsNotSpoken(t *testing.T) {
	for name, c := range map[string]struct {
		response response
		history  string
	}{
		"from its own field": {response{thinks("Maybe "), thinks("five."), "It is four.", thinks("\n")}, "It is four."},
		"from tags":          {response{"<thi", "nk>\nMaybe five.</th", "ink>\n\nIt is four."}, "<think>\nMaybe five.</think>\n\nIt is four."},
	} {
		inWorld(t, name, func(w *world) {
			w.agent(c.response)
			chat := w.open().send("go")
			w.equal("entries", chat.texts(), []string{"reasoning: Maybe five.", "reply: It is four."})
			var spoken []string
			for _, event := range chat.events {
				if event.Text != nil {
					spoken = append(spoken, event.Text.Sentences...)
				}
			}
			w.equal("spoken", spoken, []string{"It is four."})
			chat.send("next").expectStored()
			w.equal("the model's copy", w.requests[1].History[1].Text, c.history)
		})
	}
	inWorld(t, "after a crash", func(w *world) {
		w.agent(response{thinks("Maybe five."), hang})
		w.open().send("go").after(time.Second).expectStored()
		w.kill()
		w.equal("entries", w.open().send("next").texts()[0], "reasoning: Maybe five.")
		w.equal("history", len(w.requests[1].History), 2)
	})
}

func TestAReplyThatFallsShortSaysSoAndOffersRetry(t *testing.T) {
	const empty = "The agent's reply was empty."
	cut := source.Reply{Shortfall: words.Plain("The reply was cut.")}
	for name, c := range map[string]struct {
		response response
		notice   string
	}{
		"nothing":        {response{}, empty},
		"white space":    {response{" ", strings.Repeat("\n", 300)}, empty},
		"only reasoning": {response{"<think>Hm"}, empty},
		"cut":            {response{"Half", cut}, cut.Shortfall.Text},
	} {
		inWorld(t, name, func(w *world) {
			w.agent(c.response)
			chat := w.open().send("go").expect("streaming/sent", "idle/replied")
			w.equal("said and shown", []any{chat.State.Detail.Text, chat.notices()}, []any{c.notice, []string{c.notice}})
			w.kill()
			w.open().do(wire.Request{Type: wire.Retry}).expect("streaming/sent", "idle/replied").
				do(wire.Request{Type: wire.Retry}).expect("rejected gate.no_retry")
		})
	}
	inWorld(t, "but not for an empty one after tools have run", func(w *world) {
		w.agent(calls(searchA), response{})
		chat := w.open().send("go").expectPhase(wire.Idle)
		w.equal("notices", []any{chat.State.Detail == nil, len(chat.notices())}, []any{true, 0})
	})
	inWorld(t, "before the dialog, if it has a call", func(w *world) {
		w.agent(response{calls(writeA), cut})
		chat := w.open().send("go").expectPhase(wire.AwaitingConfirm)
		w.equal("the notice", []any{chat.Entries[1].Notice.Text, chat.Entries[1].Announce}, []any{cut.Shortfall.Text, true})
	})
}

func TestASourceCanLeaveANotice(t *testing.T) {
	play(t, func(w *world) {
		w.improv = func(request source.Request) response {
			return response{"One.", func() { request.Notify(words.Plain("Shortened.")) }, "Two."}
		}
		chat := w.open().send("go")
		w.equal("entries", []any{chat.texts(), chat.Entries[2].Announce}, []any{[]string{"reply: One.", "notice: ", "reply: Two."}, true})
	})
}
