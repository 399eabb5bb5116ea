package markdown

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/yourcall/yourcall/app/wire"
)

func tag(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Heading:
		return "h" + strconv.Itoa(n.Level)
	case *ast.List:
		if n.IsOrdered() {
			return "ol"
		}
		return "ul"
	case *ast.ListItem:
		return "li"
	case *ast.Blockquote:
		return "blockquote"
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return "pre"
	case *ast.ThematicBreak:
		return "hr"
	case *table.Table:
		return "table"
	}
	return "p"
}

func (t *tree) blocks() []wire.Node {
	blocks := withMarks(t.children(t.root, t.opening.open))
	setDirections(blocks, "")
	return blocks
}

// children converts the blocks in a container. Open is what the first of them may continue.
func (t *tree) children(parent ast.Node, open []reopened) []wire.Node {
	var nodes []wire.Node
	var numbers map[ast.Node]int
	if list, ok := parent.(*ast.List); ok && list.IsOrdered() {
		numbers = t.numbers(list)
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		start := t.start(n)
		if start >= t.to {
			break
		}
		node, inner := wire.Node{Tag: tag(n)}, []reopened(nil)
		// An item that goes on has its marker in the opening.
		if len(open) > 0 && open[0].tag == node.Tag && (start < t.from || start == t.from && node.Tag != "li") {
			node.Continues, inner = true, open[1:]
		}
		t.fill(&node, n, inner)
		if node.Tag == "ol" {
			keepJumps(&node)
		} else if numbers != nil {
			node.Attr = strconv.Itoa(numbers[n])
		}
		switch empty := node.Text == "" && node.Children == nil; {
		case empty && start < t.from: // it is all opening
		case n.Kind() == ast.KindTextBlock: // the paragraph of a tight list's item
			nodes = append(nodes, node.Children...)
		default:
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (t *tree) fill(node *wire.Node, n ast.Node, open []reopened) {
	switch {
	case isContainer(n):
		node.Children = t.children(n, open)
	case isCode(n):
		var code []byte
		for _, line := range lines(n) {
			if line.Start >= t.from && line.Start < t.to {
				code = append(code, strings.Repeat(" ", line.Padding)...)
			}
			code = append(code, t.clip(line.Start, line.Stop)...)
		}
		node.Text = valid(code)
		if fenced, ok := n.(*ast.FencedCodeBlock); ok {
			node.Attr = marked(unescape(fenced.Language(t.source)))
		}
	case n.Kind() == table.KindTable:
		node.Children = t.table(n)
	default:
		node.Children = t.inlines(nil, n, 0, false)
	}
}

func (t *tree) table(n ast.Node) []wire.Node {
	whole := *t // a table that goes on repeats the header from its opening
	whole.from = 0
	parts := []wire.Node{{Tag: "thead", Children: []wire.Node{whole.row(n.FirstChild(), "th")}}}
	body := wire.Node{Tag: "tbody"}
	for row := n.FirstChild().NextSibling(); row != nil && t.start(row) < t.to; row = row.NextSibling() {
		body.Children = append(body.Children, t.row(row, "td"))
	}
	if body.Children != nil {
		parts = append(parts, body)
	}
	return parts
}

func (t *tree) row(n ast.Node, cellTag string) wire.Node {
	row := wire.Node{Tag: "tr"}
	for cell := n.FirstChild(); cell != nil && cell.Lines().Len() > 0; cell = cell.NextSibling() {
		node := wire.Node{Tag: cellTag, Children: t.inlines(nil, cell, 0, false)}
		if alignment := cell.(*table.TableCell).Alignment; alignment != table.AlignNone {
			node.Attr = alignment.String()
		}
		row.Children = append(row.Children, node)
	}
	return row
}
