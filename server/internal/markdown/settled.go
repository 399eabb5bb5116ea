package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// undecidedKey leads from a parser to its tree's undecided.
var undecidedKey = parser.NewContextKey()

func markUndecided(pc parser.Context, at int) {
	places := pc.Get(undecidedKey).(*[]int)
	*places = append(*places, at)
}

// watchedCodeSpans notes the backticks that found no partner.
type watchedCodeSpans struct{ parser.InlineParser }

func (w watchedCodeSpans) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	node := w.InlineParser.Parse(parent, block, pc)
	if ticks, ok := node.(*ast.Text); ok {
		markUndecided(pc, ticks.Segment.Start)
	}
	return node
}

// firstUndecided is the first such place in the last leaf, or the source's length.
func (t *tree) firstUndecided(leaf ast.Node) int {
	for _, at := range t.undecided {
		if at >= t.start(leaf) {
			return at
		}
	}
	return len(t.source)
}

// settledUpTo is how far an open leaf can be spoken, because no later text can change its meaning.
func (t *tree) settledUpTo(leaf ast.Node, firstUnclosedMark int) int {
	switch {
	case leaf == nil:
		return len(t.source)
	case isRow(leaf) || tag(leaf) != "p" || leaf.Lines().Len() == 0: // a row's last | or a heading's last # may turn out to be text
		return t.start(leaf)
	}
	limit, end := min(firstUnclosedMark, t.firstUndecided(leaf)), leaf.Lines().At(leaf.Lines().Len()-1).Stop
	if end > 0 && t.source[end-1] == '\\' { // another line would make it a line break
		limit = min(limit, end)
	}
	settled := wholeWords(t.source[:limit])
	// What follows a closing mark can undo it, as in *a b*c, so a span waits for that.
	for child := leaf.LastChild(); child != nil && settled <= end; child = child.PreviousSibling() {
		if child.Kind() != ast.KindText && child.Pos() < settled {
			settled = wholeWords(t.source[:child.Pos()])
		}
		end = child.Pos()
	}
	if formula := unclosedFormula(leaf); formula != nil {
		return min(settled, wholeWords(t.source[:formula.Pos()]))
	}
	return settled
}
