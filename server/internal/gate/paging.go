package gate

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

// Paginate divides a reply or reasoning entry of the transcript into pages.
func (s State) Paginate(entry wire.Entry) markdown.Pages {
	return markdown.Paginate(entry.Text, s.head.Reply == nil || s.head.Reply.N != entry.N)
}

// WithPages gives an event as a widget that knows pages gets it: without the content of long replies.
func (s State) WithPages(event wire.Event) wire.Event {
	if event.Text != nil && event.Text.Pages > 0 {
		text := *event.Text
		text.Delta, text.At, text.Blocks = "", 0, nil
		event.Text = &text
	}
	event.Entries = slices.Clone(event.Entries)
	latest := true
	for i, entry := range slices.Backward(event.Entries) {
		if entry.Kind != wire.ReplyEntry && entry.Kind != wire.ReasoningEntry {
			continue
		}
		// The stored count will not do: a reply from before there were pages has none.
		if pages := s.Paginate(entry); pages.Count() > 1 {
			entry.Text, entry.Blocks, entry.Pages = "", nil, pages.Count()
			if latest && entry.Kind == wire.ReplyEntry {
				entry.Ending, latest = pages.Ending(), false
			}
			event.Entries[i] = entry
		} else if entry.Pages > 0 { // it was stored when pages were smaller
			event.Entries[i].Blocks, event.Entries[i].Pages = pages.Blocks(0), 0
		}
	}
	return event
}

// WithoutPages gives an event as any other client gets it: with all the blocks of long replies.
func (s State) WithoutPages(event wire.Event) wire.Event {
	event.Entries = slices.Clone(event.Entries)
	for i, entry := range event.Entries {
		if entry.Pages > 0 {
			event.Entries[i].Blocks = s.Paginate(entry).Unpaged()
		}
	}
	return event
}
