package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestAllowWritesTheFileAndUndoTakesItBack(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, write)
	chat.Expect(Titled("Write out.txt?"), FocusOn("Deny"), Status(oneTool), InDialog("hello"))
	wroteNothing(t, server)
	chat.Press(TabKey)
	chat.Expect(FocusOn("Payload: Write out.txt"))
	chat.Allow("Allow")
	chat.Moved("awaiting_confirm > executing: allowed", "Message", "Writing out.txt.")
	chat.Moved("executing > idle: finished", "Message", "Tools finished.")
	wrote(t, server, "out.txt", "hello\n")

	chat.Type("typing works")
	chat.Expect(Draft("typing works"), InTranscript("Allowed once · write_file"))
	chat.ChooseAbove("Undo: Write out.txt")
	chat.Expect(Said("Change undone."), FocusOn("Undone: Write out.txt"))
	wroteNothing(t, server)
}

func TestEveryWayOfSayingNoWritesNothing(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+write+"]}]")
	for i, no := range []func(){
		func() { chat.Press(Enter) },
		func() { chat.Press(Space) },
		func() { chat.Press(Escape) },
		func() { chat.TabTo("Allow"); chat.Press(Escape) },
		func() { chat.TabTo("Reason…"); chat.Press(Enter) },
		func() { chat.Run(`root.activeElement.blur()`); chat.Press(Escape) },
		func() { chat.Run(`root.querySelector("dialog").close("allow")`) },
	} {
		chat.Send("go")
		chat.Moved("planning > awaiting_confirm: proposed", "Deny", oneTool)
		chat.Expect(Armed)
		no()
		chat.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")
		chat.Expect(Closed, Draft(""), That("one more skipped line", func(l Look) bool {
			return strings.Count(l.Transcript, "Tool skipped: you denied it · write_file") == i+1
		}))
	}
	wroteNothing(t, server)
}

func TestSilenceWritesNothing(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, write, "--expire", "16s")
	chat.Moved("awaiting_confirm > cancelled: expired", "Message", "Stopped waiting after 16 seconds.")
	chat.Expect(InTranscript("Stopped waiting after 16 seconds."), InTranscript("Tool skipped: "))
	wroteNothing(t, server)
}

func TestAHeldKeyAnswersNothing(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+write+"]}]")
	chat.Type("go")
	chat.Down(Enter)
	chat.Expect(That("the dialog", func(l Look) bool { chat.Repeat(Enter); return l.Armed && l.Focus == "Deny" }))
	for _, key := range []Key{Enter, Space, Escape} {
		for _, button := range []string{"Allow", "Deny"} {
			chat.TabTo(button)
			chat.Repeat(key)
			chat.Repeat(key)
			chat.Up(key)
			stillAsks(chat, FocusOn(button))
		}
	}
	chat.Press(Escape)
	chat.Expect(InTranscript("Tool skipped"))
	wroteNothing(t, server)
}

func TestAllowIgnoresAPressThatBeganTooSoon(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+write+"]}]")
	// The dialog is dated by the frame that shows it. Holding frames back keeps it new for as long
	// as the test needs, however slow the machine is.
	chat.Run(`(globalThis.held = [], globalThis.frame = requestAnimationFrame, globalThis.requestAnimationFrame = f => held.push(f))`)
	chat.Send("go")
	chat.Expect(FocusOn("Deny"), Status(oneTool))
	chat.Choose("Allow")
	chat.Down(Space)
	chat.Run(`(globalThis.requestAnimationFrame = frame, held.forEach(f => f()))`)
	chat.Expect(Armed)
	chat.Up(Space)
	stillAsks(chat)
	wroteNothing(t, server)
	chat.Press(Space)
	chat.Expect(State("idle"))
	wrote(t, server, "out.txt", "hello\n")
}

func TestTheBackdropAndScriptsAnswerNothing(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, write)
	chat.Expect(Armed)
	chat.Do(chromedp.MouseClickXY(3, 3))
	chat.Run(`root.querySelector("[data-do=allow]").click()`)
	stillAsks(chat, FocusOn("Deny"))
	wroteNothing(t, server)
}

func TestTabCyclesInsideTheDialog(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, write)
	stops := []string{"Deny", "Payload: Write out.txt", "Details", "Edit", "Don't ask again in this chat", "Reason, if you deny (optional)", "Allow"}
	for i := range stops {
		chat.Press(TabKey)
		chat.Expect(FocusOn(stops[(i+1)%len(stops)]))
	}
	for i := range stops {
		chat.Press(ShiftTab)
		chat.Expect(FocusOn(stops[len(stops)-1-i]))
	}
}

func TestALongPayloadIsReadOnTheWayToAllow(t *testing.T) {
	t.Parallel()
	server, chat := scenario(t, "long-post")
	chat.Expect(Titled("Publish a post?"), FocusOn("Scrap"), Armed, InDialog("This can't be undone."))
	chat.Press(ShiftTab)
	chat.Expect(FocusOn("Publish"))
	chat.Press(Enter)
	stillAsks(chat, FocusOn("Payload: Publish a post"), Said("Read this first, then allow."))
	wroteNothing(t, server)
	chat.Allow("Publish")
	chat.Expect(State("idle"))
	if len(server.Outbox()) != 1 {
		t.Fatalf("the outbox holds %d posts", len(server.Outbox()))
	}

	chat.Send("long-post")
	chat.Expect(Armed, FocusOn("Scrap"))
	chat.Run(`root.querySelector("dialog .yc-payload-end").scrollIntoView()`)
	chat.Frames()
	chat.Click("[data-do=allow]")
	chat.Expect(State("idle"), That("a second post", func(Look) bool { return len(server.Outbox()) == 2 }))
}

