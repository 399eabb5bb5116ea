package e2e

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const (
	agentSaid = `(root.querySelector("dialog[open] .yc-said blockquote")?.textContent ?? "")`
	hintShows = `(getComputedStyle(root.querySelector(".yc-hint"), "::before").content !== "none")`
	scrolled  = `root.querySelector(".yc-body").scrollTop`
)

func TestTheAgentsLastWordsAreInTheDialog(t *testing.T) {
	t.Parallel()
	_, chat := play(t, `
interval: 1ms
steps:
- say: "## Careful\n\nThat folder has your **only** [keys](https://example.com)."
  calls: [{tool: search_docs, arguments: {query: keys}}]
- calls: [&write {tool: write_file, arguments: {path: out.txt, content: hi}}]
- calls: [{tool: read_file, arguments: {path: out.txt}}]
turns:
- {when: silent, steps: [{calls: [*write]}]}`)
	chat.Send("go")
	for range 2 {
		chat.Expect(Titled("Write out.txt?"), FocusOn("Deny"), Armed)
		chat.Until(agentSaid + ` === "Careful\nThat folder has your only keys."`)
		chat.Until(`[...root.querySelectorAll("dialog :is(h3, a)")].map(e => e.textContent).join() === "The agent said"`)
		chat.Until(`[...root.querySelectorAll("dialog, dialog *")].flatMap(e => [...e.ariaDescribedByElements ?? [], ...e.ariaLabelledByElements ?? []])
			.every(e => !e.textContent.includes("only keys"))`)
		chat.Until(`root.querySelector(".yc-said").getBoundingClientRect().top >= root.querySelector("dialog .yc-payload").getBoundingClientRect().bottom`)
		chat.Reload()
	}
	chat.Expect(FocusOn("Deny"), Armed)
	for _, look := range []struct {
		scheme        string
		width, height int64
	}{{"light", 320, 568}, {"light", 320, 256}, {"dark", 900, 800}, {"light", 900, 800}} {
		chat.Display(look.width, look.height, "prefers-color-scheme", look.scheme)
		chat.Frames()
		shoot(chat, fmt.Sprint("said-", look.scheme, "-", look.height))
	}
	chat.TabTo("Don't ask again in this chat")
	chat.Press(TabKey)
	chat.Expect(FocusOn("Reason, if you deny (optional)"))
	chat.Walk(ShiftTab, "Deny")
	chat.Press(ShiftTab, Enter)

	// The words belong neither to the question after that answer, nor to the next turn's.
	chat.Expect(Titled("Read out.txt?"))
	chat.Until(`!root.querySelector(".yc-said")`)
	chat.Press(Escape)
	chat.Expect(State("cancelled"), FocusOn("Message"))
	chat.Send("silent")
	chat.Expect(Titled("Write out.txt?"))
	chat.Until(`!root.querySelector(".yc-said")`)
}

func TestKeysScrollALongPayloadFromDeny(t *testing.T) {
	t.Parallel()
	_, chat := scenario(t, "long-post")
	chat.Expect(Armed, FocusOn("Scrap"))
	chat.Until(hintShows)
	chat.Press(PageDown)
	chat.Until(scrolled + ` > 200 && ` + hintShows)
	chat.Press(PageUp, DownArrow)
	chat.Until(scrolled + ` === 40`)
	chat.Press(End)
	chat.Until("!" + hintShows)
	chat.Press(Home)
	stillAsks(chat, FocusOn("Scrap"))
	chat.Until(scrolled + ` === 0 && !` + hintShows)

	// What has been edited has not been read.
	chat.Choose("Edit…")
	chat.Expect(FocusOn("text"))
	chat.Type("x")
	chat.Choose("Save changes")
	chat.Expect(Said("Changes saved."), FocusOn("Scrap"))
	chat.Until(scrolled + ` === 0 && ` + hintShows)
}

func TestThePayloadHasMostOfAZoomedScreen(t *testing.T) {
	t.Parallel()
	chat := Open(t, Serve(t).URL)
	chat.Display(320, 256)
	for _, name := range []string{"long-post", "refund", "three-tools"} {
		chat.Send(name)
		chat.Expect(Armed, Said("Deny or allow."))
		shoot(chat, "zoom-"+name)
		height := Eval[int](chat, `root.querySelector(".yc-body").clientHeight`)
		if t.Logf("%s: %d of 256 pixels", name, height); height < 256*6/10 {
			t.Errorf("%s has under 60%% of the screen", name)
		}
		chat.Press(Escape)
		chat.Expect(State("cancelled"), FocusOn("Message"))
	}
}

func TestEachControlOfSeveralCallsNamesItsCall(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: write_file, arguments: {path: a.txt, content: Red apples are ripe.}}, {tool: write_file, arguments: {path: b.txt, content: Green beans are not.}}`)
	described := func(selector, text string) string {
		return fmt.Sprintf(`(root.querySelector(%q).ariaDescribedByElements ?? []).some(e => e.textContent.includes(%q))`, selector, text)
	}
	chat.Expect(Armed)
	chat.Until(described(".yc-call [data-do=allow]", "Red apples") + "&&" + described(".yc-check input", "later proposals"))
	chat.Until(`[...root.querySelectorAll(".yc-title, .yc-sentence, .yc-covers > :first-child")].every(e => !e.translate)`)
	chat.TabTo("Deny: Write a.txt")
	for stop := range strings.SplitSeq("Payload 1,Details,Edit,Don't ask again in this chat,Allow", ",") {
		chat.Press(TabKey)
		chat.Expect(FocusOn(stop + ": Write a.txt"))
	}
	// What has been heard on the way is not said again, and what has not still is.
	chat.Until("!" + described(".yc-call [data-do=allow]", "Red apples"))
	chat.Press(Enter)
	chat.Expect(FocusOn("Deny: Write b.txt"))
	chat.Until(described(".yc-call [data-do=allow]", "Green beans") + "&& !" + described(".yc-check input", "later proposals"))
}

func TestOneKeyReachesAnOpenedLine(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: write_file, arguments: {path: out.txt, content: hi}}`)
	chat.Allow("Allow")
	chat.Expect(State("idle"), FocusOn("Message"))
	chat.Until(`root.querySelector(".yc-step h3").textContent === "Write out.txt"`)
	chat.ChooseAbove("Write out.txt…")
	for _, key := range []Key{DownArrow, TabKey} {
		chat.Press(key)
		chat.Expect(FocusOn("Call and result"))
		shoot(chat, "opened-line")
		chat.Press(ShiftTab)
		chat.Expect(FocusOn("Write out.txt…"))
	}
}
