package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

// clipboard is held by the test that uses it, since all tabs share one.
var clipboard sync.Mutex

// watchClipboard lets the chat's page use the clipboard. It returns the condition that a text has been copied.
func watchClipboard(t *testing.T, chat *Chat) func(want string) Condition {
	clipboard.Lock()
	t.Cleanup(clipboard.Unlock)
	origin := Eval[string](chat, `location.origin`)
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		if _, err := chromedp.CallBrowser(chat.Context, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted, Origin: origin}); err != nil {
			t.Fatal(err)
		}
	}
	return func(want string) Condition {
		return That("the clipboard to be right", func(l Look) bool { return slices.Contains(l.Prose, "Copied.") && pasted(chat) == want })
	}
}

func pasted(chat *Chat) string { return Eval[string](chat, `navigator.clipboard.readText()`) }

func TestCopyGivesTheMarkdownOrTheWholeCode(t *testing.T) {
	t.Parallel()
	code := strings.Repeat("let a = 1;\n", 500)
	reply := "Some *code*:\n\n~~~js\n" + code + "~~~\n\n~~~\nother\n~~~"
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 500}]", reply))
	copied := watchClipboard(t, chat)
	chat.Send("go")
	chat.Moved("streaming > idle: replied", "Message", "")
	chat.ChooseAbove("Copy reply")
	chat.Expect(copied(reply))
	chat.Press(ShiftTab, ShiftTab, Enter)
	chat.Expect(FocusOn("Copy code"), copied(code))
	chat.Until(`root.activeElement.dataset.result === "Copied."`)
	if marked := Eval[int](chat, `root.querySelectorAll("[data-result]").length`); marked != 1 {
		t.Errorf("%d buttons say that their text is on the clipboard", marked)
	}
}

func TestCopyGivesAllPages(t *testing.T) {
	t.Parallel()
	code := numberedLines("line %d, größer\n", 5000)
	reply := "~~~\nother\n~~~\n\n~~~js\n" + code + "~~~"
	_, chat := play(t, fmt.Sprintf("steps: [{say: %q, chunk: 9000}]", reply))
	copied := watchClipboard(t, chat)
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("Continue on page 2"))
	chat.ChooseAbove("Copy reply")
	chat.Expect(copied(reply))
	chat.ChooseAbove("Copy code")
	chat.Expect(copied(code))
}

func TestACopyThatNeedsAFailingServerSaysSoAndLeavesTheClipboardAlone(t *testing.T) {
	t.Parallel()
	const late, givenUp = "The server has not answered yet.", "Nothing was copied, since the server did not answer."
	long := numberedLines("Paragraph %d.\n\n", 900)
	model := puppet.Start(t)
	link := NewLink(t, Serve(t, model.Flags...))
	chat := Open(t, link.URL)
	chat.Send("go")
	chat.Allow("Allow")
	model.Reply().Say("Short.").End()
	chat.Expect(State("idle"), FocusOn("Message"), InTranscript("Short."))
	chat.Send("more")
	model.Reply().Say(long).End()
	chat.Expect(State("idle"), InTranscript("Page 1 of 2"))
	watchClipboard(t, chat)
	chat.Run(`navigator.clipboard.writeText("mine")`)
	// stillHolds turns a page first. The server answers in order, so any text for the clipboard has then come.
	stillHolds := func(want, turn, page string) {
		t.Helper()
		chat.ChooseAbove(turn)
		chat.Expect(Status(page))
		if got := pasted(chat); got != want {
			t.Fatalf("the clipboard holds %.40q, want %q", got, want)
		}
		chat.TabTo("Copy reply")
	}
	copyUntilLate := func() {
		t.Helper()
		link.Hold()
		chat.Press(Enter)
		chat.Expect(Status(late))
	}

	t.Log("the socket is lost on the way, and Copy is then pressed offline")
	link.Hold()
	chat.ChooseAbove("Copy reply")
	chat.Expect(Said(late))
	link.Refuse()
	link.Cut()
	chat.Expect(Said(givenUp))
	chat.Press(Enter)
	chat.Expect(Said("That is unavailable while offline."))
	link.Release()
	link.Accept()
	chat.Expect(Said("Back online."))
	stillHolds("mine", "Next page", "Page 2 of 2")

	t.Log("the server is silent for too long")
	link.Hold()
	chat.Press(Enter)
	chat.Expect(Status(givenUp))
	link.Release()
	stillHolds("mine", "Previous page", "Page 1 of 2")
	if slices.Contains(chat.Look().Prose, "Copied.") || slices.Contains(chat.Look().Prose, "The browser refused to copy.") {
		t.Errorf("the person was told %q", chat.Look().Prose)
	}

	t.Log("another reply is copied meanwhile")
	copyUntilLate()
	chat.Press(ShiftTab)
	chat.ChooseAbove("Copy reply")
	chat.Until(`root.activeElement.dataset.result === "Copied."`)
	link.Release()
	chat.TabTo("Message")
	stillHolds("Short.", "Next page", "Page 2 of 2")

	t.Log("a selection is copied meanwhile")
	copyUntilLate()
	chat.TabTo("Message")
	chat.Type("draft")
	chat.Run(`(root.activeElement.select(), document.execCommand("copy"))`)
	link.Release()
	stillHolds("draft", "Previous page", "Page 1 of 2")

	t.Log("the answer is late, but comes")
	copyUntilLate()
	link.Release()
	chat.Expect(Status("Copied."))
	if got := pasted(chat); got != long {
		t.Errorf("the clipboard holds %.40q", got)
	}
}
