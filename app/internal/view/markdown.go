package view

import (
	"cmp"
	"strconv"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
)

// headings places a reply's headings under the h2 that starts the reply.
var headings = map[string]string{"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6", "h6": "h6"}

// block draws block i of reply n.
func (m *Model) block(n, i int) ui.UI {
	node := m.Transcript.At(n).Blocks[i]
	a := attrs{"class", "yc-block", "class", textIf(node.Continues, "yc-continues"), "dir", cmp.Or(direction(node), "auto")}
	switch {
	case continuesTable(m.Transcript.At(n).Blocks, i):
		return el("div", nil)
	case node.Tag == "table":
		return el("div", a, m.fresh(m.wholeTable(n, i)))
	}
	return el("div", a, m.fresh(m.node(node)))
}

// fresh gives a changed block new elements while the page is translated. A translator swaps text
// nodes for its own, so go-app would write new words to nodes that have left the page.
func (m *Model) fresh(content ui.UI) ui.UI {
	if !m.Translated {
		return content
	}
	m.blocksDrawn++
	return m.memo(strconv.Itoa(m.blocksDrawn), 0, func() ui.UI { return content })
}

func direction(node wire.Node) string {
	return textIf(node.Dir == "rtl" || node.Dir == "ltr", node.Dir)
}

// node draws rendered Markdown. The server has made it safe already; tags and link schemes are
// checked again because a host page must not have to trust the server with its origin.
func (m *Model) node(node wire.Node) ui.UI {
	if node.Tag == "" {
		return ui.Text(node.Text)
	}
	children := make([]ui.UI, 0, len(node.Children)+1)
	if node.Text != "" {
		children = append(children, ui.Text(node.Text))
	}
	for _, child := range node.Children {
		children = append(children, m.node(child))
	}
	switch node.Tag {
	case "p", "ul", "blockquote", "hr", "thead", "tbody", "tr", "em", "strong", "del", "br":
		return el(node.Tag, attrs{"dir", direction(node)}, children...)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return el(headings[node.Tag], attrs{"dir", direction(node)}, children...)
	case "li":
		return el("li", attrs{"class", textIf(node.Continues, "yc-continues"), "value", node.Attr, "dir", direction(node)}, children...)
	case "ol":
		return el("ol", attrs{"start", node.Attr, "data-digits", strconv.Itoa(mostDigits(node)), "dir", direction(node)}, children...)
	case "th", "td":
		return el(node.Tag, attrs{"data-align", node.Attr, "dir", direction(node)}, children...)
	case "table":
		return m.table(node, children)
	case "code":
		return el("code", attrs{"dir", "ltr", "translate", "no"}, children...)
	case "math":
		return el("span", attrs{"class", "yc-math", "dir", "ltr", "translate", "no"}, children...)
	case "ltr":
		return el("span", attrs{"class", "yc-ltr", "dir", "ltr"}, children...)
	case "mark":
		return el("mark", attrs{"class", "yc-mark", "dir", "ltr"}, children...)
	case "image":
		return el("span", attrs{"class", "yc-image", "dir", "auto"}, ui.Text(m.Catalogue.Say(wire.ImagePhrase(node.Attr))))
	case "pre":
		var bar ui.UI
		if !node.Continues {
			bar = div("yc-code-bar", text("span", "yc-muted", node.Attr),
				button("copy-code", m.Say("copy"), "class", "yc-quiet yc-copy", "aria-label", m.Say("copy.code")))
		}
		return el("div", attrs{"class", "yc-code", "part", "code", "dir", "ltr"}, bar, el("pre", attrs{"translate", "no"}, el("code", nil, children...)))
	case "a":
		if scheme, _, found := strings.Cut(strings.ToLower(node.Attr), ":"); found && (scheme == "https" || scheme == "http" || scheme == "mailto") {
			return el("a", attrs{"href", node.Attr, "target", "_blank", "rel", "noopener noreferrer nofollow"}, children...)
		}
	case "link":
		if m.ResolveLink != nil {
			if href := m.ResolveLink(node.Attr); href != "" {
				return el("a", attrs{"class", "yc-link", "href", href}, children...)
			}
		}
		if hidesAddress(node) {
			children = append(children, ui.Text(" ("), el("span", attrs{"dir", "ltr", "translate", "no"}, marked(node.Attr)...), ui.Text(")"))
		}
	}
	return el("span", nil, children...)
}

// mostDigits is the length of the longest number in a numbered list.
func mostDigits(list wire.Node) int {
	number, _ := strconv.Atoi(cmp.Or(list.Attr, "1")) // the server wrote it
	highest := 0
	for _, item := range list.Children {
		if written, err := strconv.Atoi(item.Attr); err == nil {
			number = written
		}
		highest, number = max(highest, number), number+1
	}
	return len(strconv.Itoa(highest))
}

// hidesAddress reports whether a node is a relative link whose text is not its address.
func hidesAddress(node wire.Node) bool { return node.Tag == "link" && plainText(node) != node.Attr }
