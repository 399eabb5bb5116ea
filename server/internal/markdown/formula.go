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
	if len(text) < 2 {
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
	// An opener on a line of its own is surely one, so its formula need not wait for the closer.
	before := block.Source()[:first.Start]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	alone := len(bytes.TrimSpace(line)) == len(opener) && len(markers.Find(before)) == len(before)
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
	if above, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph); ok && above.Parent() == parent && above.Lines().Len() > 0 {
		all := lines(above)
		if endsInFormula(reader.Source()[all[0].Start:all[len(all)-1].Stop]) {
			return nil, parser.NoChildren
		}
	}
	return n.BlockParser.Open(parent, reader, pc)
}

func endsInFormula(text []byte) bool {
	for {
		at := bytes.IndexAny(text, "$\\`")
		if at < 0 {
			return false
		}
		text = text[at:]
		length := 1
		if opener, closer := delimiters(text); opener != "" {
			end := bytes.Index(text[len(opener):], []byte(closer))
			if end < 0 { // the bracket of \[1] is only escaped
				return opener != `\[` || bytes.Count(text, []byte("[")) > bytes.Count(text, []byte("]"))
			}
			length = len(opener) + end + len(closer)
		} else if text[0] == '`' {
			length, _ = codeSpanLength(text)
		} else if text[0] == '\\' {
			length = min(2, len(text))
		}
		text = text[length:]
	}
}

// codeSpanLength measures the code span that starts the text, or its backticks if it never closes.
func codeSpanLength(text []byte) (length int, closed bool) {
	ticks := func(at int) int { return len(text) - at - len(bytes.TrimLeft(text[at:], "`")) }
	opener := ticks(0)
	for at := opener; at < len(text); at++ {
		if text[at] == '`' {
			run := ticks(at)
			if at += run; run == opener {
				return at, true
			}
		}
	}
	return opener, false
}
