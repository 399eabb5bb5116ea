package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// carefulMarks lets a parser of *, _ or ~ take a run for a mark only where markRun.roles agrees.
type carefulMarks struct{ parser.InlineParser }

func (c carefulMarks) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	node := c.InlineParser.Parse(parent, block, pc)
	if delimiter, ok := node.(*parser.Delimiter); ok {
		delimiter.CanOpen, delimiter.CanClose = runAt(block.Source(), delimiter.Segment.Start).roles()
	}
	return node
}

// markRun is a run of one of *, _ and ~, with its surroundings.
type markRun struct {
	mark          byte
	length        int
	before, after rune   // a space at either end of the source
	head, tail    []byte // the rest of its word on each side
	lead          []byte // the text before it, as far back as a word may be long
}

func runAt(source []byte, at int) markRun {
	start, stop := at, at
	for start > 0 && source[start-1] == source[at] && (start < 2 || source[start-2] != '\\') {
		start--
	}
	for stop < len(source) && source[stop] == source[at] {
		stop++
	}
	run := markRun{source[at], stop - start, ' ', ' ', wordBefore(source, start), wordAfter(source, stop), source[max(0, start-longestWord):start]}
	if start > 0 {
		run.before, _ = utf8.DecodeLastRune(source[:start])
	}
	if stop < len(source) {
		run.after, _ = utf8.DecodeRune(source[stop:])
	}
	return run
}

// roles reports whether the run may open and close emphasis. It differs from CommonMark in two ways.
// Punctuation does not count beside scripts that have no spaces to put around a mark. And a run that
// may be part of a sum, a glob, a range or a name stays text, since a stray mark costs less than a lost one.
func (r markRun) roles() (opens, closes bool) {
	spaceBefore, spaceAfter := unicode.IsSpace(r.before), unicode.IsSpace(r.after)
	punctBefore, punctAfter := util.IsPunctRune(r.before), util.IsPunctRune(r.after)
	unspaced := r.mark != '_' && (isUnspaced(r.before) || isUnspaced(r.after))
	opens = !spaceAfter && (!punctAfter || spaceBefore || punctBefore || unspaced)
	closes = !spaceBefore && (!punctBefore || spaceAfter || punctAfter || unspaced)

	if r.before == r.after && oneOf(r.before, `"'/\-`) || r.length > 3 { // "*", a/**/b, or a masked number
		return false, false
	}
	afterOperand := isASCIIWord(r.before) || oneOf(r.before, ")]}^")
	opens = opens && !oneOf(r.after, ")]},;") && (!afterOperand || r.after >= utf8.RuneSelf && r.length > 1)
	closes = closes && !oneOf(r.before, "([{^") && (!afterOperand || r.after < '0' || r.after > '9')

	opens, closes = opens && !r.startsName(), closes && !r.endsName()

	switch {
	case r.mark == '~':
		return opens && r.length == 2, closes && r.length == 2
	case r.mark == '_':
		plain := !r.inName()
		return opens && plain && !isWord(r.before) && !oneOf(r.before, `./\`), closes && plain && !isWord(r.after)
	case r.length == 1:
		glob := oneOf(r.after, `./\`) && !bytes.HasPrefix(r.tail, []byte("..")) || string(r.tail) == "~" ||
			r.after == '_' && bytes.Contains(r.tail, []byte("."))
		product := isASCIIWord(r.after) && !isUnspaced(r.before) || isWord(r.before) && isWord(r.after) || afterOperand && r.after == '('
		return opens && !glob && !oneOf(r.before, `./\=`), closes && !product && !oneOf(r.before, `/\`)
	}
	glob := oneOf(r.after, `/\`) && (bytes.Contains(r.tail, []byte("/*")) || bytes.Contains(r.tail, []byte(`\*`))) ||
		oneOf(r.before, `/\`) && !isWord(r.after)
	return opens && !glob, closes || oneOf(r.before, ":%`") && unicode.IsLetter(r.after) // **Note:**text
}

const cTypes = `\b(?:char|void|u?int\d*|float|bool|FILE|\w+_t)`

var (
	typeThenSpace = regexp.MustCompile(`(?:` + cTypes + `|\bdouble|\bconst|\bstruct \w+) $`)
	wholeType     = regexp.MustCompile(`^\(?` + cTypes + `$`)
	commonField   = regexp.MustCompile(`^(?:id|rev|source|index|blank|self)\b`)
	twoNames      = regexp.MustCompile(`\b_[a-z]\w*(?:,|,? and|,? or| vs\.?) [a-z]\w*$`)
)

// startsName reports whether the run is that of a pointer, as in "char *p", or of a field such as _id.
func (r markRun) startsName() bool {
	if r.mark == '_' {
		return r.length == 1 && commonField.Match(r.tail)
	}
	return r.mark == '*' && r.before == ' ' && !bytes.Contains(r.tail, []byte("*")) && typeThenSpace.Match(r.lead)
}

// endsName reports whether the run is the last in "char*", in "Node *a, Node*" or in "_old and new_".
func (r markRun) endsName() bool {
	if r.length > 1 || !isASCIIWord(r.before) {
		return false
	}
	if r.mark == '_' {
		return twoNames.Match(r.lead)
	}
	line := r.lead[bytes.LastIndexByte(r.lead, '\n')+1:]
	return wholeType.Match(r.head) || unicode.IsUpper(rune(r.head[0])) && bytes.Contains(line, []byte(string(r.head)+" *"))
}

// inName reports whether underscores belong to a name such as __init__ or _snake_case_.
func (r markRun) inName() bool {
	inName := func(c rune) bool { return c == '_' || isASCIIWord(c) }
	head := r.head[len(bytes.TrimRightFunc(r.head, inName)):]
	tail := r.tail[:len(r.tail)-len(bytes.TrimLeftFunc(r.tail, inName))]
	name := string(head) + strings.Repeat("_", r.length) + string(tail)
	return strings.Contains(strings.Trim(name, "_"), "_") || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// longestWord bounds each look at the word around a character, which keeps parsing linear.
const longestWord = 128

func wordBefore(source []byte, at int) []byte {
	start := at
	for start > max(0, at-longestWord) && source[start-1] > ' ' {
		start--
	}
	return source[start:at]
}

// wordAfter ends where ASCII does, because speech waits no longer than that for a word's end.
func wordAfter(source []byte, at int) []byte {
	stop := at
	for stop < min(len(source), at+longestWord) && source[stop] > ' ' && source[stop] < utf8.RuneSelf {
		stop++
	}
	return source[at:stop]
}

func oneOf(r rune, set string) bool { return strings.ContainsRune(set, r) }

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isASCIIWord(r rune) bool { return r < utf8.RuneSelf && isWord(r) }

// isUnspaced covers the letters and punctuation of Chinese, Japanese, Korean and Thai.
func isUnspaced(r rune) bool {
	return 0x3000 <= r && r <= 0x30FF || 0xFF00 <= r && r <= 0xFFEF ||
		r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hangul, unicode.Thai)
}
