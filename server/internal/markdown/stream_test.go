package markdown

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// screen applies a stream's reports as the widget does.
type screen struct {
	stream    Stream
	blocks    []wire.Node
	sentences []string
	catalogue *words.Catalogue // nil for a widget that reads only the plain sentences
}

func (s *screen) apply(text wire.Text) {
	if s.catalogue != nil {
		text.Translate(*s.catalogue)
	}
	s.blocks = append(s.blocks[:text.At], text.Blocks...)
	s.sentences = append(s.sentences, text.Sentences...)
}

func play(source string, size func() int) *screen {
	var s screen
	for source != "" {
		n := min(size(), len(source))
		s.apply(s.stream.Add(source[:n]))
		source = source[n:]
	}
	s.apply(s.stream.End())
	return &s
}

func every(n int) func() int { return func() int { return n } }

var fragments = []string{
	"W ", "W. ", "W", "\n", "\n\n", "\r\n", "# ", "- ", "1. ", "> ", "  ", "    ", "\t", "**", "*", "_", "`", "~~", "\n```\n",
	"| W | W |\n", "\n| W | W |\n|---|---|\n", "[W](http://x.test) ", "[", "]", "&amp;", "\\", "\n---\n", "é", "語。", "<b>", "\n- W\n  - W",
	"$", "$$", "\n$$\n", `\(`, `\)`, "~", "<br>", "\x1b", "שלום ",
	"[W](/a) ", "[W](tel:1)", "\n5. ", "\n=\n", "\n10\n- 3", ">= ", "char ", "C++ ",
}

var word = regexp.MustCompile(`w\d+x`)

// document draws Markdown in which every word is different.
func document(t *rapid.T) string {
	var out strings.Builder
	for range rapid.IntRange(1, 8).Draw(t, "runs") {
		run := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 6).Draw(t, "run"), "")
		out.WriteString(strings.Repeat(run, rapid.SampledFrom([]int{1, 1, 1, 2, 30, 250}).Draw(t, "times")))
	}
	n := 0
	return regexp.MustCompile("W").ReplaceAllStringFunc(out.String(), func(string) string { n++; return fmt.Sprintf("w%dx", n) })
}

// bodies is the text without the headers that continuing tables repeat.
func bodies(nodes []wire.Node) string {
	var out strings.Builder
	for _, n := range nodes {
		if n.Tag == "table" && n.Continues {
			n.Children = n.Children[1:]
		}
		out.WriteString(n.Text + bodies(n.Children))
	}
	return out.String()
}

var longInfo = regexp.MustCompile("(```|~~~).*w")

func TestAnyChunkingEndsAsRenderAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := document(t)
		sizes, i := rapid.SliceOfN(rapid.IntRange(1+len(source)/100, 20+len(source)/10), 1, 5).Draw(t, "sizes"), 0
		s := play(source, func() int { i++; return sizes[i%len(sizes)] })
		if got, want := outline(s.blocks), outline(Render(source)); got != want {
			t.Fatalf("streamed %q\nrendered %q", got, want)
		}
		text := bodies(s.blocks)
		if strings.Contains(outline(s.blocks)+strings.Join(s.sentences, ""), filler) || !utf8.ValidString(text) {
			t.Fatalf("stray characters in %q", outline(s.blocks))
		}
		// What follows the language on a fence's line is not content.
		if got, want := word.FindAllString(text, -1), word.FindAllString(source, -1); !slices.Equal(got, want) && !longInfo.MatchString(source) {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			t.Fatalf("after %d words of %d, %s are shown", same, len(want), fmt.Sprint(got[same:min(len(got), same+3)]))
		}
		last := 0
		for _, spoken := range word.FindAllString(strings.Join(s.sentences, ""), -1) {
			n, _ := strconv.Atoi(strings.Trim(spoken, "wx"))
			if n <= last {
				t.Fatalf("%s is spoken after w%dx: %q", spoken, last, s.sentences)
			}
			last = n
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add("# a\n\n- *b* [c](d\n\t- `e\n\n|a|\n|-|\n|b\r", uint8(3), uint8(90))
	f.Add(strings.Repeat("\xe8", 60), uint8(200), uint8(90)) // characters that never finish
	f.Fuzz(func(t *testing.T, unit string, size, times uint8) {
		source := strings.Repeat(unit[:min(len(unit), 60)], int(times)+1)
		if got := play(source, every(int(size)+1+len(source)/50)); outline(got.blocks) != outline(Render(source)) {
			t.Errorf("%q ends differently when streamed", source)
		}
	})
}

