package e2e

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestTheComposer(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "steps: [{say: Hello.}]")
	height := Eval[int](chat, `root.activeElement.offsetHeight`)
	chat.Press(Enter)
	chat.Type("one")
	chat.Press(ShiftEnter, Enter.InComposition())
	chat.Type("two")
	chat.Expect(Draft("one\ntwo"), State("idle"), InTranscript("Nothing runs"))
	chat.Until(fmt.Sprint(`root.activeElement.offsetHeight > `, height))
	chat.Reload()
	chat.Expect(Connected, Draft("one\ntwo"), FocusOn("Message"))
	chat.Press(Enter)
	chat.Expect(Draft(""), InTranscript("Youone\ntwoAgentHello."))
}

func TestEscapeThatBelongsToAnInputMethodDoesNotDeny(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, write)
	chat.TabTo("Reason…")
	chat.Press(Escape.InComposition(), Enter.InComposition())
	stillAsks(chat, FocusOn("Reason…"))
}

func TestASuggestionPlaysItsScenario(t *testing.T) {
	t.Parallel()
	chat := Open(t, Serve(t).URL)
	chat.ChooseAbove("How do approvals work? prose")
	chat.Moved("streaming > idle: replied", "Message", "")
	chat.Until(`["h2", "h3", "li", "pre code", "[tabindex='0'] > table", "a[target=_blank]"].every(s => root.querySelector("[role=log] " + s))`)
}

func TestMarkdownIsSafeAndSpokenWithoutItsMarks(t *testing.T) {
	t.Parallel()
	_, chat := play(t, `
steps:
- say: |
    A **bold** start. <script>alert(1)</script> stays text.

    ![pixel](http://localhost:1/p.png) and [bad](javascript:alert(1)) and [good](https://example.com).

    ~~~json
    {"secret": 1}
    ~~~
`)
	chat.Send("go")
	look := chat.Expect(State("idle"), InTranscript("<script>alert(1)</script> stays text."),
		That("all the prose", func(l Look) bool { return strings.Contains(strings.Join(l.Prose, " "), "Code block.") }))
	chat.Until(`!root.querySelector("script, img, [href^=javascript]") && root.querySelector("strong") && root.querySelector("[href='https://example.com']")`)
	if spoken := strings.Join(look.Prose, " "); !strings.HasPrefix(spoken, "A bold start.") || strings.ContainsAny(spoken, "*{~[") {
		t.Errorf("the prose region holds %q", look.Prose)
	}
}

func TestTheTranscriptFollowsOnlyAtItsEnd(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "interval: 30ms\nsteps: [{say: [\"A line.\\n\\n\"], repeat: 20000}]")
	const log = `root.querySelector("[role=log]")`
	atEnd := `(l => l.scrollTop > 300 && l.scrollHeight - l.clientHeight - l.scrollTop < 2)(` + log + `)`
	chat.Send("go")
	chat.Until(atEnd)
	chat.Walk(ShiftTab, "Transcript")
	chat.Press(Home)
	chat.Until(log + `.scrollTop === 0`)
	chat.Until(fmt.Sprint(log, `.scrollHeight > 200 + `, Eval[int](chat, log+`.scrollHeight`)))
	if top := Eval[float64](chat, log+`.scrollTop`); top != 0 {
		t.Errorf("the transcript moved to %v under the reader", top)
	}
	chat.Run(`root.querySelector(".yc-draft").focus({preventScroll: true})`)
	chat.ChooseAbove("Jump to latest")
	chat.Expect(FocusOn("Message"))
	chat.Until(fmt.Sprint(log, `.scrollHeight > 200 + `, Eval[int](chat, log+`.scrollHeight`), ` && `, atEnd))
}

func TestEarlierMessagesStayWithinReach(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "interval: 1ms\nsteps: [{say: Yes.}]")
	chat.Run(`(async () => { for (let n = 0; n < 60; n++) await new Promise(done => {
		host.addEventListener("yourcall-transition", e => e.detail.to === "idle" && done());
		host.send("message " + n + ".");
	}) })()`)
	const entries = `root.querySelectorAll("[role=log] h2").length`
	chat.Until(entries + ` <= 52`)
	chat.ChooseAbove("Show earlier messages")
	chat.Until(entries + ` > 100`)
	chat.Press(Enter)
	chat.Expect(InTranscript("message 0."), FocusOn("Start of the chat"))
	chat.Until(entries + ` === 120`)
}

func TestALargePayloadIsWholeInTheDialogAndAfterwards(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("0123456789 abcdefghijklmnopqrstuvwxyz\n", 10000) + "the end"
	server, chat := play(t, fmt.Sprintf("steps: [{chunk: 100000, calls: [{tool: write_file, arguments: {path: out.txt, content: %q}}]}]", content))
	whole := func(where string) string {
		return fmt.Sprintf(`root.querySelector("%s .yc-payload")?.textContent.includes("0123456789 abcdefghijklmnopqrstuvwxyz\n".repeat(10000) + "the end")`, where)
	}
	chat.Send("go")
	chat.Expect(Armed, FocusOn("Deny"))
	chat.Until(whole("dialog"))
	chat.Allow("Allow")
	chat.Expect(State("idle"))
	wrote(t, server, "out.txt", content)
	chat.ChooseAbove("Write out.txt Allowed once · write_file…")
	chat.Until(whole("[role=log]"))
}

func TestTheComposerWhileTheAgentWorks(t *testing.T) {
	t.Parallel()
	const kept = "The agent is still at work. Your draft is kept."
	_, chat := play(t, "steps: [{say: [Once upon a time, pause: 1h]}]")
	chat.Display(320, 568)
	chat.Send("go")
	chat.Expect(State("streaming"), InTranscript("Once upon a time"))
	chat.Shoot("narrow-busy")
	if Eval[bool](chat, `root.activeElement.scrollHeight > root.activeElement.clientHeight`) {
		t.Error("the placeholder has a second line, which is cut off")
	}

	chat.Type("draft")
	chat.Click("[data-do=send]") // a phone has no other way to try
	chat.Expect(Status(kept), Draft("draft"))

	chat.Walk(ShiftTab, "Message")
	chat.Press(Enter, Enter, Enter, Enter, Enter)
	chat.Choose("Stop")
	for _, said := range chat.Expect(Said("Generation stopped.")).Said {
		if strings.Count(said, kept) > 1 {
			t.Errorf("the status said %q", said)
		}
	}
}
