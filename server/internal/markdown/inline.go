package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/yourcall/yourcall/app/wire"
)

// inlines appends the text and marks inside n.
func (t *tree) inlines(nodes []wire.Node, n ast.Node, depth int, inLink bool) []wire.Node {
	for child := n.FirstChild(); child != nil && child.Pos() <= t.to; child = child.NextSibling() {
		var node wire.Node
		switch child := child.(type) {
		case *ast.Text:
			nodes = withText(nodes, unescape(t.clip(child.Segment.Start, child.Segment.Stop)))
			switch {
			case child.Segment.Stop < t.from || child.Segment.Stop >= t.to:
			case child.HardLineBreak():
				if endsLineAsText(t.source, child.Segment.Stop) {
					nodes = withText(nodes, `\`)
				}
				nodes = append(nodes, wire.Node{Tag: "br"})
			case child.SoftLineBreak():
				nodes = withText(nodes, "\n")
			}
			continue
		case *verbatim:
			nodes = t.withVerbatim(nodes, child)
			continue
		case *ast.Image:
			if t.holds(child.Pos()) {
				nodes = append(nodes, t.image(child, inLink))
				if address := destination(child.Destination); !safeAddress.MatchString(address) && !strings.HasPrefix(address, "data:") {
					nodes = withText(nodes, addressBeside(nil, address))
				}
			}
			continue
		case *ast.CodeSpan:
			if code := t.codeSpan(child); code != "" {
				nodes = append(nodes, wire.Node{Tag: "code", Text: code})
			}
			continue
		case *ast.AutoLink:
			address := valid(child.URL(t.source))
			if child.AutoLinkType == ast.AutoLinkEmail {
				address = "mailto:" + address
			}
			node = link(address, inLink)
			node.Children = withText(nil, valid(t.clip(t.span(child))))
		case *ast.Link:
			if node = link(unescape(child.Destination), inLink); node.Tag == "" {
				nodes = t.withOtherLink(nodes, child, depth, inLink)
				continue
			}
		case *ast.Emphasis:
			node.Tag = [...]string{1: "em", 2: "strong"}[child.Level]
		case *table.Strikethrough:
			node.Tag = "del"
		}
		node.Children = t.inlines(node.Children, child, depth+1, inLink || node.Tag == "a")
		if node.Tag == "a" && !child.HasChildren() && node.Children == nil && t.holds(child.Pos()) &&
			child.Kind() != ast.KindAutoLink {
			node.Children = withText(nil, node.Attr)
		}
		if node.Tag != "" && depth < maxDepth && node.Children != nil {
			nodes = append(nodes, node)
			continue
		}
		nodes = joined(nodes, node.Children)
	}
	return nodes
}

// joined appends nodes, and makes one of two texts that meet.
func joined(nodes, more []wire.Node) []wire.Node {
	for _, node := range more {
		if node.Tag == "" {
			nodes = withText(nodes, node.Text)
		} else {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (t *tree) withVerbatim(nodes []wire.Node, n *verbatim) []wire.Node {
	var source []byte
	for _, line := range n.lines {
		source = append(source, t.clip(line.Start, line.Stop)...)
	}
	switch text := valid(source); {
	case text == "" || n.tag == "":
		return withText(nodes, text)
	case n.tag == "br":
		return append(nodes, wire.Node{Tag: "br"})
	default:
		return append(nodes, wire.Node{Tag: n.tag, Text: text})
	}
}

// image is a placeholder, because fetching an address that a model chose could leak the chat. It
// links to the image where it can.
func (t *tree) image(n *ast.Image, inLink bool) wire.Node {
	description := marked(textOf(t.inlines(nil, n, maxDepth, true)))
	image := wire.Node{Tag: "image", Attr: description, Text: wire.ImagePhrase(description).Text}
	if outer := link(unescape(n.Destination), inLink); outer.Tag != "" {
		outer.Children = []wire.Node{image}
		return outer
	}
	return image
}

func textOf(nodes []wire.Node) string {
	var out strings.Builder
	for _, node := range nodes {
		out.WriteString(node.Text + textOf(node.Children))
	}
	return out.String()
}

func (t *tree) codeSpan(n ast.Node) string {
	var code []byte
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		segment := child.(*ast.Text).Segment
		code = append(code, t.clip(segment.Start, segment.Stop)...)
	}
	return strings.ReplaceAll(valid(code), "\n", " ")
}

// span is where an autolink's text is. Its own position may be that of the character before.
func (t *tree) span(n *ast.AutoLink) (start, stop int) {
	label := n.Label(t.source)
	start = n.Pos() + max(0, bytes.Index(t.source[n.Pos():], label))
	return start, start + len(label)
}

// link has no tag for an address that may not be followed, which leaves its text.
func link(address string, inLink bool) wire.Node {
	if inLink || !safeAddress.MatchString(address) {
		return wire.Node{}
	}
	return wire.Node{Tag: "a", Attr: address}
}

func withText(nodes []wire.Node, text string) []wire.Node {
	if last := len(nodes) - 1; last >= 0 && nodes[last].Tag == "" {
		nodes[last].Text += text
	} else if text != "" {
		nodes = append(nodes, wire.Node{Text: text})
	}
	return nodes
}

var escape = regexp.MustCompile(`\\[[:punct:]]|&(?:#\d{1,7}|#[xX][[:xdigit:]]{1,6}|[[:alnum:]]{2,32});`)

// unescape resolves escapes and entities in one pass, so that \&amp; stays &amp;.
func unescape(source []byte) string {
	if !bytes.ContainsAny(source, `\&`) {
		return valid(source)
	}
	return escape.ReplaceAllStringFunc(valid(source), func(found string) string {
		if found[0] == '\\' {
			return found[1:]
		}
		// For an unknown name, HTML's rule resolves a known start: &notes; would be ¬es;.
		if text := html.UnescapeString(found); text == ";" || !strings.HasSuffix(text, ";") {
			return text
		}
		return found
	})
}

func valid(text []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), filler, ""), "\uFFFD")
}
