package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
)

// cut is where a tail is frozen, and how the rest of it is to be read.
type cut struct {
	at      int
	inside  ast.Node // the paragraph, heading or row that goes on
	opening opening
}

// opening is made-up Markdown that opens the blocks that a cut fell inside. None of it is shown.
type opening struct {
	source []byte
	// open has those blocks, outermost first.
	open []reopened
}

// reopened is a block that goes on after a cut.
type reopened struct {
	tag    string
	number int // of the item that an ordered list goes on with
}

// filler stands where text was, so that what follows is not read as the start of a line. A
// reply never has one, so it can be taken out of a line that turns out to be a table's header.
const filler = "\x00"

var (
	// markers matches the indentation and the marks of the containers on a line.
	markers     = regexp.MustCompile(`^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$))*`)
	listMarkers = regexp.MustCompile(`[^ \t>#]`)
)

// cut divides a window that holds one block, at the outermost boundary that it has: between items,
// rows or lines, or else between sentences or words. A block that has none simply ends.
func (t *tree) cut() cut {
	var c cut
	if t.root.HasChildren() {
		c = t.cutInside(t.root.LastChild())
	}
	if c.at <= t.from {
		return cut{at: t.to}
	}
	if len(c.opening.source) > partBytes {
		return cut{at: c.at}
	}
	return c
}

// endsInManyCells reports whether the last block is a table that should be cut early, between two rows,
// because the widget draws a whole part at once. It joins the parts again.
func (t *tree) endsInManyCells() bool {
	const many = 80
	last, isTable := t.root.LastChild().(*table.Table)
	if !isTable {
		return false
	}
	wholeRows := last.ChildCount() - 2 // not the header, nor the row that may go on
	return wholeRows*len(last.Alignments) >= many
}

func (t *tree) cutInside(n ast.Node) cut {
	var c cut
	for opened := -1; ; n = n.LastChild() {
		here := reopened{tag: tag(n)}
		if list, ok := n.(*ast.List); ok {
			here.number = t.numbers(list)[list.LastChild()]
		}
		c.opening.open = append(c.opening.open, here)
		if !isContainer(n) {
			t.cutLeaf(n, &c)
			return c
		}
		if start := t.start(n); n.Kind() == ast.KindListItem && start != opened {
			// An empty heading holds the item open, and nothing can continue it.
			line := markers.Find(t.source[start:t.lineEnd(start)])
			if !bytes.HasSuffix(line, []byte(" ")) && !bytes.HasSuffix(line, []byte("\t")) {
				line = slices.Concat(line, []byte(" "))
			}
			c.opening.source, opened = slices.Concat(c.opening.source, line, []byte("#\n")), start
		}
		if !n.HasChildren() {
			return cut{}
		}
		if last := n.LastChild(); last.PreviousSibling() != nil && t.start(last) > t.from {
			c.at = t.start(last)
			return c
		}
	}
}

func (t *tree) cutLeaf(n ast.Node, c *cut) {
	add := func(parts ...[]byte) { c.opening.source = append(c.opening.source, bytes.Join(parts, nil)...) }
	if n.Kind() == table.KindTable {
		header := t.start(n)
		add(t.repeatLine(header), t.repeatLine(t.lineEnd(header)+1))
		row := n.LastChild()
		if n.ChildCount() > 2 {
			c.at = t.start(row)
		}
		if n.ChildCount() != 2 {
			return
		}
		bars := []byte("|")
		for n = row.FirstChild(); n.NextSibling() != nil && n.NextSibling().Lines().Len() > 0; n = n.NextSibling() {
			bars = append(bars, " |"...)
		}
		if n.Lines().Len() > 0 {
			c.at, c.inside = t.proseCut(n), row
			add(t.indent(row.Pos()), bars, []byte(filler))
		}
		return
	}
	if n.Lines().Len() == 0 {
		return
	}
	first, last := n.Lines().At(0), n.Lines().At(n.Lines().Len()-1)
	if !isCode(n) {
		c.at, c.inside = t.proseCut(n), n
		if formula := unclosedFormula(n); formula != nil && formula.Pos() < c.at {
			add(t.indent(first.Start), []byte(formula.unclosed+"\n"))
		}
		add(t.indent(first.Start), []byte(filler))
		return
	}
	if n.Kind() == ast.KindFencedCodeBlock {
		add(t.repeatLine(t.start(n)))
	}
	if c.at = t.lineStart(last.Start); c.at > t.from && last != first {
		for _, line := range lines(n) { // a blank line need not have the block's indentation
			if len(bytes.TrimSpace(line.Value(t.source))) > 0 {
				first = line
				break
			}
		}
		add(t.indent(first.Start), []byte(filler+"\n"))
		return
	}
	c.at = t.wholeCharacters(max(last.Start, last.Stop-enoughOfALine))
	add(t.indent(last.Start), []byte(filler))
}

// indent is what comes before a position on its line, without opening a new list item.
func (t *tree) indent(at int) []byte {
	return listMarkers.ReplaceAll(t.source[t.lineStart(at):at], []byte(" "))
}

// repeatLine copies the line at start, with spaces in place of its list markers.
func (t *tree) repeatLine(start int) []byte {
	end := t.lineEnd(start)
	text := start + len(markers.Find(t.source[start:end]))
	return slices.Concat(t.indent(text), t.source[text:end], []byte("\n"))
}

func (t *tree) wholeCharacters(at int) int {
	for back := 1; back < utf8.UTFMax && at > 0 && at < len(t.source) && !utf8.RuneStart(t.source[at]); back++ {
		at--
	}
	return at
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]([ \n])|[。！？]()`)
	halfEscape  = regexp.MustCompile(`(?:&#?\w{0,32}|\\+)$`)
)

// proseCut finds a place to cut prose: outside all marks, and early enough that any mark that is
// open there has had room to close.
func (t *tree) proseCut(n ast.Node) int {
	earliest, latest, space := t.from+(t.to-t.from)*2/3, t.to-(t.to-t.from)/8, 0
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		text, ok := child.(*ast.Text)
		if !ok || text.Segment.Stop <= earliest || text.Segment.Start >= latest {
			continue
		}
		start := max(text.Segment.Start, earliest)
		// The parser ends a text before a space, so the byte after it is looked at too.
		run := t.source[start:min(text.Segment.Stop+1, latest)]
		if found := sentenceEnd.FindSubmatchIndex(run); found != nil {
			return start + max(found[2], found[4])
		}
		if i := bytes.IndexAny(run, " \n"); i >= 0 && space == 0 {
			space = start + i
		}
	}
	if space > 0 {
		return space
	}
	end := n.Lines().At(n.Lines().Len() - 1).Stop
	if _, plain := n.LastChild().(*ast.Text); plain && end == t.to {
		end -= len(halfEscape.Find(t.source[max(t.from, end-enoughOfALine):end]))
	}
	return end
}
