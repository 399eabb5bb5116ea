package markdown

import (
	"bytes"
	"strconv"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/yourcall/yourcall/app/wire"
)

const writtenNumber = "number"

// numberedItems notes each item's number. The parser keeps only that of a list's first.
type numberedItems struct{ parser.BlockParser }

func (n numberedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := n.BlockParser.Open(parent, reader, pc)
	if end := bytes.IndexAny(line, ".)"); item != nil && end > 0 {
		if number, err := strconv.Atoi(string(bytes.TrimSpace(line[:end]))); err == nil {
			item.SetAttributeString(writtenNumber, number)
		}
	}
	return item, state
}

// numbers gives each item of a list the number that was written, except that a repeated 1 or 0 counts up.
func (t *tree) numbers(list *ast.List) map[ast.Node]int {
	numbers, previous := map[ast.Node]int{}, 0
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		attribute, _ := item.AttributeString(writtenNumber)
		written, _ := attribute.(int)
		switch {
		case item == list.FirstChild():
			numbers[item] = t.firstNumber(list)
		case written == previous && written <= 1:
			numbers[item] = numbers[item.PreviousSibling()] + 1
		default:
			numbers[item] = written
		}
		previous = written
	}
	return numbers
}

// firstNumber is the number of a list's first item, which may be one from the opening.
func (t *tree) firstNumber(list *ast.List) int {
	depth := 0
	for above := list.Parent(); above != t.root; above = above.Parent() {
		depth++
	}
	if depth < len(t.opening.open) && t.opening.open[depth].tag == "ol" && t.start(list) <= t.from {
		return t.opening.open[depth].number
	}
	return list.Start
}

// keepJumps starts a list at its first item's number, and leaves a number only on the items that
// counting would get wrong.
func keepJumps(list *wire.Node) {
	next := 0
	for i := range list.Children {
		item := &list.Children[i]
		number, _ := strconv.Atoi(item.Attr)
		if i == 0 {
			list.Attr = item.Attr
		}
		if i == 0 || number == next {
			item.Attr = ""
		}
		next = number + 1
	}
}
