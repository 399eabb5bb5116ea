package markdown

import (
	"bytes"
	"unicode/utf8"
)

const (
	// pageWeight is where a page may end. A byte weighs one, and a mark more, for the elements that it makes.
	pageWeight = 32 << 10
	markWeight = 16
	// patience is how much further a page goes on before it settles for a worse place to end.
	patience = pageWeight / 16
	// headBytes is how much of a line is kept, to tell what it is.
	headBytes = partBytes
	// longLine is the length from which a page may end inside a line.
	longLine = 256
)

// The places where a page may end, from the best to the worst.
const (
	betweenBlocks = iota
	betweenRows
	betweenLines
	betweenSpans = iota + 1 // a row has twice as long to end
	betweenWords
	betweenCharacters
	anywhere
)

var weights = func() (weights [256]int) {
	for b := range weights {
		// C2 and E2 start most of the characters that are shown as marks.
		if weights[b] = 1; b < ' ' && b != '\t' && b != '\r' || bytes.IndexByte([]byte("|*_`~[<$@\\\x7f\xc2\xe2"), byte(b)) >= 0 {
			weights[b] = markWeight
		}
	}
	return weights
}()

// pager finds where a reply's pages begin, without parsing it. It never looks ahead, so the places do
// not depend on how the text arrived, and do not move when more does.
type pager struct {
	nesting nesting
	line    openLine
	offset  int
	weight  int
	recent  uint64 // the last eight bytes
}

// openLine is what is known of the line that has not ended.
type openLine struct {
	head  []byte // with spaces for tabs
	bars  int
	image bool // one has begun
	// Whether the text is inside a link, a code span or emphasis, or is the data of an image.
	inLink, inCode, inEmphasis, inData bool
}

// add takes more text, and calls begin for each page after the first.
func (p *pager) add(text string, begin func(offset int, o opening)) {
	for i := range len(text) {
		b, before := text[i], byte(p.recent)
		if p.weight >= pageWeight && p.weight-pageWeight >= patience*p.placeBefore(b) {
			begin(p.offset, p.opening())
			p.weight = 0
		}
		p.offset++
		p.recent = p.recent<<8 | uint64(b)
		switch {
		case b == '\n' && before == '\r':
		case b == '\n' || b == '\r':
			p.nesting.read(p.line.head)
			p.line = openLine{head: p.line.head[:0]}
			p.weight += markWeight * (1 + p.nesting.depth)
		case p.line.inData && (isASCIIWord(rune(b)) || b == '+' || b == '/' || b == '='): // it is not shown
		default:
			p.weight += weights[b]
			p.noteByte(b, before)
		}
	}
}

func (p *pager) noteByte(b, before byte) {
	const base64Start = 0x3b6261736536342c // ";base64,"
	l := &p.line
	if len(l.head) < headBytes && b != '\t' {
		l.head = append(l.head, b)
	} else if len(l.head) < headBytes {
		l.head = append(l.head, "    "[len(l.head)%4:]...)
	}
	l.inData = false
	switch b {
	case '|':
		l.bars++
	case '[':
		l.inLink, l.image = true, before == '!'
	case ']':
		l.inLink = false
	case '`':
		l.inCode = l.inCode != (before != b)
	case '*':
		l.inEmphasis = l.inEmphasis != (before != b)
	case ',':
		if p.recent == base64Start && l.image && !l.inCode {
			leaf := p.nestingInLine().leaf
			l.inData = leaf != fencedLeaf && leaf != indentedLeaf
		}
	}
}

// placeBefore says how good a place it is to end a page.
func (p *pager) placeBefore(b byte) int {
	l, n := &p.line, &p.nesting
	switch {
	case l.inData || b == '\n' && byte(p.recent) == '\r':
		return 2 * anywhere
	case b == '\n' || b == '\r':
		return anywhere
	case len(l.head) == 0 && n.leaf == noLeaf:
		return betweenBlocks
	case len(l.head) == 0 && n.leaf != paragraphLeaf:
		return betweenRows
	case len(l.head) == 0 && n.first[0] == "":
		return betweenLines
	case len(l.head) == 0: // the line above may be a table's header
		return betweenSpans
	case len(l.head) < longLine:
		return 2 * anywhere
	case b == ' ' && !l.inLink && !l.inCode && !l.inEmphasis:
		return betweenSpans
	case b == ' ':
		return betweenWords
	case utf8.RuneStart(b):
		return betweenCharacters
	}
	return anywhere + 1
}

// nestingInLine is what will be open once the line has been read.
func (p *pager) nestingInLine() *nesting {
	n := p.nesting
	n.read(p.line.head)
	return &n
}

func (p *pager) opening() opening {
	if len(p.line.head) == 0 {
		return p.nesting.opening(false, 0)
	}
	cells := p.line.bars
	if bytes.HasPrefix(bytes.TrimLeft(p.line.head, "> "), []byte("|")) {
		cells--
	}
	return p.nestingInLine().opening(true, cells)
}
