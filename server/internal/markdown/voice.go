package markdown

import (
	"bytes"
	"strconv"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// voice passes a reply's prose to the sentence splitter. It passes each byte once, and only when
// later text can no longer change what that byte means.
type voice struct {
	splitter
	readUpTo  int // how much of the tail has been read
	rows      int // how many of the latest table's have been begun
	replyOver bool
}

// readTail passes on the tail's prose. The block that is still growing, if any, is read only as far
// as stableUpTo.
func (v *voice) readTail(t *tree, open ast.Node, stableUpTo int) {
	v.readUpTo = max(v.readUpTo, t.from)
	v.block(t, t.root, open, stableUpTo)
	if open == nil && t.to == len(t.source) {
		v.endBlock()
	}
}

// wholeWords is where the last word begins, which may be the start of an entity or an address.
// Chinese and Japanese have no spaces to wait for.
func wholeWords(source []byte) int {
	return len(bytes.TrimRightFunc(source, func(r rune) bool { return !isSpace(r) && r < 0x2E80 }))
}

func (v *voice) block(t *tree, n, open ast.Node, stableUpTo int) {
	unread := n != t.root && t.start(n) >= v.readUpTo
	switch {
	case n.Kind() == ast.KindListItem && !n.HasChildren(): // such as the whole answer "42."
		if unread && (v.replyOver || !isLast(n)) {
			v.sayNumbers(t, n)
			v.endBlock()
			v.readUpTo = t.start(n) + 1
		}
	case isContainer(n) || n.Kind() == table.KindTable:
		for child := n.FirstChild(); child != nil && t.start(child) < t.to; child = child.NextSibling() {
			v.block(t, child, open, stableUpTo)
		}
	case isCode(n):
		if unread && n != open {
			v.sayNumbers(t, n)
			v.announce(words.New("markdown.code"))
			v.readUpTo = t.start(n) + 1
		}
	default:
		v.prose(t, n, n == open, stableUpTo)
	}
}

// isLast reports whether nothing follows n in its tree.
func isLast(n ast.Node) bool {
	return n == nil || n.NextSibling() == nil && isLast(n.Parent())
}

// prose reads a paragraph, a heading or a row.
func (v *voice) prose(t *tree, n ast.Node, open bool, stableUpTo int) {
	start, end := n.Pos(), t.lineEnd(n.Pos())
	if !isRow(n) && n.Lines().Len() > 0 {
		start, end = n.Lines().At(0).Start, t.lineEnd(n.Lines().At(n.Lines().Len()-1).Start)
	}
	part := *t
	if part.from = v.readUpTo; open {
		part.to = min(t.to, stableUpTo)
	}
	if end+1 < v.readUpTo || open && part.to <= start {
		return
	}
	unread := t.start(n) >= v.readUpTo
	if unread {
		v.sayNumbers(t, n)
	}
	if isRow(n) {
		v.row(&part, n, unread)
	} else {
		v.nodes(part.inlines(nil, n, 0, false), false)
	}
	switch {
	case !open && isRow(n):
		v.pause('.')
		v.endBlock()
	case !open:
		v.endBlock()
	case part.to > part.from && oneOf(rune(t.source[part.to-1]), " \t\n"):
		v.say(" ") // the parser trims it
	}
	v.readUpTo = max(v.readUpTo, min(end, part.to))
}

// sayNumbers says the number of each item of an ordered list that n begins, outermost first.
func (v *voice) sayNumbers(t *tree, n ast.Node) {
	parent := n.Parent()
	if parent == nil {
		return
	}
	if n.PreviousSibling() == nil {
		v.sayNumbers(t, parent)
	}
	if list, ok := parent.(*ast.List); ok && list.IsOrdered() && t.start(n) >= t.from {
		v.sayNumber(t.numbers(list)[n])
	}
}

// row names a row and its empty cells, so that a listener can tell where each value belongs.
func (v *voice) row(t *tree, row ast.Node, unread bool) {
	switch {
	case unread && row.Kind() == table.KindTableHeader:
		v.rows = 0
		v.sayPhrase(words.New("markdown.columns"))
	case unread:
		v.rows++
		v.sayPhrase(words.New("markdown.row", "row", strconv.Itoa(v.rows)))
	}
	for cell := row.FirstChild(); cell != nil && cell.Lines().Len() > 0; cell = cell.NextSibling() {
		if t.holds(cell.Pos()) {
			if cell == row.FirstChild() {
				v.put(' ')
			} else {
				v.pause(',')
			}
			if !cell.HasChildren() {
				v.sayPhrase(words.New("markdown.blank"))
			}
		}
		v.nodes(t.inlines(nil, cell, 0, false), true)
	}
}

// nodes speaks what is shown, so that the two cannot differ.
func (v *voice) nodes(nodes []wire.Node, inCell bool) {
	for _, node := range nodes {
		switch {
		case node.Tag == "br" && inCell:
			v.pause(';')
		case node.Tag == "br":
			v.say(" ")
		case node.Tag == "image":
			v.sayPhrase(wire.ImagePhrase(node.Attr))
		case node.Tag == "del":
			v.sayPhrase(words.New("markdown.struck"))
			v.say(" ")
			v.nodes(node.Children, inCell)
			v.say(" ")
			v.sayPhrase(words.New("markdown.struck.end"))
		case node.Tag == "link":
			v.nodes(node.Children, inCell)
			v.say(addressBeside(node.Children, node.Attr))
		case node.Tag == "math":
			v.sayFormula(node.Text)
		case node.Tag == "a" && isAddress(textOf(node.Children)):
			v.sayPhrase(words.New("markdown.link"))
		default:
			v.say(node.Text)
			v.nodes(node.Children, inCell)
		}
	}
}