func TestSeveralCallsAreAnsweredOneByOne(t *testing.T) {
	t.Parallel()
	server, chat := scenario(t, "batch")
	chat.Expect(Titled("The agent wants to run four tools"), FocusOn("Deny all"), Status("Four tools proposed. Deny or allow."),
		InDialog("Will also runSearch the docs for release"))
	chat.Allow("Allow: Send a message to support@example.com")
	chat.Expect(FocusOn("Deny: Send a message to design@example.com"), Said("3 more waiting."))
	chat.PressAt(time.Now().Add(500*time.Millisecond), Enter)
	chat.Expect(FocusOn("Deny: Send a message to everyone@example.com"), Said("2 more waiting."))
	wroteNothing(t, server)

	chat.Walk(ShiftTab, "Allow listed tools")
	for _, unread := range []string{"Payload 3…", "Payload 4…"} {
		chat.Press(Enter)
		chat.Expect(FocusOn(unread), Said("Read this first, then allow."))
		chat.Walk(ShiftTab, "Allow listed tools")
	}
	chat.Press(Enter)
	chat.Expect(State("idle"), InTranscript("Tool skipped: you denied it · send_message"), InTranscript("Allowed once · delete_file"), InTranscript("Needed no answer · search_docs"))
	if sent := strings.Join(server.Outbox(), ""); len(server.Outbox()) != 2 || strings.Contains(sent, "design@") {
		t.Fatalf("the outbox holds %q", server.Outbox())
	}
}

func TestAMalformedCallHasNoAllow(t *testing.T) {
	t.Parallel()
	calls := map[string]string{
		"not valid JSON":        `{tool: write_file, arguments: '{"path": out.txt}'}`,
		"is repeated":           `{tool: write_file, arguments: '{"path": "a", "path": "out.txt", "content": ""}'}`,
		"don't fit":             `{tool: write_file, arguments: {path: out.txt}}`,
		"The stream stopped":    `{tool: write_file, arguments: {path: out.txt, content: hello}, cut: true}`,
		"outside the workspace": `{tool: read_file, arguments: {path: ../journal}}`,
	}
	script := "steps: [{say: Hi.}]\nturns:\n"
	for problem, call := range calls {
		script += fmt.Sprintf("- {when: %q, steps: [{calls: [%s]}]}\n", problem, call)
	}
	server, chat := play(t, script)
	for problem := range calls {
		chat.Send(problem)
		chat.Expect(Titled("The agent proposed a call that cannot run"), InDialog(problem), FocusOn("Deny"), Said("This call can only be denied."))
		chat.Until(`!root.querySelector("[data-do=allow]")`)
		chat.Press(Enter)
		chat.Expect(State("cancelled"), FocusOn("Message"))
	}
	wroteNothing(t, server)
}

func TestThePayloadIsShownAsTextWithInvisibleCharactersMarked(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: send_message, arguments: {to: "ann\u202Emoc.example", text: "<img src=x onerror=alert(1)> **b**\u200B"}}`)
	chat.Expect(Titled("Send a message to ann⟨U+202E⟩moc.example?"), InDialog("<img src=x onerror=alert(1)> **b**⟨U+200B⟩"))
	chat.Until(`!root.querySelector("img") && !/[\u202e\u200b]/.test(root.querySelector("dialog").textContent)`)
	chat.Until(`root.querySelector("[data-do=allow]").ariaDescribedByElements.map(e => e.textContent).join().includes("**b**")`)
}

// Chromium builds a description from the first 100 nodes only.
func TestAShortPayloadOfManyPartsIsAllowsWholeDescription(t *testing.T) {
	t.Parallel()
	arguments := ""
	for n := range 40 {
		arguments += fmt.Sprintf("k%d: %d, ", n, n)
	}
	_, chat := asking(t, "{tool: tune, arguments: {"+arguments+"last: wipe}}")
	tree, err := chromedp.Call(chat.Context, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(tree.Nodes, func(n *accessibility.Node) bool {
		return n.Name != nil && string(n.Name.Value) == `"Allow"` && n.Description != nil && strings.Contains(string(n.Description.Value), "k 3 9, spelled, number 3 9, end. last, spelled, w i p e, end.")
	}) {
		t.Error("no Allow is described by the whole payload")
	}
}

func TestLateArgumentsUpdateTheOpenDialog(t *testing.T) {
	t.Parallel()
	server, chat := play(t, `
steps: [{calls: [{tool: read_file, arguments: {path: README.md}, pause: 1h}]}]
turns: [{when: late, steps: [{calls: [{tool: read_file, arguments: {path: README.md}, pause: 2s}, `+write+`]}]}]`)
	chat.Send("never")
	chat.Moved("planning > awaiting_confirm: proposed", "Deny", "")
	chat.Expect(Titled("The agent is preparing tools"), Status(""))
	chat.Until(`!root.querySelector("[data-do=allow]")`)
	chat.Press(Enter)
	chat.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")

	chat.Send("late")
	look := chat.Expect(Titled("The agent wants to run two tools"), FocusOn("Deny all"), Said("Two tools proposed. Deny or allow."))
	if look.Opened != 2 {
		t.Errorf("the dialog opened %d times for two proposals", look.Opened)
	}
	wroteNothing(t, server)
}
