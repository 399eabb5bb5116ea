package describe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Change is a run of lines in a diff that were removed, added or both.
type Change struct {
	// At is the index of its first piece.
	At int
	// Line is where it starts in the new text or, if it only removes, in the old.
	Line     int
	Old, New string
}

// Changes finds the changes in a payload's diff, if it has one.
func Changes(pieces []wire.Piece) []Change {
	var changes []Change
	line, grown := 1, 0 // the place in the old text, and how many lines the new one is ahead
	for at := 0; at < len(pieces); {
		first := at
		run := func(kind wire.PieceKind) string {
			var text strings.Builder
			for ; at < len(pieces) && pieces[at].Kind == kind; at++ {
				text.WriteString(pieces[at].Text)
			}
			return text.String()
		}
		switch piece := pieces[at]; piece.Kind {
		case wire.Removed, wire.Added:
			c := Change{At: first, Line: line, Old: run(wire.Removed), New: run(wire.Added)}
			if c.New != "" {
				c.Line += grown
			}
			line, grown = line+lineCount(c.Old), grown+lineCount(c.New)-lineCount(c.Old)
			changes = append(changes, c)
		case wire.Same:
			line += lineCount(run(wire.Same))
		case wire.Gap:
			line, _ = strconv.Atoi(piece.Text)
			at++
		default:
			at++
		}
	}
	return changes
}

func lineCount(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// Size says how many lines some changes touch: "3 lines changed".
func Size(changes []Change) words.Phrase {
	lines, adds, removes := 0, false, false
	for _, c := range changes {
		lines += max(lineCount(c.Old), lineCount(c.New))
		adds, removes = adds || c.New != "", removes || c.Old != ""
	}
	switch {
	case !removes:
		return words.Counted("change.size.added", lines)
	case !adds:
		return words.Counted("change.size.removed", lines)
	}
	return words.Counted("change.size.changed", lines)
}

// Place names the change's lines: "Lines 4 to 6".
func (c Change) Place() words.Phrase {
	count := lineCount(c.New)
	if count == 0 {
		count = lineCount(c.Old)
	}
	return words.Counted("change.lines", count, "line", strconv.Itoa(c.Line), "last", strconv.Itoa(c.Line+count-1))
}

// InWords says what differs in about a dozen words: "30 becomes 60". It spells the difference where
// a voice would lose it, as with a sign, case or spacing, if that is as short.
func (c Change) InWords(s *Speller) words.Phrase {
	const most, mostLines = 12, 3
	lines := lineCount(c.Old)
	count := func(texts ...string) int { return len(strings.Fields(strings.Join(texts, " "))) }
	old, updated := c.difference()
	lost := fold(old) == fold(updated)
	signs := strings.ContainsFunc(old+updated, func(r rune) bool { return r != ' ' && fold(string(r)) == "" })
	spell := (lost || signs) && len(old)+len(updated) <= MaxSpelled && count(s.Text(old), s.Text(updated)) <= most
	say := func(text string) string {
		if spell {
			return s.Text(text)
		}
		all := strings.Fields(text)
		if len(all) > most {
			all = append(all[:most-1], all[most-1]+"…")
		}
		return Line(strings.Join(all, " "))
	}
	switch {
	case lost && !spell && lines > 1 && lines <= mostLines && lines == lineCount(c.New):
		return c.lineByLine(s)
	case lost && !spell:
		return words.New("change.signs")
	case old == "":
		return words.New("change.added", "new", say(updated))
	case updated == "":
		return words.New("change.removed", "old", say(old))
	case !spell && count(old, updated) > most:
		return words.New("change.now", "new", say(updated))
	}
	return words.New("change.becomes", "old", say(old), "new", say(updated))
}

// lineByLine is InWords for each pair of lines of a change that has as many new as old.
func (c Change) lineByLine(s *Speller) words.Phrase {
	var each []words.Phrase
	old := slices.Collect(strings.Lines(c.Old))
	for i, line := range slices.Collect(strings.Lines(c.New)) {
		if line != old[i] {
			each = append(each, Change{Old: old[i], New: line}.InWords(s))
		}
	}
	return words.Join("change.each", each...)
}

// difference leaves out the words and white space with which both sides start and end.
func (c Change) difference() (old, updated string) {
	old, updated = c.Old, c.New
	if old == "" || updated == "" {
		if len(old)+len(updated) > 1 { // a blank line has only its line end
			return strings.TrimSuffix(old, "\n"), strings.TrimSuffix(updated, "\n")
		}
		return old, updated
	}
	inWord := func(text string, at int) bool { return at > 0 && at < len(text) && text[at-1] > ' ' && text[at] > ' ' }
	n := 0
	for n < min(len(old), len(updated)) && old[n] == updated[n] {
		n++
	}
	for inWord(old, n) || inWord(updated, n) {
		n--
	}
	old, updated, n = old[n:], updated[n:], 0
	for n < min(len(old), len(updated)) && old[len(old)-1-n] == updated[len(updated)-1-n] {
		n++
	}
	for inWord(old, len(old)-n) || inWord(updated, len(updated)-n) {
		n--
	}
	return old[:len(old)-n], updated[:len(updated)-n]
}
