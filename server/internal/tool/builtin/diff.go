package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/yourcall/yourcall/app/wire"
)

// Diff gives the hunks that turn one text into another, each numbered by its line in the old one.
func Diff(before, after string) []wire.Piece {
	const around = 3
	old, updated := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var pieces []wire.Piece
	add := func(kind wire.PieceKind, lines []string) {
		if len(lines) > 0 {
			pieces = append(pieces, wire.Piece{Kind: kind, Text: strings.Join(lines, "")})
		}
	}
	shown := 0 // lines of old that are behind us
	edits := findEdits(old, updated)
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

// findEdits is always right and quick, but not always shortest: the search gives up after about a
// hundred edits, or across too many lines, and what it has not matched counts as replaced.
func findEdits(old, updated []string) []lcs.Diff {
	const maxLines = 200_000 // lines that are all alike cost the search a pass for each edit
	same := 0
	for len(old) > 0 && len(updated) > 0 && old[0] == updated[0] {
		old, updated, same = old[1:], updated[1:], same+1
	}
	for len(old) > 0 && len(updated) > 0 && old[len(old)-1] == updated[len(updated)-1] {
		old, updated = old[:len(old)-1], updated[:len(updated)-1]
	}
	edits := []lcs.Diff{{End: len(old), ReplEnd: len(updated)}}
	if min(len(old), len(updated)) <= maxLines {
		edits = lcs.DiffLines(old, updated)
	}
	for i, e := range edits {
		edits[i] = lcs.Diff{Start: same + e.Start, End: same + e.End, ReplStart: same + e.ReplStart, ReplEnd: same + e.ReplEnd}
	}
	return edits
}
