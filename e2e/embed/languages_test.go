package embed_test

import (
	"testing"

	"github.com/yourcall/yourcall/app/words"
	. "github.com/yourcall/yourcall/e2e/drive"
)

func (h *host) openIn(lang, composer string) {
	h.t.Helper()
	h.load(script + `<main><h1>A host</h1><yourcall-chat server="SERVER" lang="` + lang + `" autofocus></yourcall-chat></main>`)
	h.Expect(Connected, FocusOn(composer))
}

const languagesFetched = `performance.getEntriesByType("resource").flatMap(entry => entry.name.match(/yourcall-\w+\.json/) ?? [])`

func TestACallIsDeniedAndAllowedInEachLanguage(t *testing.T) {
	t.Parallel()
	for _, code := range words.Languages() {
		t.Run(code, func(t *testing.T) {
			h, say := newHost(t), SayIn(t, code)
			h.openIn(code, say("composer.name"))
			h.is(languagesFetched, `["yourcall-`+code+`.json"]`)
			title := say("dialog.one", "sentence", say("tools.refund", "amount", "49.99", "currency", "USD", "order", "A-1042"))
			h.Send("refund")
			h.Expect(Titled(title), FocusOn(say("dialog.deny")), Armed, Said(say("status.proposed", "count", "1")),
				InDialog(say("dialog.irreversible")), InDialog(say("tools.outbox")))
			h.Until(`root.querySelector("dialog [id$=-description]").textContent.includes("4 9 ` + say("spell.char.2e") + ` 9 9")`)
			h.Press(Enter)
			h.Expect(Said(say("status.denied")), InTranscript(say("cause.denied")))
			h.ran(0)
			h.Send("refund")
			h.Expect(FocusOn(say("dialog.deny")), Armed)
			h.Allow(say("dialog.allow"))
			h.Expect(State("idle"), InTranscript(say("line.allowed")))
			h.ran(1)
		})
	}
}

func TestTheLanguageFollowsThePage(t *testing.T) {
	h := newHost(t)
	h.open(element)
	h.is(languagesFetched, `[]`)
	propose(h.Chat)
	h.Run(`document.documentElement.lang = "DE-at"`)
	h.Expect(FocusOn("Ablehnen"), Titled("49.99 USD für Bestellung A-1042 erstatten?"))
	h.Run(`host.messages = {"dialog.deny": "Nein"}`)
	h.Expect(FocusOn("Nein"), InDialog("Erlauben"))
	h.Run(`host.messages = {}, host.lang = "fr"`)
	h.Expect(FocusOn("Deny"))
	h.is(languagesFetched, `["yourcall-de.json"]`)
	h.ran(0)
}

func TestTheLanguageReachesAChatInAShadowRoot(t *testing.T) {
	h := newHost(t)
	h.load(script + `<div lang="ar" id="outer"><template shadowrootmode="open">` + element + `</template></div>`)
	const inner = `outer.shadowRoot.firstChild`
	h.Until(inner + `.shadowRoot?.querySelector("[data-do=send]")?.textContent === "إرسال"`)
	h.Run(inner + `.send("three-tools")`)
	h.Until(inner + `.shadowRoot.querySelector(".yc-title")?.textContent.endsWith("3 أدوات")`)
}

func TestTheLoaderSpeaksTheLanguageBeforeTheWasm(t *testing.T) {
	h := newHost(t)
	release := h.holdWasm()
	h.load(script + `<yourcall-chat server="SERVER" lang="es" autofocus></yourcall-chat>`)
	h.Expect(FocusOn("Mensaje"))
	h.Send("refund")
	h.Expect(Said("Tu mensaje se enviará cuando se cargue el chat."))
	release(true)
	h.Expect(FocusOn("Denegar"))
}

func TestALanguageThatDoesNotLoadLeavesEnglish(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]string{
		"no network":   `Promise.reject(new TypeError("Failed to fetch"))`,
		"not found":    `Promise.resolve(new Response('{"composer.name": "404"}', {status: 404}))`,
		"a web page":   `Promise.resolve(new Response("<!doctype html>"))`,
		"not messages": `Promise.resolve(new Response('{"composer.name": [1]}'))`,
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.BeforeLoad(`{ const real = fetch; window.fetch = (url, ...rest) => /\.json$/.test(url) ? ` + answer + ` : real(url, ...rest) }`)
			h.openIn("de", "Message")
			propose(h.Chat)
		})
	}
}

func TestASlowLanguageDoesNotHoldUpTheChat(t *testing.T) {
	h := newHost(t)
	h.BeforeLoad(`{ const real = fetch, released = new Promise(done => window.release = done)
		window.fetch = async (url, ...rest) => (/\.json$/.test(url) && await released, real(url, ...rest)) }`)
	h.openIn("ja", "Message")
	h.Type("draft")
	h.Run(`release()`)
	h.Expect(FocusOn("メッセージ"), Draft("draft"))
}

func TestAskUsesThePagesLanguage(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.Run(`document.documentElement.lang = "ar"`)
	for count, tools := range map[string]string{"2": "أداتين", "3": "3 أدوات", "11": "11 أداة"} {
		h.ask(`Array.from({length: ` + count + `}, (_, id) => ({id, name: "tool"}))`)
		h.Expect(Titled("يريد الوكيل تشغيل "+tools), FocusOn("رفض الكل"))
		h.Press(Escape)
		h.Expect(Closed)
	}
}

func TestAPathKeepsItsOrderInAnArabicQuestion(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, `steps: [calls: [{tool: write_file, arguments: {path: .env.local, content: "a"}}]]`))
	h.openIn("ar", "الرسالة")
	h.Send("go")
	h.Expect(FocusOn("رفض"), Armed)
	const dotIsLeft = `(selector => {
		const text = [...root.querySelector(selector).childNodes].find(node => node.data?.includes(".env")), at = text.data.indexOf(".env")
		const x = i => (range => (range.setStart(text, i), range.setEnd(text, i + 1), range.getBoundingClientRect().x))(new Range())
		return x(at) < x(at + 1)
	})`
	h.is(`[getComputedStyle(root.querySelector(".yc-title")).direction, `+dotIsLeft+`(".yc-title"), `+dotIsLeft+`("[id$=-covers]"),
		root.querySelector("dialog").textContent.includes("U+")]`, `["rtl", true, true, false]`)
}

func TestAxeAndScreensInArabic(t *testing.T) {
	h, say := newHost(t), SayIn(t, "ar")
	h.openIn("ar", say("composer.name"))
	h.CheckLooks("arabic-empty")
	h.Send("refund")
	h.Expect(FocusOn(say("dialog.deny")), Armed)
	h.CheckLooks("arabic-question")
	h.Allow(say("dialog.allow"))
	h.Expect(State("idle"), InTranscript(say("line.allowed")))
	h.Send("three-tools")
	h.Expect(FocusOn(say("dialog.deny_all")), Armed)
	h.CheckLooks("arabic-several")
	h.Press(Escape)
	h.Expect(State("cancelled"))
	h.ChooseAbove(say("chats"))
	h.Until(`root.querySelector(".yc-panel li")`)
	h.CheckLooks("arabic-chats")
}
