package e2e

import (
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

// translate does to text nodes what Chrome's translator does, with capitals for the other language.
const translate = `(() => {
	const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), nodes = [];
	while (walker.nextNode()) nodes.push(walker.currentNode);
	for (const node of nodes.filter(n => n.data.trim() && n.parentElement?.translate && !n.parentElement.closest("font, style, textarea"))) {
		const outer = document.createElement("font");
		outer.appendChild(document.createElement("font")).textContent = node.data.toUpperCase();
		node.replaceWith(outer);
	}
})()`

func describedBy(selector string) string {
	return `root.querySelector("` + selector + `").ariaDescribedByElements[0].textContent`
}

func TestATranslatorLeavesThePayloadLiteral(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: send_message, arguments: {to: "p\u0430t ", text: "we ship today"}}`)
	chat.Run(translate)
	chat.Until(`root.querySelector("dialog [data-do=deny]").textContent === "DENY"`)
	chat.Until(`root.querySelector(".yc-title").textContent.startsWith("Send a message to p")`)
	chat.Until(`[...root.querySelectorAll("dialog .yc-payload .yc-text")].map(e => e.textContent).join("|") === "p\u0430t |we ship today"`)
	chat.Until(`root.querySelector("dialog [data-kind=raw]").textContent.includes("we ship today")`)
	chat.Until(describedBy("[data-do=allow]") + `.endsWith("t space, end. text, reads: we ship today, end.")`)
	chat.Until(`[...root.querySelectorAll("dialog .yc-payload mark")].map(e => getComputedStyle(e, "::after").content).join().match(/Cyrillic letter.*1 space/)`)
}

func TestAReplyThatIsTranslatedAsItStreamsStaysWhole(t *testing.T) {
	t.Parallel()
	model := puppet.Start(t)
	chat := Open(t, Serve(t, model.Flags...).URL)
	chat.Send("hi")
	chat.Expect(State("awaiting_consent"), FocusOn("Deny"))
	chat.Allow("Allow")
	reply := model.Reply()
	for _, step := range [][2]string{
		{"one ", "one"}, {"two **three** ", "one two three"}, {"four\n\n- five ", "fourfive"}, {"six\n- seven ", "one two three fourfive sixseven"},
	} {
		reply.Say(step[0])
		chat.Until(`root.querySelector(".yc-reply")?.textContent.toLowerCase().includes("` + step[1] + `")`)
		chat.Run(translate)
		chat.Until(`root.querySelector(".yc-block font")`)
	}
	reply.End()
	chat.Expect(State("idle"))
}

func TestAPersonCanHaveProseSpelled(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, `{tool: send_message, arguments: {text: "We ship", to: x}}`)
	chat.TabTo("Details…")
	chat.Press(Enter, TabKey)
	chat.Expect(FocusOn("Spell every value"))
	chat.Press(Enter)
	chat.Until(`root.querySelector(".yc-spelled")`)
	chat.Press(TabKey)
	chat.Until(`root.activeElement.ariaDescribedByElements[0].textContent.includes("text, spelled, cap w e space, s h i p, end.")`)
}
