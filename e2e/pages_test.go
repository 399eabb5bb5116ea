package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
	. "github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

func numberedLines(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

func TestEveryRowOfALongTableIsOnAPage(t *testing.T) {
	t.Parallel()
	const rows = 1200
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 5000, calls: [%s]}]", "| N | Name |\n|---|---|\n"+numberedLines("| %d | a name |\n", rows)+"\nShall I save it?", write))
	chat.Send("go")
	chat.Expect(State("awaiting_confirm"), InDialog("1199, a name\nShall I save it?"))
	chat.Reload()
	chat.Expect(State("awaiting_confirm"), InDialog("1199, a name\nShall I save it?"), FocusOn("Deny…"))
	chat.Press(Escape)
	chat.Expect(State("cancelled"), FocusOn("Message"), InTranscript("Page 1 of 3"))

	chat.ChooseAbove("Continue on page 2")
	chat.Expect(InTranscript("Page 2 of 3"))
	chat.Until(`root.activeElement.textContent === "Page 2 of 3\u00a0" && root.querySelector("th").textContent === "N"`)
	chat.Until(`(top => 0 < top && top < 40)(root.activeElement.getBoundingClientRect().top - root.querySelector("[role=log]").getBoundingClientRect().top)`)
	chat.Choose("Last page")
	chat.Expect(FocusOn("Last page"), InTranscript("Shall I save it?"))
	next := rows
	for page := 3; page > 0; page-- {
		chat.Expect(Said(fmt.Sprintf("Page %d of 3", page)))
		chat.Until(fmt.Sprintf(`(rows => rows.length && rows.every((row, i) => row.textContent === %d - rows.length + i + "a name"))([...root.querySelectorAll("tbody tr")])`, next))
		next -= Eval[int](chat, `root.querySelectorAll("tbody tr").length`)
		chat.ChooseAbove("Previous page")
	}
	if next != 0 {
		t.Errorf("the first %d rows are on no page", next)
	}
	chat.TabTo("Go to page")
	chat.Type("99")
	chat.Press(Enter)
	chat.Expect(Said("Page 3 of 3"), FocusOn("Go to page"))
	chat.Until(`root.activeElement.value === "3"`)
	chat.Replace("2.5")
	chat.Press(Enter)
	chat.Expect(Status("Page 2 of 3"))
	chat.Until(`root.activeElement.value === "2"`)
	chat.ChooseAbove("First page")
	chat.Expect(Status("Page 1 of 3"))
	holds(chat, ".yc-pager input", "")
	chat.Choose("Continue on page 2")
	chat.Expect(InTranscript("Page 2 of 3"), Status(""))
}

func TestThePagerFitsEachScreen(t *testing.T) {
	t.Parallel()
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 9000}]", "~~~\n"+numberedLines("total += price(%d)\n", 1000)+"~~~"))
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("Page 1 of"))
	chat.ChooseAbove("Continue on page 2")
	chat.Expect(InTranscript("Page 2 of"))
	chat.CheckLooks("pages")
	chat.Display(320, 640)
	for _, lang := range append(words.Languages(), "en") {
		chat.Run(fmt.Sprintf(`document.documentElement.lang = %q`, lang))
		chat.Expect(InTranscript(SayIn(t, lang)("pages.first")))
		chat.Shoot("pages-" + lang)
		rows := Eval[int](chat, `new Set([...root.querySelectorAll(".yc-pager button")].map((button) => button.offsetTop)).size`)
		clipped := Eval[bool](chat, `[...root.querySelectorAll(".yc-pager, .yc-pager button")].some((item) => item.scrollWidth > item.clientWidth)`)
		if rows != 1 || clipped {
			t.Errorf("%s: the buttons take %d rows; clipped: %t", lang, rows, clipped)
		}
	}
}

func TestAPageThatIsLateIsSaidToBe(t *testing.T) {
	t.Parallel()
	model := puppet.Start(t)
	link := NewLink(t, Serve(t, model.Flags...))
	chat := Open(t, link.URL)
	chat.Send("go")
	chat.Allow("Allow")
	model.Reply().Say(numberedLines("Paragraph %d.\n\n", 900)).End()
	chat.Expect(State("idle"), FocusOn("Message"), InTranscript("Page 1 of 2"))
	link.Hold()
	chat.ChooseAbove("Next page")
	chat.Expect(Said("The server has not answered yet."))
	link.Release()
	chat.Expect(Said("Page 2 of 2"), InTranscript("Paragraph 899."))
}

