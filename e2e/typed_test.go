package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	. "github.com/yourcall/yourcall/e2e/drive"
)

func holds(chat *Chat, selector, value string) {
	chat.Until(fmt.Sprintf(`root.querySelector(%q)?.value === %q`, selector, value))
}

func TestTypingOnInTheBusyComposerGetsReview(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{say: [Well, pause: 3s], calls: ["+write+"]}, {say: [Next, pause: 1h]}]")
	chat.Send("go")
	chat.Expect(State("streaming"))
	chat.Press(Space)
	chat.Type("and ")
	chat.Expect(State("awaiting_review"), FocusOn("Message"))
	chat.Type("then ")
	chat.Expect(Draft("and then "), State("awaiting_review"))
	wroteNothing(t, server)

	chat.Run(`host.stop()`)
	chat.Expect(State("cancelled"))
	chat.Press(Enter)
	chat.Until(`root.querySelector(".yc-draft").readOnly`)
}

func TestAReloadKeepsTheEditAndTheReason(t *testing.T) {
	t.Parallel()
	server, chat := asking(t, threeWrites)
	chat.Press(TabKey)
	chat.Expect(FocusOn("Reason…"))
	chat.Type("too many")
	chat.Allow("Allow: Write out.txt")
	chat.TabTo("Edit: Write b.txt")
	chat.ChooseAbove("Deny: Write b.txt")
	chat.Choose("Edit: Write c.txt")
	chat.Replace("d.txt")

	for _, sentence := range []string{"Deny or allow it again.", "Your edit is kept."} {
		chat.Reload()
		chat.Expect(FocusOn("Deny all"), Said(sentence))
		holds(chat, ".yc-reason", "too many")
		holds(chat, ".yc-argument", "d.txt")
		verdictsAre(chat, "- denied -")
	}
	chat.Choose("Save changes")
	chat.Expect(FocusOn("Deny: Write d.txt"))
	chat.Press(Escape)
	chat.Expect(InTranscript("too many"))
	chat.Until(`!/too many|d\.txt/.test(JSON.stringify({...sessionStorage}))`)
	wroteNothing(t, server)
}

func TestTheStatusForgetsAnEditThatIsLeft(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, threeWrites)
	chat.Choose("Edit: Write b.txt")
	chat.Until(`root.activeElement?.matches(".yc-argument")`)
	chat.Choose("Edit: Write c.txt")
	chat.Expect(Status("Save or cancel your edit first."))
	chat.Press(Escape)
	chat.Expect(FocusOn("Deny: Write b.txt"), Status(""))
}

func TestReasonKeepsItsTextWhenASecondCallMovesIt(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "steps: [{calls: [{tool: read_file, arguments: {path: README.md}, pause: 5s}, "+write+"]}]")
	chat.Send("go")
	chat.Expect(Titled("The agent is preparing tools"), FocusOn("Deny"))
	chat.TabTo("Reason…")
	chat.Type("not ")
	chat.Expect(Titled("The agent wants to run two tools"), FocusOn("Reason…"))
	chat.Type("now")
	holds(chat, ".yc-reason", "not now")
}

func TestTypingHoldsOffExpiryAndMoreTimeLeavesFocusInTheField(t *testing.T) {
	t.Parallel()
	link := NewLink(t, Serve(t, "--expire", "12s", "--scenario", Script(t, "steps: [{calls: ["+write+"]}]")))
	chat := Open(t, link.URL)
	chat.Send("go")
	chat.Expect(Armed)
	chat.Choose("Edit")
	chat.Expect(FocusOn("path"), InDialog("More time"))
	chat.Press(End)
	chat.Type("1")
	chat.Expect(Said("You have more time."), FocusOn("path"))

	chat.Expect(InDialog("More time"))
	chat.ClickAt(time.Now(), aimAt(chat, "[data-do=extend]"), 1)
	chat.Expect(Said("You have more time."), FocusOn("path"))

	chat.Expect(InDialog("More time"))
	chat.ChooseAbove("More time")
	chat.Expect(Said("You have more time."), FocusOn("path"))
	chat.Type("2")
	holds(chat, ".yc-argument", "out.txt12")
	if last := link.Requests()[len(link.Requests())-1]; last.Type != wire.Extend {
		t.Errorf("the last request is %s", last.Type)
	}
}

func TestTheDialogGivesACallsNoteAndThePermissionsLimits(t *testing.T) {
	t.Parallel()
	const refund = `{tool: refund, arguments: {order: A-1, amount: 5, currency: USD}}`
	_, chat := asking(t, refund+", "+write)
	described := func(selector, text string) {
		chat.Until(fmt.Sprintf(`root.querySelector(%q).ariaDescribedByElements.some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
	}
	described(".yc-call [role=region]", "Nothing leaves this machine.")
	described(".yc-call [data-do=allow]", "Nothing leaves this machine.")
	described(".yc-check input", "Only for later proposals, not for the other calls listed here. The same spend again still asks.")
	chat.Until(`!root.querySelector(".yc-call:last-child").textContent.includes("spend")`)
}
