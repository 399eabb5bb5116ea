package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
)

func (m *Model) table(node wire.Node, children []ui.UI) ui.UI {
	return el("section", attrs{"class", "yc-table", "role", "group", "tabindex", "0", "aria-label", m.Say("transcript.table"), "dir", direction(node)},
		el("table", nil, children...))
}

// wholeTable draws the table that starts at block first of reply n. A long one arrives in parts, which
// a screen reader must find in one table. Each is a tbody that is drawn again only when it changes.
func (m *Model) wholeTable(n, first int) ui.UI {
	entry := m.Transcript.At(n)
	var sections []ui.UI
	add := func(key string, block, section int) {
		if section < len(entry.Blocks[block].Children) {
			sections = append(sections, m.memo(key, entry.BlockVersions[block], func() ui.UI {
				return m.node(m.Transcript.At(n).Blocks[block].Children[section])
			}))
		}
	}
	add("head", first, 0)
	for i := first; i == first || continuesTable(entry.Blocks, i); i++ {
		add("body"+strconv.Itoa(i), i, 1)
	}
	return m.table(entry.Blocks[first], sections)
}

// continuesTable reports whether block i is a later part of a table, and so is drawn with the first.
func continuesTable(blocks []wire.Node, i int) bool {
	return 0 < i && i < len(blocks) && blocks[i].Continues && blocks[i].Tag == "table" && blocks[i-1].Tag == "table"
}

// blocksVersion changes when anything does that a range of reply n's blocks draws.
func (m *Model) blocksVersion(n, from, to int) int {
	entry := m.Transcript.At(n)
	for from < to && continuesTable(entry.Blocks, from) {
		from++
	}
	for from < to && continuesTable(entry.Blocks, to) {
		to++
	}
	return entry.BlockVersions[to-1]
}
