package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// backslashParser keeps a backslash that CommonMark would drop, unless it escapes one of Markdown's marks.
type backslashParser struct{}

func (backslashParser) Trigger() []byte { return []byte{'\\'} }

func (backslashParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	switch {
	case len(line) < 2 || !util.IsPunct(line[1]) || escapes(block.Source(), segment.Start):
		return nil
	case line[1] == '\\':
		return takeVerbatim(block, "", 2)
	}
	return takeVerbatim(block, "", 1)
}

// escapes reports whether the backslash at source[at] keeps the punctuation after it from being a mark.
func escapes(source []byte, at int) bool {
	switch mark := rune(source[at+1]); {
	case mark == '|': // a table needs this one even in a path
		return true
	case oneOf(mark, "*_~`[]<>#&$!"):
		return !inPath(source, at)
	case oneOf(mark, "-+=.)"): // these are marks only as the start of a line
		number := bytes.TrimLeft(wordBefore(source, at), "0123456789")
		return len(number) == 0 && len(wordAfter(source, at+2)) == 0 && oneOf(mark, "-+=") == (len(wordBefore(source, at)) == 0)
	}
	return false
}

var (
	pathStart      = regexp.MustCompile(`(?:^|\W)[A-Za-z]:$|(?:^|[("'])(?:\.\.?|~)$|%$|\bHK(?:U|EY_\w+|[A-Z]{2}):?$`)
	capitals       = regexp.MustCompile(`^\W*[A-Z]{3,}$`) // as in DOMAIN\*
	pathWithSpaces = regexp.MustCompile(`\b[A-Za-z]:\\[^\n,;:]*$`)
	fileGlob       = regexp.MustCompile(`^\\\*\.[\w*]`)
)

// inPath reports whether a backslash is in a word such as C:\*.log or \d+\$: one that starts as
// a Windows path does, goes on with one, or has a backslash that cannot be an escape.
func inPath(source []byte, at int) bool {
	head := wordBefore(source, at)
	word := source[at-len(head) : at+len(wordAfter(source, at))]
	for i := 1; i < len(word); i++ {
		if word[i-1] == '\\' && (word[i] == '\\' || !util.IsPunct(word[i])) {
			return true
		}
	}
	start, _, _ := bytes.Cut(word, []byte{'\\'})
	if pathStart.Match(start) || capitals.Match(head) && bytes.HasPrefix(source[at:], []byte(`\*`)) && len(start) == len(head) {
		return true
	}
	before := source[max(0, at-longestWord):at]
	return len(head) > 0 && (fileGlob.Match(word[len(head):]) || bytes.Contains(before, []byte(`:\`)) && pathWithSpaces.Match(before))
}

// endsLineAsText reports whether source[at] is a backslash that ends a path or continues a command,
// and so is more than Markdown's line break.
func endsLineAsText(source []byte, at int) bool {
	return at > 0 && at < len(source) && source[at] == '\\' && (source[at-1] == ' ' || inPath(source, at))
}
