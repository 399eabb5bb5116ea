package view

import (
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestTheEndOfAReplyBecomesPlainText(t *testing.T) {
	tag := func(name string, children ...wire.Node) wire.Node { return wire.Node{Tag: name, Children: children} }
	with := func(name, text string) wire.Node { return tag(name, wire.Node{Text: text}) }
	list := tag("ol", with("li", "stop"), with("li", "wipe"))
	list.Attr = "3"
	jump := tag("ol", with("li", "a"), wire.Node{Tag: "li", Attr: "5", Text: "b"}, with("li", "c"))
	line := tag("p", with("del", "$3"), with("ltr", " C++"), with("math", " $x$ "), wire.Node{Tag: "link", Attr: "/a", Text: "it"})
	rest := with("p", " on.")
	rest.Continues = true
	table := tag("table", tag("thead", tag("tr", with("th", "a"), with("th", "b"))), tag("tbody", tag("tr", with("td", "1"), with("td", "2"))))
	goesOn := func(node wire.Node) wire.Node { node.Continues = true; return node }
	items := tag("ul", with("li", "a"))
	for _, c := range []struct {
		blocks []wire.Node
		limit  int
		want   string
		cut    bool
	}{
		{nil, 9, "", false},
		{[]wire.Node{with("p", "It goes"), rest, list}, 99, "It goes on.\n3. stop\n4. wipe", false},
		{[]wire.Node{jump, line}, 99, "1. a\n5. b\n6. c\n~~$3~~ C++ $x$ it (/a)", false},
		{[]wire.Node{table}, 99, "a, b\n1, 2", false},
		{[]wire.Node{table, goesOn(table)}, 99, "a, b\n1, 2\n1, 2", false},
		{[]wire.Node{tag("blockquote", table), goesOn(tag("blockquote", goesOn(table)))}, 99, "a, b\n1, 2\n1, 2", false},
		{[]wire.Node{items, goesOn(items), goesOn(tag("ul", goesOn(with("li", "b"))))}, 99, "• a\n• ab", false},
		{[]wire.Node{with("p", "früh"), with("p", "spät")}, 4, "spät", true},
		{[]wire.Node{with("p", "zu spät")}, 4, "spät", true},
		{[]wire.Node{with("p", "spät")}, 4, "spät", false},
	} {
		if got, cut := tailOf(c.blocks, c.limit); got != c.want || cut != c.cut {
			t.Errorf("got %q (cut: %t), want %q (%t)", got, cut, c.want, c.cut)
		}
	}
}
