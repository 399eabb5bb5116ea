package e2e

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestThePagesSuggestionsFillAnEmptyChat(t *testing.T) {
	t.Parallel()
	_, chat, _ := inApp(t, "{prompt: From the server., steps: [{say: Yes.}]}", "")
	const offered = `[...root.querySelectorAll("[part=suggestion] [dir]")].map(e => e.textContent)`
	listed(chat, offered, "From the server.")
	chat.Run(`host.suggestions = []`)
	listed(chat, offered)
	chat.Run(`host.suggestions = null`)
	listed(chat, offered, "From the server.")

	chat.Run(`host.suggestions = ["Where is <b>A-1</b>?", "Refund it"]`)
	listed(chat, offered, "Where is <b>A-1</b>?", "Refund it")
	chat.Type("unsent")
	chat.ChooseAbove("Where is <b>A-1</b>?")
	chat.Expect(State("idle"), InTranscript("Where is <b>A-1</b>?"), InTranscript("Yes."), FocusOn("Message"), Draft("unsent"))
	listed(chat, offered)
}

func TestARelativeLinkWorksOnlyUnderThePathsThatTheHostNames(t *testing.T) {
	t.Parallel()
	inside := []string{"/orders/7", "/orders", "/orders/7?tab=a/../b#top", "../orders/8", "help/start"}
	outside := []string{"/admin", "/orders-admin", "/orders/../admin", "/orders/%2e%2e/admin", "/orders/..%2fadmin", "/orders/%252e%252e/admin",
		"/orders/..;/admin", "/orders//admin", `/orders/..\admin`, "//localhost/orders/7", "?delete=1", "javascript:/orders/7"}
	var reply string
	for _, address := range append(inside, outside...) {
		reply += "[`" + address + "`](" + address + ") "
	}
	_, chat, page := inApp(t, "steps: [{say: '"+reply+"The end.'}]", "")
	const links = `[...root.querySelectorAll("[role=log] a")].map(a => a.querySelector("code").textContent)`
	chat.Send("go")
	chat.Expect(State("idle"), InTranscript("The end."))
	listed(chat, links)
	chat.Run(`host.setAttribute("links", "/orders /app/help/ //localhost/")`)
	listed(chat, links, inside...)

	chat.Run(`(window.followed = [], addEventListener("yourcall-link", event => followed.push(event.detail.url) === 1 && event.preventDefault()))`)
	chat.Walk(ShiftTab, "/orders")
	chat.ChooseAbove("/orders/7")
	listed(chat, "followed", strings.Replace(page, "/app/home", "/orders/7", 1))
	chat.Expect(InTranscript("The end."), FocusOn("/orders/7"))
	if now := Eval[string](chat, "location.href"); now != page {
		t.Fatalf("a link that the page cancelled led to %s", now)
	}
	chat.Navigating(func() { chat.Press(F13, Enter) }) // F13 ends the wait after a press
	chat.Until(`document.body.innerText === "Order 7"`)
}
