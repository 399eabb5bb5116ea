package runner

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

var longTable = "| a | b |\n|---|---|\n" + strings.Repeat("| one | two |\n", 2000)

// openInPages opens the chat as a widget that shows long replies in pages.
func (w *world) openInPages() *tab {
	t := &tab{Client: wiretest.New(w), w: w}
	var err error
	if t.handle, err = w.pool.Join("ann", "", "chat", t.Deliver, InPages(true)); err != nil {
		w.Fatal(err)
	}
	t.Post = func(request wire.Request) { t.handle.ReadReply(request, func() {}) }
	return t.after(0)
}

func (t *tab) expectAllRows() {
	t.w.Helper()
	reply, rows := t.Entries[1], 0
	t.w.equal("what comes unasked", len(reply.Text)+len(reply.Blocks), 0)
	for page := range reply.Pages {
		rows += strings.Count(string(wire.Marshal(t.do(wire.Request{Type: wire.WantPage, Entry: 1, Page: page}).events[0].Page)), "one")
	}
	t.w.equal("rows", rows, 2000)
}

func TestALongReplyIsWholeInPagesAndWithout(t *testing.T) {
	inWorld(t, "ended", func(w *world) {
		w.agent(response{longTable[:9000], time.Second, longTable[9000:]})
		whole := w.open().send("go").after(time.Minute)
		w.equal("the text without pages", whole.Entries[1].Text, longTable)
		w.equal("the blocks without pages", w.open().Entries[1].Blocks, whole.Entries[1].Blocks)
		w.openInPages().expectAllRows()
		stored, err := w.book.Entries("chat", 2)
		w.equal("stored blocks", []any{len(stored[1].Blocks), err}, []any{0, nil})
	})
	inWorld(t, "arriving, and after a crash", func(w *world) {
		w.agent(response{longTable, hang})
		w.open().send("go").after(time.Second)
		w.openInPages().expectAllRows()
		w.kill()
		w.start()
		w.openInPages().expectAllRows()
	})
}

func TestWhatIsNoPageOfAReplyIsNotFound(t *testing.T) {
	play(t, func(w *world) {
		w.agent(response{longTable})
		w.open().send("go")
		chat := w.openInPages()
		for _, request := range []wire.Request{
			{Type: wire.WantPage, Entry: 1, Page: -1}, {Type: wire.WantPage, Entry: 1, Page: 99}, {Type: wire.WantPage, Entry: 0},
			{Type: wire.WantSource, Entry: -1}, {Type: wire.WantSource, Entry: 2}, {Type: wire.WantCode, Entry: 1},
		} {
			chat.do(request).expect("rejected gate.not_found")
		}
	})
}

func TestAnOpenDialogGetsManyCallsInFewUpdates(t *testing.T) {
	play(t, func(w *world) {
		w.agent(response{begin(0, writeA), 2 * time.Second, calls(slices.Repeat([]string{writeA}, wire.MaxCalls)...), hang})
		chat := w.open().send("go").after(time.Minute)
		if len(chat.events) > 40 || len(chat.State.Proposal.Calls) != wire.MaxCalls || chat.call(wire.MaxCalls-1).Arriving {
			w.Errorf("%d events brought %d calls", len(chat.events), len(chat.State.Proposal.Calls))
		}
	})
}
