package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// These look only at how a line starts, because the line above is spoken before this one is whole.
var (
	comparison     = regexp.MustCompile(`^\s*>+(?:=|[-+.~]?[\d\p{Sc}])`)
	quotedItem     = regexp.MustCompile(`^\s*>+\d+[.)]\s`)
	shortUnderline = regexp.MustCompile(`^\s*[-=]{1,2}\s*$`)
	nextTerm       = regexp.MustCompile(`^\s*[-+*>][ \t]+[\d\p{Sc}(]`)
	endsInSum      = regexp.MustCompile(`(?:^|=)[-+*/×÷>\d\p{Sc}%.,()\s]*\d[%)\p{Sc}\s]*$`)
)

// notASign keeps a sign that belongs to a sum or a comparison from starting a block.
type notASign struct{ parser.BlockParser }

func (n notASign) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if isComparison(line) {
		return nil, parser.NoChildren
	}
	if above, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph); ok && above.Parent() == parent && above.Lines().Len() > 0 {
		last := above.Lines().At(above.Lines().Len() - 1)
		// Under an item, the line is more likely to start a list inside it.
		inSum := parent.Kind() != ast.KindListItem && nextTerm.Match(line) && endsInSum.Match(last.Value(reader.Source()))
		if inSum || shortUnderline.Match(line) {
			return nil, parser.NoChildren
		}
	}
	return n.BlockParser.Open(parent, reader, pc)
}

// Continue keeps a quotation from taking the sign for its own mark. The line still joins its paragraph.
func (n notASign) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if line, _ := reader.PeekLine(); node.Kind() == ast.KindBlockquote && ast.IsParagraph(pc.LastOpenedBlock().Node) && isComparison(line) {
		return parser.Close
	}
	return n.BlockParser.Continue(node, reader, pc)
}

func isComparison(line []byte) bool { return comparison.Match(line) && !quotedItem.Match(line) }
