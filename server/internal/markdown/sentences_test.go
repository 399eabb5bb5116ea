package markdown

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/words"
)

func TestSentences(t *testing.T) {
	for source, want := range map[string]string{
		"One. Two! Three? Four": "One.|Two!|Three?|Four",
		"Dr. Lee uses e.g. Go 1.26 and config/dev.env. It is 3.50.": "Dr. Lee uses e.g. Go 1.26 and config/dev.env.|It is 3.50.",
		"Pens, ink etc. are at 9 a.m. sharp, etc. Go. J. Doe came.": "Pens, ink etc. are at 9 a.m. sharp, etc.|Go.|J. Doe came.",
		`"Stop!" he said. (Fine.) Wait... no.`:                      `"Stop!" he said.|(Fine.)|Wait... no.`,
		"你好。今天好吗？他说「好。」然后走了":                                        "你好。|今天好吗？|他说「好。」|然后走了",
		"## 1. Set up\nA line\nthat wraps.\n\n- one\n- [x] two\n":   "1. Set up|A line that wraps.|one|Checked: two",
		"1. a b\n2. c\n\n> quoted\n\n---\nend":                      "1. a b|2. c|quoted|end",
		"**Bold. Still** bold. `a.b()` &amp; *c*.":                  "Bold.|Still bold.|a.b() & c.",
		"See [the docs. Now](http://x.test/a \"T. t\") please.":     "See the docs.|Now please.",
		"At https://x.test/a.b?c. Or (www.x.com), <http://y.z/>.":   "At link.|Or (link), link.",
		"Run:\n```sh\nrm. x\n```\n```\ny\n```\nDone.":               "Run:|Code block.|Code block.|Done.",
		"| a | b |\n|---|---|\n| 1 | **2** |\n| | 3 |\n\nEnd.":      "Table with columns: a, b.|Row 1: 1, 2.|Row 2: blank, 3.|End.",
		`I send {"a": "b. \" }", "c": [1, {"d": 2}]} now. Ok.`:      "I send JSON data now.|Ok.",
		"[\n  {\"a\": 1},\n\n  {\"b\": 2}\n]\n\nAfter.":             "JSON data|After.",
		"Use `{\"a\":1}` here.\n\n{\"cut\": \"off\n\nAfter.":        "Use JSON data here.|JSON data|After.",
		"**Never closed. At all":                                    "**Never closed.|At all",
		"a\n#tag b\n1.5 c":                                          "a #tag b 1.5 c",
	} {
		for _, size := range []int{1, 2, 3, 7, 1000} {
			if got := strings.Join(play(source, every(size)).sentences, "|"); got != want {
				t.Errorf("%q in chunks of %d\n got %q\nwant %q", source, size, got, want)
				break
			}
		}
	}
}

func TestASentenceComesAsSoonAsItIsSure(t *testing.T) {
	var s Stream
	for _, step := range [][2]string{
		{"It is 3.", ""}, {"5 now.", ""}, {" ", "It is 3.5 now."}, {"No stop\n", ""}, {"\n", "No stop"},
		{"# Title", ""}, {"\n", "Title"}, {"- a\n", ""}, {"- b", "a"}, {"\n```\n", "b|Code block."}, {"x. y\n```\n好。", "好。"},
	} {
		if got := strings.Join(s.Add(step[0]).Sentences, "|"); got != step[1] {
			t.Errorf("after %q: %q, not %q", step[0], got, step[1])
		}
	}
}

func TestLongBlocksAreSpokenOnceAcrossCuts(t *testing.T) {
	for source, want := range map[string]string{
		numbered("Sentence %d is **here**. ", 300):                numbered("Sentence %d is here.|", 300),
		numbered("- item %d\n", 500):                              numbered("item %d|", 500),
		"a|b\n-|-\n" + numbered("r%d|s\n", 600):                   "Table with columns: a, b.|" + numbered("Row %[1]d: r%[1]d, s.|", 600),
		"```\n" + numbered("line %d\n", 800) + "```\nEnd":         "Code block.|End|",
		numbered("    line %d\n", 800):                            "Code block.|",
		"{" + numbered(`"key %d": "a. b", `, 400) + `"z":1} End.`: "JSON data End.|",
		"See http://x.test/" + strings.Repeat("a", 5000) + " ok":  "See link ok|",
	} {
		for _, size := range []int{61, 1 << 20} {
			if got := strings.Join(play(source, every(size)).sentences, "|") + "|"; got != want {
				t.Errorf("%.20q in chunks of %d: %d bytes, not %d: %.80q", source, size, len(got), len(want), got)
			}
		}
	}
}

func TestAnEndlessSentenceIsCut(t *testing.T) {
	for source, between := range map[string]string{numbered("word%d ", 700) + "end": " ", strings.Repeat("語", 2000): ""} {
		got := play(source, every(50)).sentences
		tooLong := func(s string) bool { return utf8.RuneCountInString(s) > longSentence }
		if strings.Join(got, between) != source || slices.ContainsFunc(got, tooLong) {
			t.Errorf("%.20q: %.400q", source, got)
		}
	}
}

func TestAPageCanReplaceTheWordsThatStandIn(t *testing.T) {
	german := words.Catalogue{Messages: map[string]words.Message{
		"markdown.link": {"other": "Adresse"}, "markdown.data": {"other": "Daten"}, "markdown.code": {"other": "Quelltext."},
	}}
	long := strings.Repeat("word ", 50) + "end,"
	for source, want := range map[string]string{
		"A link {link} at http://x.test, or www.y.test. JSON data.": "A link {link} at Adresse, or Adresse.|JSON data.",
		"Code block.\n```\nx\n```\nSend {\"a\": 1} now.":            "Code block.|Quelltext.|Send Daten now.",
		"**語 a_ http://x.test":                                      "**語 a_ Adresse",
		"A \x00 &#0; _\x00 http://x.test":                           "A \uFFFD \uFFFD _\uFFFD Adresse",
		long + " at http://x.test " + long:                          long + "|at Adresse " + long,
	} {
		for _, size := range []int{1, 5, 1000} {
			got := screen{catalogue: &german}
			for part := range slices.Chunk([]byte(source), size) {
				got.apply(got.stream.Add(string(part)))
			}
			if got.apply(got.stream.End()); strings.Join(got.sentences, "|") != want {
				t.Errorf("%q in chunks of %d: %q", source, size, got.sentences)
			}
		}
	}
}
