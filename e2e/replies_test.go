package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestAReplyKeepsItsCharacters(t *testing.T) {
	t.Parallel()
	reply := strings.Join([]string{
		"Wait 3~5 days, or 10~14 abroad.",
		"The area is \\(a^*b^*\\).\n\n$$\ny\n=\nx\n- 1\n$$",
		"**提醒：**明天放假。これは**「大切」**です。",
		"| Command | Warning |\n|---|---|\n| `ls | wc -l` | skips<br>hidden files |",
		"请看https://example.com/help，然后重试。",
		"Before ![](data:image/png;base64,iVBORw0KGgo=) after ![a cat](http://localhost:1/cat.png).",
		`2*3*4, **/*.go, __init__, C:\temp\*.log, <std::vector>, a` + "\u202eb.",
		"See [the order](/orders/1\u202e), [a.go](a.go) or [call](tel:+123).",
		"React היא ספרייה טובה, עם `run()` בפנים וגם C++ כאן.",
		"1. مرحبا بك هنا\n5. Hello.",
	}, "\n\n")
	_, chat := play(t, fmt.Sprintf("interval: 1ms\nsteps: [{say: %q}]", reply))
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("3~5 days, or 10~14"), InTranscript("Before Image after Image: a cat."),
		InTranscript(`2*3*4, **/*.go, __init__, C:\temp\*.log, <std::vector>, a⟨U+202E⟩b.`),
		InTranscript("See the order (/orders/1⟨U+202E⟩), a.go or call (tel:+123)."),
		That("the row and the number to be spoken", func(l Look) bool {
			spoken := strings.Join(l.Prose, " ")
			return strings.Contains(spoken, "Row 1: ls | wc -l, skips; hidden files.") && strings.Contains(spoken, "5. Hello.")
		}))
	for expression, want := range map[string]string{
		`all(".yc-math").map(e => e.innerText)`:                          "\\(a^*b^*\\),$$\ny\n=\nx\n- 1\n$$",
		`all("strong").map(e => e.innerText)`:                            "提醒：,「大切」",
		`all("td").map(e => e.innerText)`:                                "ls | wc -l,skips\nhidden files",
		`all("a").map(e => e.href)`:                                      "https://example.com/help,http://localhost:1/cat.png",
		`all("li").map(e => e.value)`:                                    "0,5",
		`all("img, del, em")`:                                            "",
		`all("p, li").slice(-4).map(e => getComputedStyle(e).direction)`: "ltr,rtl,rtl,ltr",
	} {
		if got := Eval[string](chat, `(all => String(`+expression+`))(s => [...root.querySelector(".yc-reply").querySelectorAll(s)])`); got != want {
			t.Errorf("%s is %q, not %q", expression, got, want)
		}
	}
	if !Eval[bool](chat, `(word => {
		const left = i => { const r = new Range(); r.setStart(word, i); r.setEnd(word, i + 1); return r.getBoundingClientRect().left };
		return left(0) < left(1) && left(1) < left(2);
	})(root.querySelector(".yc-ltr").firstChild)`) {
		t.Error("C++ is drawn out of order in Hebrew")
	}
	for name, width := range map[string]int64{"light": 700, "dark": 700, "narrow": 320} {
		chat.Display(width, 1200, "prefers-color-scheme", strings.Replace(name, "narrow", "light", 1))
		shoot(chat, "replies-"+name)
	}
}

func TestALongTableIsOneTable(t *testing.T) {
	t.Parallel()
	// The paragraphs make the table start in one group of blocks and end in the next.
	reply := strings.Repeat("Before.\n\n", 14) + "| Number | Name |\n|---|---|\n"
	const rows = 300
	for i := range rows {
		reply += fmt.Sprintf("| %d | a name of some length |\n", i)
	}
	var chunks strings.Builder
	for chunk := range slices.Chunk([]byte(reply), 150) {
		fmt.Fprintf(&chunks, "%q, ", chunk)
	}
	_, chat := play(t, "interval: 10ms\nsteps: [{say: ["+chunks.String()+"pause: 5m, End.]}]")
	whole := fmt.Sprintf(`(tables => tables.length === 1 && tables[0].rows.length === %d &&
		[...tables[0].rows].slice(1).every((row, i) => row.textContent === i + "a name of some length"))(root.querySelectorAll("table"))`, rows+1)
	chat.Send("go")
	chat.Until(whole)
	chat.Expect(State("streaming"))
	chat.Reload()
	chat.Expect(Connected)
	chat.Until(whole)
}
