package view

import ui "github.com/maxence-charriere/go-app/v10/pkg/app"

// memo is a part of the view that go-app skips while its exported fields stay the same.
type memo struct {
	ui.Compo
	Version, From, To, WordingVersion int

	key string
	// go-app keeps the first draw that it was given for a key, so draw must read what it shows
	// from the Model and not from variables that it captured.
	draw func() ui.UI
	// updated, if set, is called before each draw but the first.
	updated func(ui.Context)
}

func (c *memo) OnUpdate(ctx ui.Context) {
	if c.updated != nil {
		c.updated(ctx)
	}
}

func (c *memo) Render() ui.UI { return c.draw() }

// CompoID makes go-app replace the part's elements, not reuse them, when its key changes.
func (c *memo) CompoID() string { return c.key }

func (m *Model) memo(key string, version int, draw func() ui.UI) ui.UI {
	return &memo{Version: version, WordingVersion: m.WordingVersion, key: key, draw: draw}
}

// list is a long run of rows, of which few change at a time.
type list struct {
	// bounds gives the rows that exist now.
	bounds func() (first, end int)
	// version changes when any of a range of existing rows does.
	version func(from, to int) int
	row     func(i int) ui.UI
	// spans are the sizes of the nested groups that hold the rows, largest first and ending in 1.
	spans []int
	// updated, if set, is called for each group that is drawn again.
	updated func(from, span int, ctx ui.Context)
}

// rows draws a list as a tree of groups, so that a change costs the tree's depth and not the list's
// length. A row's place in the tree follows from its index alone, so rows can be added or dropped
// at either end and the rest keep their elements, and with them focus and a screen reader's place.
func (m *Model) rows(l *list) ui.UI { return m.group(l, 0, -1) }

// group draws the group at a level that starts at an index. Level -1 is the whole list.
func (m *Model) group(l *list, start, level int) ui.UI {
	first, end := l.bounds()
	if level >= 0 {
		end = min(end, start+l.spans[level])
	}
	level++
	var children []ui.UI
	for at, span := start, l.spans[level]; at < end; at += span {
		from, to := max(at, first), min(at+span, end)
		if from >= to {
			children = append(children, el("div", nil))
			continue
		}
		child := &memo{Version: l.version(from, to), From: from, To: to, WordingVersion: m.WordingVersion, draw: func() ui.UI {
			if span == 1 {
				return l.row(at)
			}
			return m.group(l, at, level)
		}}
		if l.updated != nil && span > 1 {
			child.updated = func(ctx ui.Context) { l.updated(at, span, ctx) }
		}
		children = append(children, child)
	}
	return div(textIf(level == len(l.spans)-1, "yc-rows")+textIf(level == len(l.spans)-2, "yc-groups"), children...)
}
