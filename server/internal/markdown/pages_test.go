package markdown

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/yourcall/yourcall/app/wire"
)

func countNodes(nodes []wire.Node) int {
	count := len(nodes)
	for _, n := range nodes {
		count += countNodes(n.Children)
	}
	return count
}

func TestEachPageIsSmall(t *testing.T) {
	all := map[string]func(int) string{
		"cells":      repeated("|a|b|\n|-|-|\n", "|a|b|\n"),
		"deep":       repeated("", "- - - - - - a\n"),
		"links":      repeated("", "[a b](http://x.test) "),
		"paragraphs": repeated("", "a\n\n"),
		"unseen":     repeated("", "a\u200b"),
		"invalid":    repeated("", "\x80"),
		"returns":    repeated("", "a\r\n"),
		"coded data": repeated("    ![](data:image/png;base64,", "AAAA"),
	}
	maps.Copy(all, shapes)
	for name, shape := range all {
		pages := Paginate(shape(200_000), true)
		blocks := pages.Blocks(min(1, pages.Count()-1))
		if nodes, bytes := countNodes(blocks), len(plain(blocks)); pages.Count() < 4 || nodes > 6000 || bytes > 64<<10 {
			t.Errorf("%s: %d pages, and the second has %d nodes and %d bytes", name, pages.Count(), nodes, bytes)
		}
	}
}

func TestAPageGoesOnWhereTheLastOneEnded(t *testing.T) {
	// Each has the start of its second page, in which %d is the number of the first line that is not on the first.
	for name, c := range map[string]struct{ start, line, want string }{
		"table":            {"| N | M |\n|---|--:|\n", "| w%dx | b |\n", "<table:<thead:<tr:<th:N><th right:M>>><tbody:<tr:<td:w%dx>"},
		"quoted table":     {"> N | M\n> --|--\n", "> w%dx | b\n", "<blockquote:<table:<thead:<tr:<th:N><th:M>>><tbody:<tr:<td:w%dx>"},
		"code":             {"~~~~go\n~~~\n", "# w%dx\r\n", "<pre go:# w%dx\n"},
		"code in an item":  {"1. a\n\t- b\n\t  ```\n", "\t  - w%dx\n", "<ol 1:<li+:<ul:<li+:<pre:- w%dx\n"},
		"indented code":    {"", "    * w%dx\n", "<pre:* w%dx\n"},
		"written numbers":  {"", "%[1]d. w%[1]dx\n", "<ol %[1]d:<li:w%[1]dx>"},
		"repeated numbers": {"", "1. w%dx\n", "<ol %[1]d:<li:w%[1]dx>"},
		"inner list":       {"7) a\n", "   1. w%dx\n", "<ol 7:<li+:<ol %[1]d:<li:w%[1]dx>"},
		"after code":       {"```\n| a |\n|---|\n```\n", "*w%dx*\n\n", "<p:<em:w%dx>>"},
		"formula":          {"$$\n", "- w%dx\n", "<p:<math:- w%dx\n"},
		"links in a line":  {"> ", " [w%dx and more](http://x.test)", "<blockquote:<p: <a http://x.test:w%dx and more>"},
		"one long cell":    {"|A|B|\n|-|-|\n|a|", " w%dx", "<table:<thead:<tr:<th:A><th:B>>><tbody:<tr:<td:><td: w%dx"},
	} {
		pages := Paginate(c.start+numbered(c.line, 9000), true)
		next := 1 + len(word.FindAllString(plain(pages.Blocks(0)), -1))
		if got, want := outline(pages.Blocks(1)), fmt.Sprintf(c.want, next); !strings.HasPrefix(got, want) {
			t.Errorf("%s: the page starts with %.120q, not %q", name, got, want)
		}
	}
}

func TestPagesLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The first page ends somewhere in the document.
		source := strings.Repeat("x", pageWeight+rapid.IntRange(-2000, -20).Draw(t, "padding")) + "\n\n" + document(t)
		pages, text := Paginate(source, true), ""
		for page := range pages.Count() {
			text += bodies(pages.render(page))
		}
		if strings.Contains(text, filler) || !utf8.ValidString(text) {
			t.Fatal("stray characters")
		}
		if got, want := word.FindAllString(text, -1), word.FindAllString(source, -1); !slices.Equal(got, want) && !longInfo.MatchString(source) {
			t.Fatalf("%d words of %d are shown", len(got), len(want))
		}
	})
}

func TestTheDataOfAnImageMakesNoPages(t *testing.T) {
	pages := Paginate("a ![cat](data:image/png;base64,"+strings.Repeat("iVBO+/", 30_000)+") b", true)
	if got := plain(pages.Blocks(0)); pages.Count() != 1 || got != "a Image: cat b" {
		t.Errorf("%d pages, of which the first is %.80q", pages.Count(), got)
	}
}

func TestCodeIsWholeFromAnyOfItsPages(t *testing.T) {
	code := numbered("line %d\n", 5000)
	pages := Paginate("```\nbefore\n```\n```\n"+code+"```\n```\nafter\n```\n", true)
	for page := range pages.Count() {
		if got, _ := pages.Code(page, 1); got != code {
			t.Errorf("page %d of %d gives %d bytes of %d", page, pages.Count(), len(got), len(code))
		}
	}
	if got, _ := pages.Code(0, 0); got != "before\n" {
		t.Errorf("the first block is %.40q", got)
	}
	if _, found := pages.Code(0, 1000); found {
		t.Error("a block that is not there was found")
	}
}

func TestAHugeReplyEndsTheSameHoweverItArrives(t *testing.T) {
	source := strings.Repeat("Ein schöner Satz, 語語語. ", (ParsedBytes+40_000)/30)
	var r Reply
	var got screen
	var report wire.Text
	for _, delta := range strings.SplitAfter(source, strings.Repeat("Ein schöner Satz, 語語語. ", 77)+"Ein sch") {
		for delta != "" {
			report, delta = r.Clone().Add(delta)
			r.Add(report.Delta)
			got.apply(report)
		}
	}
	got.apply(r.End())
	pages, spaces := Paginate(source, true), strings.NewReplacer(" ", "") // a paragraph drops the space that it ends with
	if report.Pages != pages.Count() || !slices.EqualFunc(got.blocks, pages.Unpaged(), wire.Node.Equal) || spaces.Replace(plain(got.blocks)) != spaces.Replace(source) {
		t.Errorf("%d pages and %d bytes, not %d and %d", report.Pages, len(plain(got.blocks)), pages.Count(), len(source))
	}
	if last := got.sentences[len(got.sentences)-1]; !strings.Contains(last, "too long to read aloud") {
		t.Errorf("speech ends with %q", last)
	}
}

func BenchmarkPaginate(b *testing.B) {
	for name, shape := range shapes {
		source := shape(2 << 20)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Paginate(source, true).Blocks(0)
			}
		})
	}
}
