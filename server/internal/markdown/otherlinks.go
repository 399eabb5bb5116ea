package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"

	"github.com/yourcall/yourcall/app/wire"
)

var (
	// notRelative matches an address that is empty, has a scheme or a host, or has characters that a browser would drop.
	notRelative = regexp.MustCompile(`^$|^[^/?#]*:|^[/\\]{2}|^ |[\x00-\x1f\x7f]`)
	windowsPath = regexp.MustCompile(`\\[\pL\d]`)
)

// withOtherLink appends a link that has no web or mail address. A relative one is left for the widget
// to judge, and any other becomes text.
func (t *tree) withOtherLink(nodes []wire.Node, n *ast.Link, depth int, inLink bool) []wire.Node {
	address := destination(n.Destination)
	relative := !notRelative.MatchString(address) && !inLink && depth < maxDepth
	label := t.inlines(nil, n, depth+1, inLink || relative)
	switch {
	case !t.holds(n.Pos()):
		return joined(nodes, label)
	case t.isCall(n):
		return withText(nodes, "["+textOf(label)+"]("+valid(n.Destination)+")")
	case !relative:
		return withText(joined(nodes, label), addressBeside(label, address))
	case label == nil:
		label = withText(nil, address)
	}
	return append(nodes, wire.Node{Tag: "link", Attr: address, Children: label})
}

// isCall reports whether what has the form of a link is code such as handlers[name](event).
func (t *tree) isCall(n *ast.Link) bool {
	return n.Pos() > 0 && (isASCIIWord(rune(t.source[n.Pos()-1])) || oneOf(rune(t.source[n.Pos()-1]), "])"))
}

// destination resolves an address's escapes, unless its backslashes divide a path.
func destination(source []byte) string {
	if windowsPath.Match(source) {
		return valid(source)
	}
	return unescape(source)
}

// addressBeside is what follows the label of a link that is not made. It is empty if the label says the same.
func addressBeside(label []wire.Node, address string) string {
	if address == "" || address == textOf(label) {
		return ""
	}
	return " (" + address + ")"
}
