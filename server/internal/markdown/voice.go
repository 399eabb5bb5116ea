package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/yourcall/yourcall/app/words"
)

// voice passes a reply's prose to the sentence splitter. It passes each byte once, and only when
// later text can no longer change what that byte means.
type voice struct {
	splitter
	readUpTo int // how much of the tail has been read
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
	return len(bytes.TrimRightFunc(source, func(r rune) bool { return !unicode.IsSpace(r) && r < 0x2E80 }))
}

func (v *voice) block(t *tree, n, open ast.Node, stableUpTo int) {
	if isContainer(n) || n.Kind() == table.KindTable {
		for child := n.FirstChild(); child != nil && t.start(child) < t.to; child = child.NextSibling() {
			v.block(t, child, open, stableUpTo)
		}
		return
	}
	if isCode(n) {
		if start := t.start(n); n != open && start >= v.readUpTo {
			v.announce(words.New("markdown.code"))
			v.readUpTo = start + 1
		}
		return
	}
	end := t.lineEnd(n.Pos())
	if !isRow(n) && n.Lines().Len() > 0 {
		end = t.lineEnd(n.Lines().At(n.Lines().Len() - 1).Start)
	}
	if end+1 < v.readUpTo {
		return
	}
	part := *t
	if part.from = v.readUpTo; n == open {
		part.to = min(t.to, stableUpTo)
	}
	v.inlines(&part, n)
	if n != open {
		v.endBlock()
	} else if part.to > part.from && unicode.IsSpace(rune(t.source[part.to-1])) && t.source[part.to-1] < utf8.RuneSelf {
		v.say(" ") // the parser trims it
	}
	v.readUpTo = max(v.readUpTo, min(end, part.to))
}

// quotesInJSON keeps an escaped quote from ending a string.
var quotesInJSON = strings.NewReplacer(`\\`, `\\`, `\"`, `'`)

func (v *voice) inlines(t *tree, n ast.Node) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		switch child := child.(type) {
		case *ast.Text:
			text := t.clip(child.Segment.Start, child.Segment.Stop)
			if bytes.IndexByte(text, '\\') >= 0 {
				text = []byte(quotesInJSON.Replace(string(text)))
			}
			v.say(unescape(text))
			if stop := child.Segment.Stop; (child.SoftLineBreak() || child.HardLineBreak()) && t.from <= stop && stop < t.to {
				v.say(" ")
			}
		case *ast.CodeSpan:
			v.say(quotesInJSON.Replace(t.codeSpan(child)))
		case *ast.AutoLink:
			v.say(valid(t.clip(t.span(child))))
		case *table.TableCell:
			if child.HasChildren() && t.from <= child.Lines().At(0).Start && child.Lines().At(0).Start < t.to {
				v.endCell()
			}
			v.inlines(t, child)
		default:
			v.inlines(t, child)
		}
	}
}