func TestHalfWrittenMarksAreNotShown(t *testing.T) {
	for source, want := range map[string]string{
		"a **":                   "<p:a>",
		"a **bold":               "<p:a <strong:bold>>",
		"a **bold ":              "<p:a <strong:bold>>",
		"a **bold*":              "<p:a <strong:bold>>",
		"a **b _c":               "<p:a <strong:b <em:c>>>",
		"a ~~b":                  "<p:a <del:b>>",
		"a `b *c":                "<p:a <code:b *c>>",
		"a [link":                "<p:a link>",
		"a [link]":               "<p:a link>",
		"a [link](http://x.te":   "<p:a link>",
		"a ![cat](":              "<p:a cat>",
		"- **b":                  "<ul:<li:<strong:b>>>",
		"a\n-":                   "<p:a>",
		"```\na\n``":             "<pre:a\n>",
		"2 * 3, a_b, [1] and ~4": "<p:2 * 3, a_b, [1] and ~4>",
		"a **b\n\n":              "<p:a **b>",
		"42":                     "<p:42>",
	} {
		var s Stream
		if got := outline(s.Add(source).Blocks); got != want {
			t.Errorf("%q shows %q, not %q", source, got, want)
		}
	}
}

var shapes = map[string]func(size int) string{
	"prose":     repeated("", "Some **bold** words, `code` and a [link](https://x.test). More here.\n\n- one\n- two\n\n"),
	"paragraph": repeated("", "A sentence with a few words in it. "),
	"line":      repeated("", "x"),
	"code":      repeated("```go\n", "\tfmt.Println(\"hello\")\n"),
	"list":      repeated("", "1. an item with a few words\n"),
	"table":     repeated("| a | b |\n|---|---|\n", "| one cell | another |\n"),
	"quote":     repeated("", "> - a quoted item\n"),
	"brackets":  repeated("", "[*a"),
	"nesting":   repeated("", "> "),
	"formulas":  repeated("", `\(a $b \* `),
	"formula":   repeated("$$\n", "- a\n"),
	"addresses": repeated("", "www.http://"),
	"blank":     repeated("a", "\n"),
}

func repeated(start, unit string) func(int) string {
	return func(size int) string { return start + strings.Repeat(unit, size/len(unit)) }
}

func TestTheTailAndEachReportStayShort(t *testing.T) {
	for name, shape := range shapes {
		var s Stream
		for chunk := range slices.Chunk([]byte(shape(20_000)), 200) {
			text := s.Add(string(chunk))
			if tail, sent := len(s.opening.source)+len(s.rest), len(plain(text.Blocks)); tail > partBytes+200 || sent > partBytes+400 {
				t.Fatalf("%s: a tail of %d bytes, %d sent", name, tail, sent)
			}
		}
	}
}

func TestOnlyChangedBlocksAreSent(t *testing.T) {
	var s Stream
	s.Add("one\n\ntwo\n\nthr")
	if got, _ := json.Marshal(s.Add("ee")); string(got) != `{"n":0,"delta":"ee","at":2,"blocks":[{"t":"p","c":[{"x":"three"}]}]}` {
		t.Error(string(got))
	}
	if got := s.End(); got.At != 3 || got.Blocks != nil {
		t.Errorf("%+v", got)
	}
}

func BenchmarkStream(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{100_000, 1_000_000} {
			source := shape(size)
			b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
				for b.Loop() {
					play(source, every(20))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size/20), "µs/add")
			})
		}
	}
}

func TestACloneAndItsOriginalDoNotAffectEachOther(t *testing.T) {
	const reply = "A first sentence. See http://x.test/a?! Then **more**.\n\n- one\n- two\n\n```\ncode\n```\n"
	source := strings.Repeat(reply, 6)
	want := play(source, every(1))
	got := screen{catalogue: new(words.English())}
	for i := range len(source) {
		// The two take turns at being the one that goes on.
		other := got.stream.Clone()
		if i%2 == 0 {
			other, got.stream = got.stream, other
		}
		text := got.stream.Add(source[i : i+1])
		other.Add(", ")
		other.Add("Other text. More")
		other.End()
		got.apply(text)
	}
	got.apply(got.stream.End())
	if !slices.EqualFunc(got.blocks, want.blocks, wire.Node.Equal) || !slices.Equal(got.sentences, want.sentences) {
		t.Errorf("got %v and %q\nwant %v and %q", got.blocks, got.sentences, want.blocks, want.sentences)
	}
}
