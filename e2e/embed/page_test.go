package embed_test

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestTwoChatsKeepTheirOwnConversationsOverAReload(t *testing.T) {
	h := newHost(t)
	h.open(element + element)
	second := h.Widget(1)
	second.Expect(Connected)
	propose(h.Chat)
	h.Allow("Allow")
	h.Expect(refunded...)
	h.Type("half a thought")
	second.Expect(empty, Draft(""))
	h.Press(TabKey)
	second.Choose("Message")
	second.Send("read-env")
	second.Expect(asking...)

	h.Reload()
	second = h.Widget(1)
	h.Expect(append(refunded, Draft("half a thought"))...)
	second.Expect(append(asking, Titled("Read config/dev.env?"), Draft(""))...)
	second.Press(Escape)
	other := second.Expect(State("cancelled"), InTranscript("Tool skipped: you denied it · read_file"))
	if first := h.Look(); strings.Contains(first.Transcript, "read_file") || strings.Contains(other.Transcript, "refund") {
		t.Fatalf("the conversations are mixed:\n%s\n%s", first.Transcript, other.Transcript)
	}
	h.is(`probe.focused().getRootNode().host === probe.widget(1).host`, `true`)
}

const hostileCSS = `
html { font-size: 3px }
* { color: transparent !important; background: red !important; font: italic 900 2px/0 cursive !important;
	letter-spacing: 30px !important; text-transform: uppercase !important; text-indent: -999px !important;
	white-space: pre !important; text-align: end !important; pointer-events: none !important; user-select: none !important;
	text-shadow: 2px 2px red !important; -webkit-text-fill-color: transparent !important; -webkit-text-security: disc !important;
	--bg: red !important; --text: red !important; --pad: 90px !important }
div, p, h2, ol, li, button, dialog, textarea, [role], [class^="yc"], ::backdrop { display: none !important }
:not(:defined) { visibility: hidden !important; display: none !important }
body { transform: translate(0); overflow: hidden; contain: paint }`

// looks is all that decides how the open dialog appears.
const looks = `[...root.querySelectorAll("dialog, dialog *")].map(node => {
	const style = getComputedStyle(node), {x, y, width, height} = node.getBoundingClientRect();
	return [node.className, x, y, width, height, ...[...style].filter(name => !/^--|^opacity$/.test(name)).map(name => name + ": " + style.getPropertyValue(name))].join("\n");
}).join("\n")`

func (h *host) ignoresHostileCSS() {
	h.t.Helper()
	h.Expect(Said("One tool proposed. Deny or allow."))
	plain := strings.Split(Eval[string](h.Chat, looks), "\n")
	h.Run("(sheet => (sheet.replaceSync(`" + hostileCSS + "`), document.adoptedStyleSheets = [sheet], 0))(new CSSStyleSheet())")
	h.is(`getComputedStyle(document.body).fontSize`, `"2px"`)
	for i, line := range strings.Split(Eval[string](h.Chat, looks), "\n") {
		if line != plain[i] {
			h.t.Fatalf("the page's CSS turned %q into %q", plain[i], line)
		}
	}
	h.Click("[data-do=allow]")
}

func TestHostileCSSDoesNotReachTheChat(t *testing.T) {
	h := newHost(t)
	h.open(element)
	propose(h.Chat)
	h.ignoresHostileCSS()
	h.Expect(refunded...)
	h.is(`getComputedStyle(root.querySelector(".yc-draft")).color`, `"rgb(26, 28, 34)"`)
}

func TestAStrictPolicyIsNeverViolated(t *testing.T) {
	h := newHost(t)
	h.site.Header.Set("Content-Security-Policy", h.fill("default-src 'none'; img-src 'self'; script-src 'self' SERVER 'wasm-unsafe-eval'; connect-src SERVER ")+
		strings.Replace(h.relay, "http", "ws", 1)+"; require-trusted-types-for 'script'; trusted-types 'none'")
	h.site.Put("/watch.js", `var violations = []; addEventListener("securitypolicyviolation", e => violations.push(e.violatedDirective))`)
	h.open(`<script src="/watch.js"></script>` + element)
	h.Send("prose")
	h.Expect(State("idle"), InTranscript("modal dialog pattern"))
	h.denyThenAllow()

	h.importAsk()
	h.ask(deletion)
	h.Widget(1).Expect(asking...)
	h.Press(Escape)
	h.verdicts(`[{"id": "a", "allowed": false}]`)
	h.is(`getComputedStyle(probe.widget(1).host).display`, `"contents"`)

	// One violation of the test's own shows that the policy is on, and comes after any other.
	h.Run(`document.body.setAttribute("style", "color: red")`)
	h.Until(`violations.length`)
	h.is(`violations`, `["style-src-attr"]`)
}

func TestTheHostPageIsLeftAlone(t *testing.T) {
	h := newHost(t)
	h.site.Put("/next", `<h1>Next</h1>`)
	h.load(`<p>First child</p><a href="/next">Onward</a><main></main>`)
	h.Run(`void (localStorage["/go-app/old"] = '{"ExpiresAt":"2001-01-01T00:00:00Z"}', localStorage.theme = "dark",
		onclick = onpopstate = onresize = () => {},
		window.page = () => [document.documentElement.outerHTML.replace(/<main>.*<\/main>/s, ""), location.href, history.length, document.cookie,
			Object.entries(localStorage).sort(), document.styleSheets.length, document.adoptedStyleSheets.length, Object.getOwnPropertyNames(window),
			Object.keys(window).filter(name => name.startsWith("on")).map(name => String(window[name]))])`)
	before := Eval[string](h.Chat, `JSON.stringify(page())`)

	h.Run(h.fill(`import("SERVER/yourcall.js").then(() => { document.querySelector("main").innerHTML = '` + element + `' })`))
	h.Expect(Connected, FocusOn("body"))
	h.TabTo("Message")
	h.denyThenAllow()
	h.is(`page()`, before)
	h.is(`Object.keys(sessionStorage).filter(key => !key.startsWith("yourcall:"))`, `[]`)

	h.Run(`void addEventListener("click", event => { window.captured = event.defaultPrevented; event.preventDefault() })`)
	h.ChooseAbove("Onward")
	h.is(`captured`, `false`)
}

const modal = `<button onclick="box.showModal()">Help</button><dialog id="box" style="width: 600px">` + search + `CONTENT</dialog>`

func TestInsideTheHostsModal(t *testing.T) {
	h := newHost(t)
	h.load(script + strings.Replace(modal, "CONTENT", element, 1))
	h.Choose("Help")
	h.Expect(Connected)
	h.TabTo("Message")
	propose(h.Chat)
	h.Press(Escape)
	h.Expect(State("cancelled"), FocusOn("Message"), Said("Tools denied."))
	h.is(`box.open`, `true`)
	h.denyThenAllow()

	// An unseen modal dialog would leave the page inert, with no way out to be seen.
	propose(h.Chat)
	h.Run(`box.close()`)
	h.Expect(State("cancelled"), Closed)
	h.Run(`host.send("refund")`)
	h.Expect(State("awaiting_review"), Closed)
	h.Choose("Help")
	h.Choose("Review")
	h.Expect(asking...)
	h.ran(1)
}

func TestAProposalWaitsWhileThePersonTypesInTheHostsField(t *testing.T) {
	h := newHost(t)
	h.open(search + element)
	h.Walk(ShiftTab, "Search")
	h.Run(`host.send("refund")`)
	h.Expect(State("awaiting_review"), Said("One tool proposed. Review when ready."))
	h.typesIntoSearch()
}
