package markdown

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var bareMarks = regexp.MustCompile("^[ \t>]*(?:[-=*_#`~|:+ \t]*|\\d{1,9}[.)]?[ \t]*)$")

// withoutBareMarks leaves out an unfinished last line that has nothing but marks yet: a "-" that
// is about to start a list would make the paragraph above a heading.
func withoutBareMarks(source []byte) []byte {
	start := bytes.LastIndexByte(source, '\n') + 1
	if bareMarks.Match(source[start:]) && (start > 0 || !bytes.ContainsAny(source, "0123456789")) {
		return source[:start]
	}
	return source
}

func (t *tree) lastLeaf() ast.Node {
	n := t.root
	for n != nil && (isContainer(n) || n.Kind() == table.KindTable) {
		n = n.LastChild()
	}
	return n
}

// hasManyUnmatchedMarks reports whether the last block has so many unmatched marks that it should
// be cut early: the parser's time grows with the square of their number.
func (t *tree) hasManyUnmatchedMarks() bool {
	const tooMany = 2 * (maxColumns + 1) // more than the first two lines of a table have
	leaf := t.lastLeaf()
	if leaf != nil && isRow(leaf) {
		leaf = lastCell(leaf)
	}
	return leaf != nil && len(t.literalMarks(leaf)) > tooMany
}

// lastCell skips those that the parser added to fill the row.
func lastCell(row ast.Node) ast.Node {
	cell := row.LastChild()
	for cell != nil && cell.Lines().Len() == 0 {
		cell = cell.PreviousSibling()
	}
	return cell
}

// openLeaf is the paragraph, heading, row or fence's first line that more text may join, or nil.
func (t *tree) openLeaf() ast.Node {
	n := t.lastLeaf()
	if n == nil {
		return nil
	}
	end := t.lineEnd(n.Pos())
	if tag(n) == "p" && !isRow(n) && n.Lines().Len() > 0 {
		// Its line's end does not end a paragraph, but a blank line does.
		end = t.lineEnd(t.lineEnd(n.Lines().At(n.Lines().Len()-1).Start) + 1)
	}
	if end < len(t.source) && (tag(n) != "p" || unclosedFormula(n) == nil) {
		return nil
	}
	return n
}

// unclosedMarks is the marks in an open leaf that wait for their other half.
type unclosedMarks struct {
	firstAt int    // what follows may yet be read differently; it is the source's length if none
	closed  []byte // the source as if they were closed, to be shown meanwhile; nil if none
}

func (t *tree) findUnclosedMarks(leaf ast.Node) unclosedMarks {
	l := unclosedMarks{firstAt: len(t.source)}
	if leaf != nil && isRow(leaf) {
		leaf = lastCell(leaf)
	}
	if leaf == nil || isCode(leaf) {
		return l
	}
	source := bytes.TrimRight(t.source, " \t\n")
	var closers []byte
	var brackets []int
	end := len(source)
scan:
	for _, found := range t.literalMarks(leaf) {
		at, after := found.Start, found.Stop
		mark, run := source[at], source[at:after]
		switch {
		case mark == '|': // this line may turn out to be a table's header
			l.firstAt = min(l.firstAt, max(t.from, t.lineStart(at)))
		case mark == '[':
			brackets = append(brackets, at)
		case mark == ']' && len(brackets) > 0:
			if at+1 == len(t.source) || at+1 < end && source[at+1] == '(' && !bytes.Contains(source[at:], []byte(")")) {
				end = at
				break scan
			}
			brackets = brackets[:len(brackets)-1]
		case mark == ']':
		case after == len(t.source):
			l.firstAt, end = min(l.firstAt, at), at
		case mark == '`':
			l.firstAt, closers = min(l.firstAt, at), slices.Concat(run, closers)
			if end = len(bytes.TrimRight(source, "`")); end <= at {
				end, closers = at, closers[len(run):]
			}
			break scan
		case after < end && opens(t.source, at):
			l.firstAt, closers = min(l.firstAt, at), slices.Concat(run, closers)
		}
	}
	if end == len(source) && closers == nil && len(brackets) == 0 {
		return l
	}
	l.closed = slices.Clone(source[:end])
	if len(brackets) > 0 {
		l.firstAt = min(l.firstAt, brackets[0])
		start := brackets[len(brackets)-1]
		stop := start + 1
		if start > t.from && source[start-1] == '!' {
			start--
		}
		l.closed = slices.Delete(l.closed, start, stop)
	}
	if len(l.closed) > t.from {
		l.closed = l.closed[:max(t.from, len(bytes.TrimRight(l.closed, " \t\n")))]
	}
	l.closed = append(l.closed, closers...)
	return l
}

func opens(source []byte, at int) bool {
	opens, _ := runAt(source, at).roles()
	return opens
}

// literalMarks lists the runs of unescaped marks that the parser left as text.
func (t *tree) literalMarks(leaf ast.Node) []text.Segment {
	var found []text.Segment
	for child := leaf.FirstChild(); child != nil; child = child.NextSibling() {
		literal, ok := child.(*ast.Text)
		if !ok {
			continue
		}
		for at := max(t.from, literal.Segment.Start); at < literal.Segment.Stop; at++ {
			switch mark, last := t.source[at], len(found)-1; mark {
			case '\\':
				at++
			case '*', '_', '~', '`':
				if last >= 0 && found[last].Stop == at && t.source[at-1] == mark {
					found[last].Stop++
					break
				}
				fallthrough
			case '[', ']', '|':
				found = append(found, text.NewSegment(at, at+1))
			}
		}
	}
	return found
}
