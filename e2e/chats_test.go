package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const (
	replying   = `{steps: [{say: Noted.}], turns: [{when: write, steps: [{calls: [` + write + `]}]}]}`
	chatTitles = `[...root.querySelectorAll("[data-do=open]")].map(e => e.firstChild.textContent + (e.ariaCurrent ? " (open)" : ""))`
)

func sendAndFinish(chat *Chat, text string) {
	chat.Send(text)
	chat.Moved("streaming > idle: replied", "Message", "")
}

func TestChatsLeadsBackToAnEarlierChat(t *testing.T) {
	t.Parallel()
	server, chat := play(t, replying)
	chat.ChooseAbove("Chats")
	chat.Expect(Said("You have no chats yet."))
	chat.Press(Escape)
	chat.TabTo("Message")
	sendAndFinish(chat, "<b>First</b>")
	sendAndFinish(chat, "More")
	chat.ChooseAbove("New chat")
	chat.Expect(InTranscript("How can I help?"))
	chat.TabTo("Message")
	long := strings.Repeat("Second ", 11) + "one"
	sendAndFinish(chat, long)

	// Everyone is anonymous here, so no tab is told of another's chats.
	other := Open(t, server.URL)
	sendAndFinish(other, "Of another tab")
	listed(other, `host.conversations().then(all => all.map(c => c.title + " " + (Math.abs(c.updated - Date.now()) < 6e5)))`, "Of another tab true")

	chat.Reload()
	chat.Expect(InTranscript(long))
	chat.ChooseAbove("Chats")
	chat.Expect(Said("2 chats."), FocusOn("Chats"))
	listed(chat, chatTitles, long+" (open)", "<b>First</b>")
	chat.CheckLooks("chats")
	chat.Press(TabKey)
	chat.Expect(FocusOn("Second…"))
	chat.Press(Escape)
	chat.Expect(FocusOn("Chats"))
	listed(chat, chatTitles)
	chat.Press(Enter)
	chat.Expect(Said("2 chats."))
	chat.Choose("<b>First</b>…")
	chat.Expect(Said("Chat opened: <b>First</b>"), FocusOn("Message"), InTranscript("More"))

	// The demo page's address follows the chat.
	chat.Until(`location.search === "?conversation=" + host.conversation`)
	chat.Run(`history.back()`)
	chat.Expect(InTranscript(long))

	chat.ChooseAbove("Delete chat")
	chat.CheckLooks("delete")
	chat.Choose("Delete for good")
	chat.Expect(Said("Chat deleted."))
	listed(chat, `host.conversations().then(all => all.map(c => c.title))`, "<b>First</b>")
}

func TestLeavingAChatWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, replying))
	chat := Open(t, server.URL+"/?type-ahead")
	sendAndFinish(chat, "First")
	chat.ChooseAbove("New chat")
	chat.Expect(InTranscript("How can I help?"))
	chat.TabTo("Message")
	chat.Type("draft")
	chat.Run(`host.send("write it")`)
	chat.Expect(State("awaiting_review"))
	for _, title := range []string{"First", "write it"} {
		chat.ChooseAbove("Chats")
		chat.Expect(Said("2 chats."))
		chat.Choose(title + "…")
		chat.Expect(FocusOn("Message"), InTranscript(title))
	}
	chat.Expect(State("cancelled"), InTranscript("Tool skipped"))
	wroteNothing(t, server)
}

func TestChatsSaysWhenItCannotBeListed(t *testing.T) {
	t.Parallel()
	server, chat := play(t, replying)
	server.Kill()
	chat.Expect(Said("Offline."))
	chat.ChooseAbove("Chats")
	chat.Until(`root.querySelector(".yc-panel")?.textContent === "That is unavailable while offline."`)
	chat.CheckLooks("chats-offline")
	listed(chat, `host.conversations().catch(error => [error.message])`, "That is unavailable while offline.")
}

func TestAnOpenListOfChatsGoesWithItsUser(t *testing.T) {
	t.Parallel()
	chat := signedIn(t, &atomic.Bool{})
	chat.Expect(Connected)
	chat.Run(`host.send("my secret")`)
	chat.Expect(Armed)
	chat.Press(Escape)
	chat.Expect(State("cancelled"))
	chat.Click("[data-do=chats]")
	listed(chat, chatTitles, "my secret (open)")
	chat.Run(`(host.lang = "ar", document.dir = "rtl")`)
	chat.Until(`/\p{Script=Arabic}/u.test(root.querySelector("[data-do=chats]").title)`)
	chat.Shoot("chats-arabic")
	chat.Run(`host.token = "ben-1"`)
	chat.Until(`!root.innerHTML.includes("secret")`)
	listed(chat, `host.conversations().then(all => all.map(c => c.title))`)
}
