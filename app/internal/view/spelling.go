package view

import (
	"strconv"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// spelledAtOnce is how many bytes each press spells. Megabytes at once would stall the page, and
// with it Deny.
const spelledAtOnce = 16 << 10

// spelling offers every value spelled, whatever its kind or length. It belongs inside Details, where
// it is no stop on the way to Allow.
func (m *Model) spelling(item machine.Item) ui.UI {
	presses := m.SpellPresses[item.Digest]
	return when(m.Machine.Question.Complete && item.Allowable() && item.Whole() && rawStart(item.Call) > 0, func() ui.UI {
		pieces, more := toSpell(item.Call, presses)
		return div("yc-spelling",
			button("spell", m.Say("spell.ask"+textIf(presses > 0 && more, ".more")), "class", "yc-quiet", "data-id", item.Digest,
				"aria-expanded", boolean(presses > 0)),
			when(presses > 0, func() ui.UI {
				return m.memo(item.Digest+" "+strconv.Itoa(len(pieces)), 0, func() ui.UI { return m.spelled(item.Call, pieces) })
			}))
	})
}

// toSpell gives the pieces that a number of presses have asked for, and reports whether there are more.
func toSpell(call wire.Call, presses int) (pieces []wire.Piece, more bool) {
	room := presses * spelledAtOnce
	for _, piece := range call.Payload[:rawStart(call)] {
		if piece.Kind == wire.Gap || piece.Kind == wire.Same {
			continue
		}
		if room <= 0 {
			return pieces, true
		}
		pieces, room = append(pieces, piece), room-len(piece.Label)-len(piece.Text)
	}
	return pieces, false
}

func (m *Model) spelled(call wire.Call, pieces []wire.Piece) ui.UI {
	values := describe.Values(Arguments(call))
	var lines []string
	for _, piece := range describe.Joined(pieces) {
		lines = append(lines, m.speller().Spell(m.valueOf(piece, &values)))
	}
	id := m.id(call.ID + "-spelled")
	return el("div", attrs{"role", "group", "tabindex", "0", "translate", "no", "aria-label", m.Say("spell.region"), "aria-describedby", id},
		el("div", attrs{"class", "yc-spelled", "id", id}, ui.Text(strings.Join(lines, "\n"))))
}
