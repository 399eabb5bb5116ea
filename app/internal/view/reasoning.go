package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// reasoning draws what a model thought before it answered, folded away.
func (m *Model) reasoning(n int) ui.UI {
	entry := m.Transcript.At(n)
	return el("details", attrs{"class", "yc-entry yc-reasoning", "class", textIf(len(entry.Blocks) > longList, "yc-long"), "part", "reasoning", "data-n", strconv.Itoa(n)},
		m.memo("summary", 0, func() ui.UI { return text("summary", "", m.Say("reply.reasoning")) }),
		m.pager(entry), m.rows(m.blocks(n)), m.readOn(entry),
		when(entry.Unfinished != nil, func() ui.UI { return text("p", "yc-unfinished", m.Catalogue.Say(*entry.Unfinished)) }))
}
