package markdown

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// wholeCells hides from the table parser each pipe that does not divide cells: one in code or a
// formula, and one past the last column, where GitHub would drop the rest of the row.
type wholeCells struct{ parser.ParagraphTransformer }

// otherSource is a reader that gives another source of the same length.
type otherSource struct {
	text.Reader
	source []byte
}

func (o otherSource) Source() []byte { return o.source }

var alignments = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$`)

func (w wholeCells) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source, rows := reader.Source(), lines(paragraph)
	delimiter := slices.IndexFunc(rows, func(row text.Segment) bool {
		return row != rows[0] && bytes.ContainsAny(row.Value(source), "|:") && alignments.Match(row.Value(source))
	})
	if delimiter < 0 {
		return
	}
	columns := 1 + bytes.Count(bytes.Trim(rows[delimiter].Value(source), "| \t\n"), []byte("|"))
	source = slices.Clone(source)
	for i, row := range rows {
		if i == delimiter {
			continue
		}
		line := bytes.TrimSpace(source[row.Start:row.Stop])
		if i < delimiter {
			hidePipes(line, len(line))
		} else {
			hidePipes(line, columns)
		}
		copy(line, bytes.ReplaceAll(line, []byte("-"), []byte("x"))) // so that the parser finds the same delimiter row
	}
	w.ParagraphTransformer.Transform(paragraph, otherSource{reader, source}, pc)
}

func hidePipes(row []byte, columns int) {
	protectedUpTo := 0
	for at := 0; at < len(row); at++ {
		inside := at < protectedUpTo
		switch {
		case row[at] == '|' && at > 0 && at < len(row)-1 && row[at-1] != '\\':
			if inside || columns <= 1 {
				row[at] = 'x'
			} else {
				columns--
			}
		case inside:
		case row[at] == '`':
			protectedUpTo = at + codeSpanLength(row[at:])
		case row[at] == '$':
			// Without a letter it may be a row of price classes: |$|$$|.
			if length, _ := dollarFormula(row, at); bytes.ContainsFunc(row[at:at+length], isWord) {
				protectedUpTo = at + length
			}
		case bytes.HasPrefix(row[at:], []byte(`\(`)):
			protectedUpTo = at + bytes.Index(row[at:], []byte(`\)`))
		case row[at] == '\\':
			at++
		}
	}
}

// cellBreakParser reads <br> in a cell, which has no other way to break a line.
type cellBreakParser struct{}

var cellBreak = regexp.MustCompile(`^(?i:<br ?/?>)`)

func (cellBreakParser) Trigger() []byte { return []byte{'<'} }

func (cellBreakParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if found := cellBreak.Find(line); found != nil && parent.Kind() == table.KindTableCell {
		return takeVerbatim(block, "br", len(found))
	}
	return nil
}
