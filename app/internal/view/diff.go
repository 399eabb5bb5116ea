package view

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
)

// The kinds of piece that the view adds to a diff. They are never sent or stored.
const (
	sizePiece    wire.PieceKind = "size"
	headingPiece wire.PieceKind = "heading"
)

func inDiff(piece wire.Piece) bool {
	return piece.Kind == wire.Gap || piece.Kind == wire.Same || piece.Kind == wire.Removed || piece.Kind == wire.Added
}

// changesText reports whether some pieces hold a diff. A new file has none: its added lines are its
// content.
func changesText(pieces []wire.Piece) bool {
	return slices.ContainsFunc(pieces, func(p wire.Piece) bool { return inDiff(p) && p.Label == "" })
}

// splitContent divides what is outside a diff into the whole new content, if an argument is that,
// and the others.
func splitContent(pieces []wire.Piece) (others, content []wire.Piece) {
	const samples = 8
	var lines []string // of the new text
	for _, piece := range pieces {
		if (piece.Kind == wire.Added || piece.Kind == wire.Same) && len(lines) < samples {
			line, _, _ := strings.Cut(piece.Text, "\n")
			lines = append(lines, strings.Trim(line, "\r\uFEFF")) // a file keeps its own line ends and BOM
		}
	}
	others = slices.DeleteFunc(slices.Clone(pieces), inDiff)
	from, to, longest := 0, 0, 0
	var end int
	for start := 0; start < len(others); start = end {
		for end = start + 1; end < len(others) && others[end].Continues; {
			end++
		}
		value := describe.Joined(others[start:end])[0]
		lacks := func(line string) bool { return !strings.Contains(value.Text, line) }
		if value.Kind != wire.Value || slices.ContainsFunc(lines, lacks) {
			continue
		}
		if value.Label == "content" {
			from, to = start, end
			break
		}
		if strings.Contains(value.Text, "\n") && len(lines) > 0 && len(value.Text) > longest {
			from, to, longest = start, end, len(value.Text)
		}
	}
	content = slices.Clone(others[from:to])
	return slices.Delete(others, from, to), content
}

// readable gives the pieces before the raw JSON, and reports whether they have all come.
func readable(call wire.Call) (pieces []wire.Piece, all bool) {
	pieces = call.Payload[:rawStart(call)]
	return pieces, len(pieces) < len(call.Payload)
}

// arranged puts a diff first and the whole new content last. The server sends the diff last.
func arranged(pieces []wire.Piece) (all []wire.Piece, contentAt int) {
	if !changesText(pieces) {
		return pieces, len(pieces)
	}
	others, content := splitContent(pieces)
	diff := slices.DeleteFunc(slices.Clone(pieces), func(p wire.Piece) bool { return !inDiff(p) })
	return slices.Concat(diff, others, content), len(pieces) - len(content)
}

// outlined is arranged, with the size on top and a heading for each change and for the content.
func (m *Model) outlined(pieces []wire.Piece) []wire.Piece {
	pieces, contentAt := arranged(pieces)
	changes := describe.Changes(pieces)
	if len(changes) == 0 {
		return pieces
	}
	all := []wire.Piece{{Kind: sizePiece, Label: m.Catalogue.Say(describe.Size(changes))}}
	if !changesText(pieces) {
		return append(all, pieces...)
	}
	done := 0
	for _, change := range changes {
		all = append(append(all, pieces[done:change.At]...),
			wire.Piece{Kind: headingPiece, Label: m.Catalogue.Say(change.Place()), Text: m.Catalogue.SayBare(change.InWords(m.speller()))})
		done = change.At
	}
	if all = append(all, pieces[done:contentAt]...); contentAt < len(pieces) {
		all = append(all, wire.Piece{Kind: headingPiece, Label: m.Say("change.whole")})
	}
	return append(all, pieces[contentAt:]...)
}
