package transcript

import "github.com/yourcall/yourcall/app/wire"

// Turn chooses the page of a reply that is to be shown: the nearest one that there is.
func (e *Entry) Turn(page int) {
	e.Wanted, e.outdated = max(0, min(page, e.Pages-1)), e.Pages > 0
}

// NextRequest returns the request for a page that the transcript lacks, the latest reply's first. It
// returns each only once.
func (t *Transcript) NextRequest() (request wire.Request, needed bool) {
	entry := t.latest(func(e *Entry) bool { return e.outdated })
	if entry == nil {
		return request, false
	}
	entry.outdated = false
	return wire.Request{Type: wire.WantPage, Entry: entry.N, Page: entry.Wanted}, true
}

// ShowPage takes in a page, and reports whether it is still the one that is wanted.
func (t *Transcript) ShowPage(page wire.ReplyPage) bool {
	entry := t.At(page.N)
	if entry == nil || entry.Pages == 0 || entry.Wanted != page.Index {
		return false
	}
	t.changes++
	entry.Page, entry.Pages, entry.full = page.Index, max(entry.Pages, page.Count), page.Index < page.Count-1
	entry.outdated = entry.outdated && !entry.full
	entry.setBlocks(page.Blocks, t.changes)
	return true
}
