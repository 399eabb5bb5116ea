package markdown

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

// outline writes nodes as tag+[attr](content), where + stands for Continues.
func outline(nodes []wire.Node) string {
	var out strings.Builder
	for _, n := range nodes {
		if n.Tag == "" {
			out.WriteString(n.Text)
			continue
		}
		out.WriteString("<" + n.Tag)
		if n.Continues {
			out.WriteString("+")
		}
		if n.Dir != "" {
			out.WriteString(" " + n.Dir)
		}
		if n.Attr != "" {
			out.WriteString(" " + n.Attr)
		}
		out.WriteString(":" + n.Text + outline(n.Children) + ">")
	}
	return out.String()
}

func plain(nodes []wire.Node) string {
	var out strings.Builder
	for _, n := range nodes {
		out.WriteString(n.Text + plain(n.Children))
	}
	return out.String()
}

func depth(nodes []wire.Node) int {
	deepest := 0
	for _, n := range nodes {
		deepest = max(deepest, 1+depth(n.Children))
	}
	return deepest
}

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i+1)
	}
	return out.String()
}

func TestRender(t *testing.T) {
	for source, want := range map[string]string{
		"":                                  "",
		"# Title\n\n*a* **b** ~~c~~ `d*`":   "<h1:Title><p:<em:a> <strong:b> <del:c> <code:d*>>",
		"a\nb  \nc\r\n\r\nd":                "<p:a\nb<br:>c><p:d>",
		"3. a\n4. b\n   - c":                "<ol 3:<li:a><li:b<ul:<li:c>>>>",
		"- a\n\n- b":                        "<ul:<li:<p:a>><li:<p:b>>>",
		"- [x] done\n- [ ] open":            "<ul:<li:[x] done><li:[ ] open>>",
		"> a\n\n---":                        "<blockquote:<p:a>><hr:>",
		"```go\na <b> &amp;\n\n```":         "<pre go:a <b> &amp;\n\n>",
		"    a\n":                           "<pre:a\n>",
		"a|b\n:-|-:\n1|`x\\|y`":             "<table:<thead:<tr:<th left:a><th right:b>>><tbody:<tr:<td left:1><td right:<code:x|y>>>>>",
		"a|b\n-|-\n1|2|3|":                  "<table:<thead:<tr:<th:a><th:b>>><tbody:<tr:<td:1><td:2|3>>>>",
		"x\na|b\n-|-\n---":                  "<p:x><table:<thead:<tr:<th:a><th:b>>>><hr:>",
		"<script>alert(1)</script>":         "<p:<script>alert(1)</script>>",
		"a <img src=x onerror=y> *b*":       "<p:a <img src=x onerror=y> <em:b>>",
		`&lt; &#65; \* \&amp; &notes; &#0;`: "<p:< A * &amp; &notes; \uFFFD>",
		"[a](https://x.test/?b&amp;c)":      "<p:<a https://x.test/?b&c:a>>",
		"see www.x.com, a@x.com":            "<p:see <a http://www.x.com:www.x.com>, <a mailto:a@x.com:a@x.com>>",
		"![cat](https://x.test/c.png)":      "<p:<a https://x.test/c.png:<image cat:Image: cat>>>",
		"![](https://x.test/c.png)":         "<p:<a https://x.test/c.png:<image:Image>>>",
		"[![a](http://i/)](http://x/)":      "<p:<a http://x/:<image a:Image: a>>>",
		"[a]: b\n\n[a]":                     "<p:[a]: b><p:[a]>",
	} {
		if got := outline(Render(source)); got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestOnlyWebAndMailAddressesAreLinks(t *testing.T) {
	for _, address := range []string{
		"javascript:alert(1)", "JaVaScRiPt:x", "java&#115;cript:x", "&#1;javascript:x", "data:text/html,x", "vbscript:x",
		"file:///etc/passwd", "//x.test", `/\x.test`, "/&#9;/x.test", "&#32;//x.test", "http:x", "httpſ://x.test", "ftp://x.test", "",
	} {
		for form, start := range map[string]string{"[a](%s)": "<p:a", "![a](%s)": "<p:<image a:Image: a>", "[a](<%s>)": "<p:a"} {
			if got := outline(Render(fmt.Sprintf(form, address))); !strings.HasPrefix(got, start) || strings.Contains(got, "<a ") || strings.Contains(got, "<link") {
				t.Errorf("%s in %s: %s", address, form, got)
			}
		}
	}
	if got := outline(Render("<javascript:x>")); got != "<p:<javascript:x>>" {
		t.Error(got)
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, source := range []string{
		strings.Repeat(">", 3000) + " x", strings.Repeat("- ", 900) + "x",
		strings.Repeat("*a _b ", 150) + "x" + strings.Repeat(" c_ d*", 150),
	} {
		if blocks := Render(source); depth(blocks) > 2*maxDepth+4 || !strings.Contains(plain(blocks), "x") {
			t.Errorf("%.12s: depth %d, text %.40q", source, depth(blocks), plain(blocks))
		}
	}
}

// parts renders one long block, and checks that it was cut into short parts of one tag.
func parts(t *testing.T, source, tag string) []wire.Node {
	t.Helper()
	blocks := Render(source)
	if len(blocks) < 3 {
		t.Fatalf("%d parts", len(blocks))
	}
	for i, block := range blocks {
		if block.Tag != tag || block.Continues != (i > 0) || len(plain(blocks[i:i+1])) > partBytes+100 {
			t.Fatalf("part %d: %.200q", i, outline(blocks[i:i+1]))
		}
	}
	return blocks
}

func TestLongProseIsCutWithoutLoss(t *testing.T) {
	for _, source := range []string{
		numbered("Sentence %d is here. ", 400) + "End", numbered("word%d ", 900) + "End", numbered("line %d\n", 900) + "End",
		strings.Repeat("x", 7000), strings.Repeat("日本語", 900), strings.Repeat("日本語。", 700), numbered("a - %d. # ", 900) + "b",
	} {
		if got := plain(parts(t, source, "p")); got != source {
			t.Errorf("%.20q became %d bytes from %d", source, len(got), len(source))
		}
	}
	if got := plain(parts(t, strings.Repeat("&amp;\\*", 1500), "p")); got != strings.Repeat("&*", 1500) {
		t.Errorf("an escape was cut: %q", strings.ReplaceAll(got, "&*", ""))
	}
	if got := plain(parts(t, numbered("**bold. %d** and [a b. c](http://x.test) ", 300), "p")); strings.ContainsAny(got, "*[(") {
		t.Error("a cut fell inside a mark")
	}
	if source := strings.Repeat("x", 3000); plain(Render(source+"\n:-")) != source {
		t.Error("a cut line that becomes a table's header differs")
	}
	parts(t, "## "+strings.Repeat("word ", 1500), "h2")
	parts(t, "> "+strings.Repeat("word ", 1500), "blockquote")
	parts(t, numbered("> line %d\n>\n", 600), "blockquote")
}

func TestLongCodeConcatenatesExactly(t *testing.T) {
	for _, code := range []string{
		numbered("  line %d\n\n\t# ``` *x*\n", 400), strings.Repeat("é ", 4000) + "\n", "a\n" + strings.Repeat("\n", 7000) + "b\n",
	} {
		indented := func(by string) string {
			return by + strings.ReplaceAll(strings.TrimSuffix(code, "\n"), "\n", "\n"+by) + "\n"
		}
		blocks := parts(t, "````go\n"+code+"````", "pre")
		if plain(blocks) != code || blocks[len(blocks)-1].Attr != "go" {
			t.Errorf("fenced %.20q differs", code)
		}
		if got := plain(parts(t, "1. ~~~\n"+indented("   ")+"   ~~~\n", "ol")); got != code {
			t.Errorf("in a list, %.20q differs", code)
		}
		if got := plain(parts(t, "> ~~~\n"+indented("> "), "blockquote")); got != code {
			t.Errorf("in a quote, %.20q differs", code)
		}
		if after := Render("```\n" + code + "```\n\nafter"); outline(after[len(after)-1:]) != "<p:after>" {
			t.Errorf("after %.20q the fence stays open", code)
		}
	}
	code := numbered("line %d\n\n", 700) + "end\n"
	if got := plain(parts(t, "    "+strings.ReplaceAll(code, "\n\n", "\n\n    "), "pre")); got != code {
		t.Error("indented code differs")
	}
}

func TestLongListsKeepTheirNumbers(t *testing.T) {
	long := strings.Repeat("word ", 900)
	for _, source := range []string{
		numbered("1. item%d\n", 900), numbered("%[1]d. item%[1]d\n\n", 600), numbered("1. item%d "+long+"\n", 4),
		numbered("1. item%d\n"+strings.Repeat("   - inner\n", 300), 4),
	} {
		seen := 0
		for _, list := range parts(t, source, "ol") {
			number, _ := strconv.Atoi(list.Attr)
			for i, item := range list.Children {
				if !item.Continues {
					seen++
				}
				if number+i != seen || !item.Continues && !strings.HasPrefix(plain(item.Children), fmt.Sprint("item", seen)) {
					t.Fatalf("%.20q: item %d is numbered %d: %.40q", source, seen, number+i, outline(item.Children))
				}
			}
		}
		if seen != strings.Count(source, "item") {
			t.Errorf("%.20q: %d items", source, seen)
		}
	}
}

func TestOnlyATableWhosePartsTheWidgetJoinsIsCutEarly(t *testing.T) {
	for _, part := range parts(t, "|a|b|c|d|\n|-|-|-|-|\n"+numbered("| %d | Anna | open | 12.50 |\n", 500), "table") {
		if cells := 4 * len(part.Children[1].Children); cells > 160 {
			t.Fatalf("a part has %d cells", cells)
		}
	}
	if quoted := Render("> |a|b|c|d|\n> |-|-|-|-|\n" + numbered("> | %d | Anna | open | 12.50 |\n", 50)); len(quoted) != 1 {
		t.Errorf("a table in a quote has %d parts", len(quoted))
	}
}

func TestLongTablesRepeatTheirHeader(t *testing.T) {
	const header = "| a | *b* |\n|---|--:|\n"
	var cells string
	for _, part := range parts(t, header+numbered("| r%[1]d | s%[1]d |\n", 500), "table") {
		if got := outline(part.Children[:1]); got != "<thead:<tr:<th:a><th right:<em:b>>>>" {
			t.Fatal(got)
		}
		cells += plain(part.Children[1:])
	}
	if cells != numbered("r%[1]ds%[1]d", 500) {
		t.Error("the rows differ")
	}
	cells = ""
	for _, part := range parts(t, header+"| x | "+numbered("w%d ", 1500)+"|\n", "table") {
		cells += plain(part.Children[1].Children[0].Children[1:])
	}
	if cells+" " != numbered("w%d ", 1500) {
		t.Error("an endless cell differs")
	}
}
