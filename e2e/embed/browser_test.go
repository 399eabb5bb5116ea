package embed_test

import (
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestTheChatWorksWithSiteDataBlocked(t *testing.T) {
	h := newHost(t)
	h.BeforeLoad(`for (const name of ["localStorage", "sessionStorage"]) {
		Object.defineProperty(window, name, {get() { throw new DOMException("Access is denied.", "SecurityError") }});
	}`)
	h.load(script + `<div hidden>` + element + `</div>`)
	h.Run(`void (host.parentNode.hidden = false)`)
	h.Expect(Connected)
	h.TabTo("Message")
	h.denyThenAllow()
}

func TestTheChatWorksWithoutWhatOlderBrowsersLack(t *testing.T) {
	h := newHost(t)
	h.BeforeLoad(`delete Element.prototype.checkVisibility; delete URL.canParse; {
		const {replaceSync} = CSSStyleSheet.prototype;
		CSSStyleSheet.prototype.replaceSync = function (text) { replaceSync.call(this, text.replaceAll("light-dark", "unknown")) };
	}`)
	h.open(element)
	h.denyThenAllow()
	propose(h.Chat)
	h.is(`getComputedStyle(root.querySelector("dialog")).backgroundColor`, `"rgb(255, 255, 255)"`)
	for _, scheme := range []string{"light", "dark"} {
		h.Display(800, 700, "prefers-color-scheme", scheme, "prefers-reduced-motion", "reduce")
		h.passesAxe("old-" + scheme)
	}
	h.Run(`void (host.hidden = true)`)
	h.Expect(State("cancelled"), Closed)
	h.Run(`host.send("refund")`)
	h.Expect(State("awaiting_review"), Closed)
}
