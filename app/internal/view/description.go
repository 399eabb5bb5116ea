package view

import (
	"strings"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// fitsDescription reports whether all of a payload fits in a description. Chromium builds one from
// the first 100 nodes and drops the rest without a sign.
func fitsDescription(item machine.Item) bool {
	const perPiece, perMark, budget = 5, 3, 70
	if !item.Whole() {
		return false
	}
	nodes := 0
	for _, piece := range item.Payload[:rawStart(item.Call)] {
		if nodes += perPiece + perMark*(len(marked(piece.Text))/2); nodes > budget {
			return false
		}
	}
	return true
}

func (m *Model) descriptionID(item machine.Item) string {
	return m.id(item.ID + "-payload" + textIf(!fitsDescription(item), "-stand-in"))
}

// fallbackDescription describes a payload that has too many nodes to describe itself. A short one
// comes whole, as one text, because its Allow works with no visit to the payload.
func (m *Model) fallbackDescription(item machine.Item) string {
	if !item.Short() {
		return m.Say("payload.long")
	}
	var all []string
	for _, piece := range item.Payload[:rawStart(item.Call)] {
		all = append(all, m.label(piece), textIf(piece.Kind != wire.Gap, describe.Marked(piece.Text)))
	}
	return strings.Join(all, " ")
}
