package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// verbatim is source that is kept as it is: a formula, a backslash that escapes nothing, or with the
// tag br, a line break in a cell.
type verbatim struct {
	ast.BaseInline
	tag   string
	lines []text.Segment
	// unclosed is the delimiter that opened a formula whose end has not come.
	unclosed string
}

var kindVerbatim = ast.NewNodeKind("Verbatim")

func (*verbatim) Kind() ast.NodeKind { return kindVerbatim }

func (v *verbatim) Dump(source []byte, level int) { ast.DumpHelper(v, source, level, nil, nil) }

// takeVerbatim makes a node of the next n bytes of the line.
func takeVerbatim(block text.Reader, tag string, n int) *verbatim {
	_, line := block.PeekLine()
	block.Advance(n)
	return &verbatim{tag: tag, lines: []text.Segment{text.NewSegment(line.Start, line.Start+n)}}
}

var (
	environment = regexp.MustCompile(`^\\begin(\{[A-Za-z]{1,20}\*?\})`)
	price       = regexp.MustCompile(`^\$[\d.,]*\d(?:[^\d.,A-Za-z\\^_{($]|[.,]\D)`)
)

// delimiters gives those of a formula that starts the text and may span lines, or nothing.
func delimiters(text []byte) (opener, closer string) {
	if len(text) < 2 || text[0] != '$' && text[0] != '\\' {
		return "", ""
	}
	switch string(text[:2]) {
	case "$$":
		return "$$", "$$"
	case `\(`:
		return `\(`, `\)`
	case `\[`:
		return `\[`, `\]`
	case `\b`:
		if found := environment.FindSubmatch(text); found != nil {
			return string(found[0]), `\end` + string(found[1])
		}
	}
	return "", ""
}

// dollarFormula measures the $…$ at line[at], by Pandoc's rule: no space just inside either sign,
// and no digit after the second. With a length of 0, mayClose says that more of the line could end one.
func dollarFormula(line []byte, at int) (length int, mayClose bool) {
	rest := line[at:]
	if len(rest) < 2 || rest[1] <= ' ' || at > 0 && isASCIIWord(rune(line[at-1])) || price.Match(rest) {
		return 0, false
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '`', '\n':
			return 0, false
		case '$':
			last := i+1 == len(rest)
			if rest[i-1] <= ' ' || !last && isASCIIWord(rune(rest[i+1])) {
				return 0, false
			}
			return i + 1, false
		}
	}
	return 0, true
}

// formulaParser keeps LaTeX as it was written, with its delimiters.
type formulaParser struct{}

func (formulaParser) Trigger() []byte { return []byte(`$\`) }

func (formulaParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, first := block.PeekLine()
	opener, closer := delimiters(line)
	if opener == "" {
		if line[0] != '$' {
			return nil
		}
		length, mayClose := dollarFormula(block.Source()[:first.Stop], first.Start)
		if length > 0 {
			return takeVerbatim(block, "math", length)
		}
		if mayClose {
			markUndecided(pc, first.Start)
		}
		return nil
	}
	alone := standsAlone(block.Source()[:first.Stop], first.Start)
	formula := &verbatim{tag: "math"}
	for skip := len(opener); ; skip = 0 {
		line, segment := block.PeekLine()
		if line == nil {
			break
		}
		if i := bytes.Index(line[skip:], []byte(closer)); i >= 0 {
			formula.lines = append(formula.lines, takeVerbatim(block, "", skip+i+len(closer)).lines...)
			return formula
		}
		formula.lines = append(formula.lines, segment)
		block.AdvanceLine()
	}
	if !alone {
		markUndecided(pc, first.Start)
		return nil
	}
	formula.unclosed = opener
	return formula
}

// notInFormula keeps a line of a formula, such as "=" or "- 1", from starting a block.
type notInFormula struct{ parser.BlockParser }

func (n notInFormula) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// With the parent a list, the line is its next item. A sign that may be no opener, as in
	// "Price: $$", holds back only what would start in its own container.
	if above, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph); ok && parent.Kind() != ast.KindList {
		if open, alone := endsInFormula(above, reader.Source()); alone || open && above.Parent() == parent {
			return nil, parser.NoChildren
		}
	}
	return n.BlockParser.Open(parent, reader, pc)
}

// formulaParagraphs keeps a blank line in a formula from ending its paragraph.
type formulaParagraphs struct{ parser.BlockParser }

func (f formulaParagraphs) Continue(paragraph ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if line, _ := reader.PeekLine(); len(bytes.TrimSpace(line)) == 0 {
		if _, alone := endsInFormula(paragraph, reader.Source()); alone {
			return parser.Continue | parser.NoChildren
		}
	}
	return f.BlockParser.Continue(paragraph, reader, pc)
}

// standsAlone reports whether the opener at source[at] has its line to itself. It is then surely an
// opener, so its formula need not wait for the closer.
func standsAlone(source []byte, at int) bool {
	opener, _ := delimiters(source[at:])
	if after := bytes.TrimLeft(source[at+len(opener):], " \t"); len(after) > 0 && after[0] != '\n' {
		return false
	}
	before := source[bytes.LastIndexByte(source[:at], '\n')+1 : at]
	return len(markers.Find(before)) == len(before)
}

// endsInFormula reports whether a paragraph has an opener with no closer, and whether that stands alone.
func endsInFormula(paragraph ast.Node, source []byte) (open, alone bool) {
	all := lines(paragraph)
	if len(all) == 0 {
		return false, false
	}
	source = source[:all[len(all)-1].Stop]
	for at := all[0].Start; at < len(source); at++ {
		rest := source[at:]
		if opener, closer := delimiters(rest); opener != "" {
			end := bytes.Index(rest[len(opener):], []byte(closer))
			if end < 0 { // the bracket of \[1] is only escaped
				alone = standsAlone(source, at)
				return alone || opener != `\[` || bytes.Count(rest, []byte("[")) > bytes.Count(rest, []byte("]")), alone
			}
			at += len(opener) + end + len(closer) - 1
		} else if rest[0] == '`' {
			at += codeSpanLength(rest) - 1
		} else if rest[0] == '\\' {
			at++
		}
	}
	return false, false
}

// unclosedFormula is the formula that runs to the end of a leaf, or nil.
func unclosedFormula(leaf ast.Node) *verbatim {
	if formula, ok := leaf.LastChild().(*verbatim); ok && formula.unclosed != "" {
		return formula
	}
	return nil
}

// codeSpanLength measures the code span that starts the text, or its backticks if it never closes.
func codeSpanLength(text []byte) int {
	ticks := func(at int) int { return len(text) - at - len(bytes.TrimLeft(text[at:], "`")) }
	opener := ticks(0)
	for at := opener; at < len(text); at++ {
		if text[at] == '`' {
			run := ticks(at)
			if at += run; run == opener {
				return at
			}
		}
	}
	return opener
}
