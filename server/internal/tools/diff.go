package tools

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/yourcall/yourcall/app/wire"
)

// diff gives the hunks that turn one text into another, each numbered by its line in the old one.
// The search gives up after about a hundred edits and shows what lies between the rest as
// replaced, so a diff is always right, and quick at any size, but not always the shortest.
func diff(before, after string) []wire.Piece {
	const around = 3
	old, updated := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var pieces []wire.Piece
	add := func(kind wire.PieceKind, lines []string) {
		if len(lines) > 0 {
			pieces = append(pieces, wire.Piece{Kind: kind, Text: strings.Join(lines, "")})
		}
	}
	shown := 0 // lines of old that are behind us
	edits := lcs.DiffLines(old, updated)
	for i, edit := range edits {
		if i == 0 || edit.Start-around > shown {
			shown = max(0, edit.Start-around)
			pieces = append(pieces, wire.Piece{Kind: wire.Gap, Text: strconv.Itoa(shown + 1)})
		}
		add(wire.Same, old[shown:edit.Start])
		add(wire.Removed, old[edit.Start:edit.End])
		add(wire.Added, updated[edit.ReplStart:edit.ReplEnd])
		shown = min(len(old), edit.End+around)
		if i+1 < len(edits) && edits[i+1].Start-edit.End <= 2*around {
			shown = edits[i+1].Start
		}
		add(wire.Same, old[edit.End:shown])
	}
	return pieces
}
