package describe

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const (
	// labelBytes bounds a label, which every leaf below it repeats.
	labelBytes = 120
	// manyPieces is where nested values stop getting a piece each: 5 MB of "0," would otherwise
	// make millions. What is left of an object or array is then shown as it was written.
	manyPieces = 20_000
)

// Payload lays a call's arguments out for reading: a Value for each leaf in the order written,
// then extra, then Raw. Malformed arguments are one Value with no label. An Added piece that has
// an argument's label and its whole text stands in for that argument's Value.
func Payload(arguments string, extra ...wire.Piece) []wire.Piece {
	l := layout{scanner: scanner{text: arguments}}
	for _, piece := range extra {
		if piece.Kind == wire.Added && piece.Label != "" {
			l.shownLater = append(l.shownLater, wire.Piece{Kind: wire.Value, Label: piece.Label, Text: piece.Text})
		}
	}
	if Check(arguments) == nil {
		l.value("")
	} else {
		l.leaf("", arguments)
	}
	for _, piece := range extra {
		l.add(piece)
	}
	l.add(wire.Piece{Kind: wire.Raw, Text: arguments})
	return l.pieces
}

type layout struct {
	scanner
	pieces, shownLater []wire.Piece
	// values, if not nil, collects the leaves. Argument is the top-level name that they are under.
	values   []Value
	argument string
}

// value lays out the next value. Only the outermost object has an empty path.
func (l *layout) value(path string) {
	open := l.peek()
	if open != '{' && open != '[' {
		l.note(path, open != '"', readable(l.skip()))
		return
	}
	l.at++
	n := 0
	for ; l.more(); n++ {
		switch {
		case path != "" && len(l.pieces) >= manyPieces:
			start := l.at
			for l.more() {
				l.skip()
			}
			l.leaf(path+"…", l.text[start:l.at-1])
			return
		case open == '[':
			l.value(shorten(path + "[" + strconv.Itoa(n) + "]"))
		default:
			l.value(l.member(path))
		}
	}
	if n == 0 && path != "" {
		l.note(path, true, string([]byte{open, open + 2})) // {} or []
	}
}

// member reads a name and returns its path. A name too long for a label is shown whole, once.
func (l *layout) member(path string) string {
	name := l.name()
	step := name
	if name == "" || strings.ContainsAny(name, `.["`) {
		step = quote(name) // or it could pass for another path
	}
	if path != "" {
		step = "." + step
	} else {
		l.argument = name
	}
	path = shorten(path + step)
	if len(step) > labelBytes/2 && !strings.HasSuffix(path, step) {
		label := words.New("tools.long_name", "name", path)
		l.add(wire.Piece{Kind: wire.Value, Label: label.Text, LabelSaid: &label, Text: name})
	}
	return path
}

func shorten(label string) string {
	if len(label) <= labelBytes {
		return label
	}
	return label[:boundary(label, labelBytes/3)] + "…" + label[boundary(label, len(label)-labelBytes/2):]
}

// note is leaf for a single JSON value.
func (l *layout) note(label string, isJSON bool, text string) {
	if l.values != nil {
		l.values = append(l.values, Value{Label: label, Text: text, JSON: isJSON, Argument: l.argument})
	}
	l.leaf(label, text)
}

func (l *layout) leaf(label, text string) {
	piece := wire.Piece{Kind: wire.Value, Label: label, Text: text}
	if !slices.Contains(l.shownLater, piece) {
		l.add(piece)
	}
}

func (l *layout) add(piece wire.Piece) {
	rest := piece.Text
	for len(rest) > wire.PieceBytes {
		end := strings.LastIndexByte(rest[:wire.PieceBytes], '\n') + 1
		if end == 0 {
			end = boundary(rest, wire.PieceBytes)
			if rest[end-1] == '\r' { // on its own it would be marked
				end--
			}
		}
		piece.Text, rest = rest[:end], rest[end:]
		l.pieces = append(l.pieces, piece)
		piece.Continues = true
	}
	piece.Text = rest
	l.pieces = append(l.pieces, piece)
}

// boundary moves an index back to the start of its character.
func boundary(text string, at int) int {
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}
