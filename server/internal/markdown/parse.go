package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	maxDepth   = 16 // of blocks, and again of the marks inside one
	maxColumns = 64
)

// grammar is GitHub's Markdown without HTML, task lists and link references, which all stay text.
// A reference could change a block that was frozen long before. docs/replies.md lists where it keeps
// characters that GitHub would take for marks.
var grammar = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(notInFormula{notASign{notUnderTable{parser.NewSetextHeadingParser()}}}, 100),
		util.Prioritized(notInFormula{parser.NewThematicBreakParser()}, 200),
		util.Prioritized(notInFormula{notASign{depthLimit{parser.NewListParser()}}}, 300),
		util.Prioritized(numberedItems{parser.NewListItemParser()}, 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(notInFormula{notASign{depthLimit{parser.NewBlockquoteParser()}}}, 800),
		util.Prioritized(formulaParagraphs{parser.NewParagraphParser()}, 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(watchedCodeSpans{parser.NewCodeSpanParser()}, 100),
		util.Prioritized(formulaParser{}, 110),
		util.Prioritized(backslashParser{}, 120),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(cellBreakParser{}, 290),
		util.Prioritized(onlyAddresses{parser.NewAutoLinkParser()}, 300),
		util.Prioritized(addressParser{}, 310),
		util.Prioritized(carefulMarks{parser.NewEmphasisParser()}, 500),
		util.Prioritized(carefulMarks{extension.NewStrikethroughParser()}, 500),
		util.Prioritized(newEmailParser(), 999),
	),
	parser.WithParagraphTransformers(util.Prioritized(columnLimit{wholeCells{extension.NewTableParagraphTransformer()}}, 200)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
)

// depthLimit leaves a container's marker as text past maxDepth.
type depthLimit struct{ parser.BlockParser }

func (s depthLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// notUnderTable reads dashes under a table as a rule. The parser would make a heading of the line
// above the table, and put it below.
type notUnderTable struct{ parser.BlockParser }

var delimiterRow = regexp.MustCompile(`^[-:|\s]*[|:][-:|\s]*$`)

func (n notUnderTable) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); len(bytes.Trim(line, "-= \t\n")) == 0 {
		if above, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph); ok {
			for _, line := range lines(above) {
				if delimiterRow.Match(line.Value(reader.Source())) {
					return nil, parser.NoChildren
				}
			}
		}
	}
	return n.BlockParser.Open(parent, reader, pc)
}

// columnLimit leaves a very wide table as text: the parser pads every row to the header's width.
type columnLimit struct{ parser.ParagraphTransformer }

func (n columnLimit) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	for _, line := range lines(paragraph) {
		if bytes.Count(line.Value(reader.Source()), []byte("|")) > maxColumns+1 {
			return
		}
	}
	n.ParagraphTransformer.Transform(paragraph, reader, pc)
}

// tree is a parsed tail. Only what lies in source[from:to] is shown or spoken.
type tree struct {
	root     ast.Node
	source   []byte
	from, to int
	opening  opening
	// undecided has the places of the code spans and formulas that more text may yet close.
	undecided []int
}

func (s *Stream) parse(source []byte) *tree {
	pc := parser.NewContext()
	t := &tree{source: source, from: len(s.opening.source), to: len(source), opening: s.opening}
	pc.Set(undecidedKey, &t.undecided)
	t.root = grammar.Parse(text.NewReader(source), parser.WithContext(pc))
	return t
}

// holds reports whether a place is in the part that counts.
func (t *tree) holds(at int) bool { return t.from <= at && at < t.to }

// clip gives the part of source[start:stop] that counts.
func (t *tree) clip(start, stop int) []byte {
	if start, stop = max(start, t.from), min(stop, t.to); start < stop {
		return t.source[start:stop]
	}
	return nil
}

func lines(n ast.Node) []text.Segment { return n.Lines().Sliced(0, n.Lines().Len()) }

func (t *tree) lineStart(at int) int {
	return bytes.LastIndexByte(t.source[:min(max(at, 0), len(t.source))], '\n') + 1
}

// lineEnd is the index of the next line feed, or the end of the source.
func (t *tree) lineEnd(at int) int {
	at = min(at, len(t.source))
	if i := bytes.IndexByte(t.source[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(t.source)
}

// start is where a block's first line begins.
func (t *tree) start(n ast.Node) int {
	if n.Kind() == table.KindTable { // its own position is that of the paragraph it was found in
		n = n.FirstChild()
	}
	return t.lineStart(n.Pos())
}

func (t *tree) lastBlockStart() int {
	if t.root.ChildCount() < 2 {
		return 0
	}
	return t.start(t.root.LastChild())
}

func isContainer(n ast.Node) bool {
	kind := n.Kind()
	return kind == ast.KindDocument || kind == ast.KindBlockquote || kind == ast.KindList || kind == ast.KindListItem
}

func isCode(n ast.Node) bool {
	return n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock
}

func isRow(n ast.Node) bool {
	return n.Kind() == table.KindTableRow || n.Kind() == table.KindTableHeader
}
