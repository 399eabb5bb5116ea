// Package transcript holds the window of a conversation that the widget shows, and numbers each
// change so that the view can skip what has not changed.
package transcript

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// Entry is a transcript entry with the number of the change that last touched it.
type Entry struct {
	wire.Entry
	Version int
	// BlockVersions never decreases along Blocks, since only a reply's tail is ever replaced.
	BlockVersions []int

	// Page is the one that Blocks belong to, if the entry has Pages. Wanted is the one that is to be shown.
	Page, Wanted int

	deltas []string
	// waiting has the blocks after Blocks, which are not drawn yet.
	waiting []wire.Node
	// outdated means that the Wanted page must be asked for, and full that Page can grow no more.
	outdated, full bool
}

// Markdown returns the source of a reply of one page.
func (e *Entry) Markdown() string { return e.Text + strings.Join(e.deltas, "") }

// Transcript is a run of consecutive entries that ends with the latest.
type Transcript struct {
	first   int
	entries []*Entry
	changes int
}

// Bounds returns the N of the first entry held, and one more than that of the last.
func (t *Transcript) Bounds() (first, end int) { return t.first, t.first + len(t.entries) }

// At returns entry n, or nil if it is outside the window.
func (t *Transcript) At(n int) *Entry {
	if n < t.first || n >= t.first+len(t.entries) {
		return nil
	}
	return t.entries[n-t.first]
}

// Version returns the newest version of the entries from one N up to another.
func (t *Transcript) Version(from, to int) (version int) {
	for _, entry := range t.entries[from-t.first : to-t.first] {
		version = max(version, entry.Version)
	}
	return version
}

// Apply takes in whatever an event says about entries.
func (t *Transcript) Apply(event wire.Event) {
	t.changes++
	switch event.Type {
	case wire.Snapshot:
		t.first, t.entries = 0, t.withVersion(event.Entries)
		if len(event.Entries) > 0 {
			t.first = event.Entries[0].N
		}
	case wire.Earlier:
		if n := len(event.Entries); n > 0 && event.Entries[n-1].N+1 == t.first {
			t.first, t.entries = event.Entries[0].N, append(t.withVersion(event.Entries), t.entries...)
		}
	case wire.EntriesChanged:
		for _, entry := range t.withVersion(event.Entries) {
			t.put(entry)
		}
	case wire.TextAdded:
		if event.Text != nil {
			t.addText(*event.Text)
		}
	case wire.Payload:
		if event.Part != nil {
			t.addPart(*event.Part)
		}
	}
}

// Trim drops all but the last page. With accessibility on, a browser pays for every node in the
// page each time a modal dialog opens or closes, however little of it is drawn.
func (t *Transcript) Trim() {
	if extra := len(t.entries) - wire.PageEntries; extra > 0 {
		t.first, t.entries = t.first+extra, slices.Clone(t.entries[extra:])
	}
}

// Step returns the step with a call's ID, or nil.
func (t *Transcript) Step(call string) *wire.Step {
	if entry := t.entryOf(call); entry != nil {
		return entry.Step
	}
	return nil
}

func (t *Transcript) entryOf(call string) *Entry {
	return t.latest(func(e *Entry) bool { return e.Step != nil && e.Step.Call.ID == call })
}

func (t *Transcript) withVersion(entries []wire.Entry) []*Entry {
	out := make([]*Entry, len(entries))
	for i, entry := range entries {
		e := &Entry{Entry: entry, Version: t.changes, outdated: entry.Pages > 0}
		if old := t.At(entry.N); old != nil { // a reconnection keeps the reader's place
			e.Blocks, e.BlockVersions, e.waiting = old.Blocks, old.BlockVersions, old.waiting
			if entry.Pages > old.Wanted {
				e.Page, e.Wanted = old.Page, old.Wanted
			}
		} else {
			e.Blocks = nil
		}
		if entry.Pages == 0 {
			e.setBlocks(entry.Blocks, t.changes)
		}
		out[i] = e
	}
	return out
}

func (t *Transcript) put(entry *Entry) {
	if old := t.At(entry.N); old != nil {
		if was, now := old.Step, entry.Step; was != nil && now != nil && was.Call.Digest == now.Call.Digest &&
			len(was.Call.Payload) > len(now.Call.Payload) {
			now.Call.Payload = was.Call.Payload
		}
		*old = *entry
	} else if entry.N == t.first+len(t.entries) {
		t.entries = append(t.entries, entry)
	}
}

func (t *Transcript) addText(text wire.Text) {
	if t.At(text.N) == nil {
		t.put(&Entry{Entry: wire.Entry{N: text.N, Kind: wire.ReplyEntry}})
	}
	entry := t.At(text.N)
	if entry == nil {
		return
	}
	if entry.Version, entry.Unfinished = t.changes, text.Unfinished; text.Pages > 0 {
		entry.Pages, entry.Ending, entry.Text, entry.deltas = text.Pages, text.Ending, "", nil
		entry.outdated = entry.outdated || !entry.full
		return
	}
	entry.deltas = append(entry.deltas, text.Delta)
	entry.replaceBlocks(text.At, text.Blocks, t.changes)
}

func (t *Transcript) addPart(part wire.Part) {
	entry := t.entryOf(part.Call)
	if entry == nil {
		return
	}
	if call := &entry.Step.Call; call.Digest == part.Digest && len(call.Payload) == part.From {
		call.Payload, entry.Version = append(call.Payload, part.Pieces...), t.changes
	}
}
