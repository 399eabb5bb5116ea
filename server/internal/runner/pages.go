package runner

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

// sourceBytes is the most text in one SourceRead, so that no widget is long in reading one.
const sourceBytes = 64 << 10

// Option changes how a tab joins.
type Option func(*Tab)

// InPages says whether the tab's widget shows long replies in pages.
func InPages(does bool) Option { return func(t *Tab) { t.inPages = does } }

// frame is an event as the tab gets it. The runner's lock must be held.
func (t *Tab) frame(event wire.Event) []byte {
	if t.inPages {
		return wire.Marshal(t.runner.state.WithPages(event))
	}
	return wire.Marshal(t.runner.state.WithoutPages(event))
}

// broadcast delivers an event to every tab.
func (r *runner) broadcast(event wire.Event) {
	frames := map[bool][]byte{}
	for _, tab := range r.tabs {
		if frames[tab.inPages] == nil {
			frames[tab.inPages] = tab.frame(event)
		}
		tab.deliver(frames[tab.inPages])
	}
}

// ReadReply answers a request for some of a reply. It calls awaitRoom before each frame, which may
// block: the conversation is not locked then.
func (t *Tab) ReadReply(request wire.Request, awaitRoom func()) {
	err := t.runner.pool.guard(func() error {
		pages, err := t.pagesOf(request.Entry)
		if err != nil {
			return err
		}
		return readReply(pages, request, func(event wire.Event) {
			awaitRoom()
			event.By = request.ID
			t.deliver(wire.Marshal(event))
		})
	})
	if err != nil {
		t.deliver(Rejection(request.ID, gate.PhraseOf(err)))
	}
}

func (t *Tab) pagesOf(n int) (markdown.Pages, error) {
	var entries []wire.Entry
	var state gate.State
	err := t.locked(func() (err error) {
		r := t.runner
		if state = r.state; n < 0 || n >= state.Entries() {
			return nil
		}
		if entries, err = r.page(n + 1); err != nil {
			return r.report(err)
		}
		return nil
	})
	if err != nil {
		return markdown.Pages{}, err
	}
	for _, entry := range entries {
		if entry.N == n && (entry.Kind == wire.ReplyEntry || entry.Kind == wire.ReasoningEntry) {
			return state.Paginate(entry), nil
		}
	}
	return markdown.Pages{}, words.New("gate.not_found")
}

func readReply(pages markdown.Pages, request wire.Request, send func(wire.Event)) error {
	text, found := pages.Text(), 0 <= request.Page && request.Page < pages.Count()
	if found && request.Type == wire.WantCode {
		text, found = pages.Code(request.Page, request.From)
	}
	switch {
	case !found:
		return words.New("gate.not_found")
	case request.Type == wire.WantPage:
		send(wire.Event{Type: wire.PageRead, Page: &wire.ReplyPage{
			N: request.Entry, Index: request.Page, Count: pages.Count(), Blocks: pages.Blocks(request.Page),
		}})
		return nil
	}
	for last := false; !last; {
		part := text[:markdown.CharacterStart(text, sourceBytes)]
		text, last = text[len(part):], len(part) == len(text)
		send(wire.Event{Type: wire.SourceRead, Source: &wire.SourcePart{Text: part, Last: last}})
	}
	return nil
}