func TestAPageThatIsArrivingGrowsAndOutlastsTheSocket(t *testing.T) {
	t.Parallel()
	model := puppet.Start(t)
	link := NewLink(t, Serve(t, model.Flags...))
	chat := Open(t, link.URL)
	chat.Send("go")
	chat.Allow("Allow")
	reply := model.Reply().Say(numberedLines("Paragraph %d.\n\n", 900))
	chat.Expect(FocusOn("Message"), InTranscript("Page 1 of 2"))
	chat.ChooseAbove("Next page")
	chat.Expect(InTranscript("Paragraph 899."))
	reply.Say("More words.")
	chat.Expect(InTranscript("More words."))
	link.Cut()
	reply.Say(" The end.").End()
	chat.Expect(State("idle"), InTranscript("Page 2 of 2"), InTranscript("More words. The end."), FocusOn("Next page"))
}

func TestNumbersAndDeepListsFitANarrowScreen(t *testing.T) {
	t.Parallel()
	var deep strings.Builder
	for level := range 8 {
		fmt.Fprintf(&deep, "%s- level %d\n", strings.Repeat("  ", level), level)
	}
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 5000}]", "999. a\n999. b\n\nThen:\n\n1. c\n123456789. d\n\nAnd:\n\n"+deep.String()))
	chat.Display(320, 568)
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("level 7"))
	chat.Shoot("narrow-lists")
	clipped := Eval[[]int](chat, `[...root.querySelectorAll("ol > li")].flatMap((item) => {
		const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: getComputedStyle(item).font });
		const number = item.value || item.parentNode.start + [...item.parentNode.children].indexOf(item);
		const left = item.getBoundingClientRect().left - pen.measureText(number + ". ").width;
		return left < root.querySelector("[role=log]").getBoundingClientRect().left ? [number] : [];
	})`)
	if len(clipped) > 0 {
		t.Errorf("these numbers begin outside the transcript: %v", clipped)
	}
	if width := Eval[float64](chat, `[...root.querySelectorAll("ul")].at(-1).firstChild.getBoundingClientRect().width`); width < 120 {
		t.Errorf("the deepest item has %.0f px", width)
	}
}

func TestTheDialogRepeatsTheLinesOfALongBlockAsWritten(t *testing.T) {
	t.Parallel()
	const lines = 900
	for name, c := range map[string]struct{ head, line, said string }{
		"table":        {"| N | Name |\n|---|---|\n", "| %d | a name |\n", "%d, a name\n"},
		"quoted table": {"> | N | Name |\n> |---|---|\n", "> | %d | a name |\n", "%d, a name\n"},
		"list":         {"", "- item %d\n", "• item %d\n"},
		"quotation":    {"", "> Line %d.\n>\n", "Line %d.\n"},
		"code":         {"~~~\n", "line %d\n", "line %d\n"},
	} {
		t.Run(name, func(t *testing.T) {
			_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 9000, calls: [%s]}]", c.head+numberedLines(c.line, lines), write))
			chat.Send("go")
			chat.Expect(State("awaiting_confirm"), InDialog("899"))
			said := strings.TrimPrefix(Eval[string](chat, `root.querySelector(".yc-said blockquote").textContent`), "… ")
			if !strings.HasSuffix(numberedLines(c.said, lines), said+"\n") {
				t.Errorf("the agent is quoted as:\n%s", said)
			}
		})
	}
}

func TestAQuestionWaitsWhileAPageNumberIsTyped(t *testing.T) {
	t.Parallel()
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 9000}]\nturns: [{when: save, steps: [{calls: [%s]}]}]", numberedLines("Paragraph %d.\n\n", 900), write))
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("Page 1 of 2"))
	chat.Walk(ShiftTab, "Go to page")
	chat.Type("2")
	chat.Run(`host.send("save")`)
	chat.Expect(State("awaiting_review"), FocusOn("Go to page"))
	chat.Press(Enter)
	chat.Expect(Said("Page 2 of 2"), State("awaiting_review"))
}
