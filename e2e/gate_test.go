package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestEditRunsWhatWasShownLast(t *testing.T) {
	t.Parallel()
	server, chat := scenario(t, "refund")
	chat.Choose("Edit")
	chat.Expect(FocusOn("order"))
	chat.Press(Escape)
	stillAsks(chat, FocusOn("Deny"))

	chat.Choose("Edit")
	chat.TabTo("amount (JSON)")
	for _, wrong := range [][2]string{{"12,50", "amount must be a number, such as 12.5"}, {"-5", "amount must be more than 0"}} {
		chat.Replace(wrong[0])
		chat.Choose("Save changes")
		chat.Expect(Said(wrong[1]), FocusOn("amount (JSON)"))
		chat.Until(fmt.Sprintf(`(f => f.ariaInvalid === "true" && f.value === %q && f.ariaDescribedByElements[0].textContent.includes(%q))(root.activeElement)`, wrong[0], wrong[1]))
	}
	chat.Replace("10.5")
	chat.Choose("Save changes")
	chat.Expect(Titled("Refund 10.5 USD for order A-1042?"), FocusOn("Deny"), Said("Changes saved."))
	wroteNothing(t, server)
	chat.Allow("Allow")
	chat.Expect(State("idle"), InTranscript("You edited this call."))
	if sent := strings.Join(server.Outbox(), ""); !strings.Contains(sent, "10.5") || strings.Contains(sent, "49.99") {
		t.Fatalf("the outbox holds %q", sent)
	}
}

func TestEditKeepsLineEnds(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, `{tool: write_file, arguments: {path: a.txt, content: "one\r\ntwo\rthree\n"}}`)
	chat.Choose("Edit")
	chat.Replace("out.txt")
	chat.Press(Enter)
	chat.Expect(Titled("Write out.txt?"), FocusOn("Deny"))
	chat.Allow("Allow")
	chat.Expect(State("idle"))
	wrote(t, server, "out.txt", "one\r\ntwo\rthree\n")
}

func TestAReasonLetsTheAgentGoOn(t *testing.T) {
	t.Parallel()
	_, chat := scenario(t, "read-env")
	chat.TabTo("Reason…")
	chat.Send("it holds keys")
	chat.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")
	chat.Moved("cancelled > streaming: continued", "Message", "")
	chat.Expect(State("idle"), InTranscript("Your reasonit holds keys"), InTranscript("I'll leave that file alone"))
}

func TestAPermissionHoldsUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	server, chat := scenario(t, "read-env")
	chat.TabTo("Don't ask again in this chat")
	chat.Press(Space, TabKey)
	chat.Expect(FocusOn("In other chats too"), InDialog("Covers: Reading config/dev.env"))
	chat.Press(Space)
	chat.Allow("Allow")
	chat.Expect(State("idle"), InTranscript("Allowed always · read_file"))

	server.Restart()
	chat.Expect(Said("Back online."))
	chat.ChooseAbove("New chat")
	chat.Expect(InTranscript("Nothing runs until you say so."))
	chat.TabTo("Message")
	chat.Send("read-env")
	chat.Moved("planning > executing: ungated", "Message", "Reading config/dev.env.")
	chat.Expect(State("idle"), InTranscript("Allowed by a permission · read_file"))

	chat.ChooseAbove("Permissions")
	chat.Choose("Revoke: Reading config/dev.env")
	chat.Expect(Said("Permission revoked."), FocusOn("Permissions"))
	chat.TabTo("Message")
	chat.Send("read-env")
	chat.Expect(Titled("Read config/dev.env?"), FocusOn("Deny"))
}

func TestASendIsNeverOfferedAlways(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: send_message, arguments: {to: ann, text: hi}}`)
	chat.TabTo("Don't ask again in this chat")
	chat.Press(Space, TabKey)
	chat.Expect(FocusOn("Reason…"))
}

func TestMoreTimeCanBeAskedFor(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, write, "--expire", "14s")
	chat.Expect(Said("7 seconds left to answer."), FocusOn("Deny"))
	chat.Press(TabKey)
	chat.Expect(FocusOn("More time"))
	chat.Press(Enter)
	stillAsks(chat, Said("You have more time."), FocusOn("Deny"))
	chat.Allow("Allow")
	chat.Expect(State("idle"))
	wrote(t, server, "out.txt", "hello\n")
}

func TestAFileThatChangedSinceTheDiffIsLeftAlone(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+write+"]}, {say: I will try again.}]")
	save := func(content string) {
		if err := os.WriteFile(filepath.Join(server.Workspace, "out.txt"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("before\n")
	chat.Send("go")
	chat.Expect(InDialog("Removedbefore\nAddedhello"), FocusOn("Deny"))
	save("someone else's work\n")
	chat.Allow("Allow")
	chat.Moved("executing > failed: error", "Message", "Step 1 failed (Write out.txt): out.txt changed after this call was shown")
	wrote(t, server, "out.txt", "someone else's work\n")

	chat.Choose("Retry")
	chat.Moved("failed > streaming: sent", "Message", "")
	chat.Expect(InTranscript("I will try again."), FocusOn("Message"))
}

func TestCancelRemainingStopsTheCallAndSkipsTheRest(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, `{tool: run_command, arguments: {cmd: sleep 600}}, `+write, "--allow-shell")
	chat.Allow("Allow listed tools")
	chat.Expect(State("executing"), Said("Running sleep 600."), InTranscript("run_command running"), InTranscript("write_file waiting"))
	chat.Choose("Cancel remaining")
	chat.Moved("executing > cancelled: run_cancelled", "Message", "Tool run cancelled.")
	chat.Expect(InTranscript("run_command outcome unknown: you stopped the turn while it ran"), InTranscript("Tool skipped: "))
	wroteNothing(t, server)
}

func TestDeletingAChatTakesTwoPresses(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "steps: [{say: A secret.}]")
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("A secret."))
	chat.ChooseAbove("Delete chat")
	chat.Choose("Delete for good")
	chat.Expect(Said("Chat deleted."), FocusOn("Message"), InTranscript("Nothing runs until you say so."))
	chat.Reload()
	chat.Expect(Connected, InTranscript("Nothing runs until you say so."))
}
