package e2e

import (
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const mendsItsCall = `
interval: 1ms
steps:
- calls: [{tool: write_file, arguments: {path: 7, content: a}}]
  denied: &mended [{calls: [{tool: write_file, arguments: {path: a.txt, content: a}}]}]
- calls: [{tool: write_file, arguments: {path: a.txt, content: a}}]
`

func TestTheMalformedDialogCanSendItsFaultToTheAgent(t *testing.T) {
	t.Parallel()
	server, chat := play(t, mendsItsCall)
	chat.Send("go")
	chat.Expect(State("awaiting_confirm"), FocusOn("Deny"), InDialog("path must be"))
	shoot(chat, "malformed-tell")
	chat.Choose("Deny and tell the agent")
	chat.Expect(Titled("Write a.txt?"), FocusOn("Deny"))
	wroteNothing(t, server)
	chat.Allow("Allow")
	chat.Expect(State("idle"))
	wrote(t, server, "a.txt", "a")
}

func TestAFaultThatGoesBackByItselfIsShownAndSaid(t *testing.T) {
	t.Parallel()
	server, chat := play(t, mendsItsCall, "--on-tool-error", "continue")
	chat.Send("go")
	chat.Expect(Titled("Write a.txt?"), InTranscript("Sent back to the agent: "), InTranscript("Tool skipped"))
	wroteNothing(t, server)
}

func TestReasoningIsFoldedAndAnEmptyReplyOffersRetry(t *testing.T) {
	t.Parallel()
	_, chat := play(t, `{interval: 1ms, steps: [{say: "<think>Maybe I should guess five.</think>"}]}`)
	chat.Send("go")
	chat.Expect(State("idle"), Said("The agent's reply was empty."), FocusOn("Message"))
	chat.Until(`root.querySelector("details.yc-reasoning:not([open])")?.textContent.includes("guess five")`)
	if prose := Eval[string](chat, `root.querySelector(".yc-prose").textContent`); prose != "" {
		t.Errorf("%q was given to the screen reader", prose)
	}
	chat.Reload()
	chat.Until(`root.querySelector(".yc-retry")`)
	chat.Run(`root.querySelector(".yc-draft").focus()`)
	chat.ChooseAbove("Reasoning")
	chat.Until(`root.querySelector(".yc-reasoning").open`)
	shoot(chat, "reasoning")
	chat.Choose("Retry")
	chat.Until(`root.querySelectorAll(".yc-notice").length === 2`)
}
