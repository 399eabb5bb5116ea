package view

import ui "github.com/maxence-charriere/go-app/v10/pkg/app"

// tail is the group of blocks in which the latest reply ends. Most text changes nothing else, and
// the way down to it from the root costs more than drawing it.
type tail struct {
	group, parent *ui.Context
	entry, from   int
	// What the Model's and the entry's versions were when the whole view was last drawn.
	version, entryVersion int
}

// noteTail is called for each group of reply n's blocks that is drawn again, outermost first.
func (m *Model) noteTail(n, from, span int, ctx ui.Context) {
	switch entry := m.Transcript.At(n); {
	case span == blockSpans[0]:
		m.tail = tail{parent: &ctx}
	case span == blockSpans[1] && len(entry.Blocks) <= from+span:
		m.tail = tail{&ctx, m.tail.parent, n, from, m.Version, entry.Version}
	}
}

// UpdateTail has go-app draw only the end of the latest reply, if nothing else has changed since the
// last Render, and reports whether it did.
func (m *Model) UpdateTail() bool {
	t := m.tail
	first, end := m.Transcript.Bounds()
	if t.group == nil || t.version != m.Version || t.entry != end-1 || m.Transcript.Version(first, t.entry) > t.entryVersion {
		return false
	}
	if m.Transcript.At(t.entry).Pages > 0 { // its pager changes too
		return false
	}
	versions := m.Transcript.At(t.entry).BlockVersions
	if len(versions) <= t.from || len(versions) > t.from+blockSpans[1] || t.from > 0 && versions[t.from-1] > t.entryVersion {
		return false
	}
	if continuesTable(m.Transcript.At(t.entry).Blocks, t.from) { // an earlier group draws it
		return false
	}
	t.group.Update()
	t.parent.PreventUpdate()
	return true
}
