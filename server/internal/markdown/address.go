package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	safeAddress = regexp.MustCompile(`^(?:(?i:http)[sS]?://|(?i:mailto):)[^\x00-\x1f\x7f]+$`)
	webAddress  = regexp.MustCompile(`^(?i:https?://[\pL\d\[]|www\.[\pL\d-]+\.\pL)`)
)

// isAddress reports whether a link's text is a web address and nothing more.
func isAddress(text string) bool { return webAddress.MatchString(text) && !strings.Contains(text, " ") }

// newEmailParser is goldmark's linkifier, for mail addresses only. It finds a web address only after
// a space, and ends one at the first letter outside ASCII.
func newEmailParser() parser.InlineParser {
	nothing := regexp.MustCompile(`^\z.`)
	return extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(nothing), extension.WithLinkifyWWWRegexp(nothing))
}

// onlyAddresses leaves the angle brackets on what is no link, such as <std::vector> or <user@host>.
type onlyAddresses struct{ parser.InlineParser }

func (o onlyAddresses) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if link, ok := o.InlineParser.Parse(parent, block, pc).(*ast.AutoLink); ok && safeAddress.Match(link.URL(block.Source())) {
		return link
	}
	return nil
}

// addressParser links a bare web address. Only punctuation can start a parser, so it begins at the
// colon or dot, and takes the letters before that back from the text.
type addressParser struct{}

func (addressParser) Trigger() []byte { return []byte(":.") }

func (addressParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	source := block.Source()
	_, line := block.PeekLine()
	before, ok := parent.LastChild().(*ast.Text)
	if !ok || before.Segment.Stop != line.Start {
		return nil
	}
	start := line.Start
	for start > before.Segment.Start && isASCIIWord(rune(source[start-1])) {
		start--
	}
	www := source[line.Start] == '.'
	if n := line.Start - start; n < len("www") || n > len("https") || !webAddress.Match(source[start:line.Stop]) ||
		start > 0 && (source[start-1] == '+' || www && oneOf(rune(source[start-1]), `./\@-`)) {
		return nil
	}
	trailing := `?!.,:;*~'`
	if open := pc.LastDelimiter(); open != nil && open.Char == '_' {
		trailing += "_"
	}
	address := bytes.TrimRight(source[start:start+addressLength(source[start:line.Stop])], trailing)
	if !webAddress.Match(address) {
		return nil
	}
	before.Segment.Stop = start
	block.Advance(start + len(address) - line.Start)
	link := ast.NewAutoLink(ast.AutoLinkURL, ast.NewTextSegment(text.NewSegment(start, start+len(address))))
	if link.SetPos(start); www {
		link.Protocol = []byte("http")
	}
	return link
}

// addressLength finds where the sentence around an address takes over. Chinese or Japanese follows
// with no space, so such a letter belongs to the address only if it starts a part, as in /wiki/北京.
func addressLength(text []byte) int {
	depth, before := 0, ' '
	for at, r := range string(text) {
		switch {
		case oneOf(r, "([{"):
			depth++
		case oneOf(r, ")]}"):
			if depth--; depth < 0 {
				return at
			}
		case r <= ' ', oneOf(r, "<>\"`|\\\x7f"), r == '*' && before == '*',
			r >= utf8.RuneSelf && !isWord(r) && !unicode.In(r, unicode.Mn, unicode.Mc):
			return at
		case isUnspaced(r) && !isUnspaced(before) && !oneOf(before, "/=#_-+("):
			return at
		}
		before = r
	}
	return len(text)
}

var imageData = regexp.MustCompile(`!\[[^\]]*\]\(data:[\w/+.-]+;base64,([A-Za-z0-9+/=]+)$`)

// imageDataStart is where the data begins of an image that the tree ends inside, or the tree's end.
// The data is never shown, and would not fit in a tail.
func (t *tree) imageDataStart() int {
	if leaf := t.lastLeaf(); leaf != nil && !isCode(leaf) && t.firstUndecided(leaf) == len(t.source) {
		if found := imageData.FindSubmatchIndex(t.source[t.from:]); found != nil {
			return t.from + found[2]
		}
	}
	return t.to
}

// endsInAddress reports whether a cut at the given place divides a bare address.
func (t *tree) endsInAddress(leaf ast.Node, at int) bool {
	if leaf == nil {
		return false
	}
	link, ok := leaf.LastChild().(*ast.AutoLink)
	if !ok {
		return false
	}
	_, stop := t.span(link)
	return stop == at
}
