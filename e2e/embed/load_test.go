package embed_test

import (
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// early opens a page whose wasm is held back, with focus in the loader's composer.
func (h *host) early(body string) (release func(found bool)) {
	release = h.holdWasm()
	h.load(script + body)
	h.Expect(State("idle"))
	h.TabTo("Message")
	return release
}

func TestTextCaretAndFocusCarryOverFromTheEarlyComposer(t *testing.T) {
	h := newHost(t)
	release := h.early(element)
	h.Type("reund")
	h.Press(Left, Left, Left)
	const box = `JSON.stringify(root.querySelector(".yc-draft").getBoundingClientRect())`
	before := Eval[string](h.Chat, box)
	release(true)
	h.Expect(Connected, FocusOn("Message"), Draft("reund"))
	h.is(`JSON.parse(`+box+`)`, before)
	h.Type("f")
	h.Expect(Draft("refund"))
	h.Press(Enter)
	h.Expect(asking...)
}

func TestAnEarlyEnterIsSentOnce(t *testing.T) {
	h := newHost(t)
	release := h.early(element)
	h.Send("prose")
	h.Expect(Draft(""), Said("Your message will be sent when the chat has loaded."))
	h.Send("and then")
	h.Run(`document.body.append(host), host.focus()`)
	release(true)
	h.Expect(State("idle"), InTranscript("modal dialog pattern"), Draft("and then"), FocusOn("Message"))
	h.is(`[...root.querySelectorAll("[part~=user] p")].map(p => p.textContent)`, `["prose"]`)
}

func TestReloadsBeforeTheWasmLoseNoTextAndSendNone(t *testing.T) {
	h := newHost(t)
	release := h.early(element)
	h.Send("first")
	h.Type("second")
	for _, typed := range []string{"third", ""} {
		h.Reload()
		h.Expect(State("idle"))
		h.TabTo("Message")
		h.Type(typed)
	}
	release(true)
	h.Expect(Connected, State("idle"), Draft("first\nsecond\nthird"))
	h.is(`root.querySelectorAll("[part~=user]").length`, `0`)
}

func TestCallsBeforeTheWasmAreKept(t *testing.T) {
	h := newHost(t)
	release := h.holdWasm()
	h.load(`<yourcall-chat></yourcall-chat>`)
	h.Run(h.fill(`(host.server = "SERVER", host.messages = {"composer.name": "Before"}, import("SERVER/yourcall.js").then(() => {}))`))
	h.TabTo("Before")
	h.Run(`host.messages = {"composer.name": "After"}, host.send("read-env"), host.stop(), host.send("refund")`)
	h.Expect(FocusOn("After"))
	release(true)
	h.Expect(asking...)
	h.is(`[...root.querySelectorAll("[part~=user] p")].map(p => p.textContent)`, `["refund"]`)
}

func TestAMissingWasmIsExplainedAndLosesNoText(t *testing.T) {
	h := newHost(t)
	release := h.early(element)
	h.Send("first")
	h.Type("second")
	release(false)
	h.Expect(State("failed"), FocusOn("Message"), Draft("first\nsecond"),
		saying(h.fill("The chat could not load SERVER/yourcall-")), saying("Check that the server is running"))
	h.Run(`host.send("third")`)
	h.Expect(Draft("third\nfirst\nsecond"))

	h.wasm.Store(nil)
	h.Run(`document.body.append(host)`)
	h.Expect(Connected, State("idle"), Status(""), Draft("third\nfirst\nsecond"))
}

func TestAPolicyThatForbidsWasmIsExplained(t *testing.T) {
	h := newHost(t)
	h.site.Header.Set("Content-Security-Policy", h.fill("script-src SERVER"))
	h.load(script + element)
	h.Expect(State("failed"), saying("content security policy allows it and 'wasm-unsafe-eval'"))
}

func TestAnUnreachableServerIsExplainedAndTriedAgain(t *testing.T) {
	h := newHost(t)
	h.load(element)
	h.importAsk()
	h.Expect(Connected)
	h.server.Kill()
	h.Run(`document.body.append(host), host.focus()`)
	h.Expect(Status(h.fill("Cannot reach the server at SERVER/. Check that it is running and that this page may connect to it. Still trying.")))
	h.Send("refund")
	h.Expect(Draft("refund"), Said("That is unavailable while offline."))
	h.server.Restart()
	h.Expect(Said("Back online."))
	h.Press(Enter)
	h.Expect(asking...)
}

func TestAForeignOriginIsToldWhichFlagItNeeds(t *testing.T) {
	h := newHost(t)
	stranger := NewSite(t)
	h.Go(stranger.Put("/", h.fill(script+element)))
	h.Expect(Status("The server does not allow this page's origin. Start it with --allow-origin " + stranger.URL + ", then reload."))
}

func TestABadAddressOrConversationIsExplained(t *testing.T) {
	h := newHost(t)
	h.load(script + `<yourcall-chat server="http://"></yourcall-chat>`)
	h.Expect(saying("The server attribute needs an http or https address"))
	h.Run(h.fill(`host.server = "SERVER", host.conversation = "not an id"`))
	h.Expect(saying("A conversation id is 1 to 128 letters"))
	h.Run(`host.conversation = null`)
	h.Expect(Connected, Said("Back online."))
}
