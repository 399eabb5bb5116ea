package embed_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestThemingByPropertiesAndParts(t *testing.T) {
	h := newHost(t)
	h.open(`<style>
		:root { --yourcall-background: #010101; --yourcall-surface: #020202; --yourcall-text: #030303; --yourcall-muted: #040404;
			--yourcall-border: #050505; --yourcall-accent: #060606; --yourcall-on-accent: #070707; --yourcall-color-scheme: dark;
			--yourcall-font: serif; --yourcall-font-mono: cursive; --yourcall-font-size: 20px; --yourcall-radius: 2px; --yourcall-height: 500px }
		yourcall-chat::part(deny) { text-decoration: underline }
	</style>` + element)
	propose(h.Chat)
	for _, want := range [][3]string{
		{"[part=dialog]", "backgroundColor", "rgb(1, 1, 1)"}, {"[part=payload]", "backgroundColor", "rgb(2, 2, 2)"},
		{"[part=title]", "color", "rgb(3, 3, 3)"}, {"[part=status]", "color", "rgb(4, 4, 4)"},
		{"[part=chat]", "borderTopColor", "rgb(5, 5, 5)"}, {"[part~=allow]", "backgroundColor", "rgb(6, 6, 6)"},
		{"[part~=allow]", "color", "rgb(7, 7, 7)"}, {"[part=chat]", "colorScheme", "dark"},
		{"[part=draft]", "fontFamily", "serif"}, {"[data-kind=raw] .yc-text", "fontFamily", "cursive"},
		{"[part=draft]", "fontSize", "20px"}, {"[part=payload]", "borderRadius", "2px"},
		{"[part=chat]", "height", "500px"}, {"[part~=deny]", "textDecorationLine", "underline"},
	} {
		h.is(fmt.Sprintf(`getComputedStyle(root.querySelector(%q)).%s`, want[0], want[1]), `"`+want[2]+`"`)
	}
}

func TestAPreviewGoesBesideThePayloadAndCannotCoverIt(t *testing.T) {
	h := newHost(t)
	h.open(element + `<script>
		addEventListener("yourcall-proposal", ({target, detail: {calls: [call]}}) => {
			target.innerHTML = '<div slot="preview-' + call.id + '"><button data-do="allow">Receipt ' + call.arguments.order + '</button>' +
				'<div style="position: fixed; inset: -999px 0 50px; z-index: 9; background: red"></div></div><p>Unslotted</p>';
		});
	</script>`)
	propose(h.Chat)
	h.Expect(InDialog("49.99"))
	h.is(`(([payload, preview]) => [preview.top >= payload.bottom, root.elementFromPoint(payload.x + 20, payload.y + 20).closest("[part=payload]") !== null])(
		[root.querySelector("[part=payload]"), host.querySelector("button")].map(node => node.getBoundingClientRect()))`, `[true, true]`)
	h.is(`host.querySelector("p").checkVisibility()`, `false`)
	h.TabTo("Payload…")
	h.Choose("Receipt A-1042")
	h.Press(Escape)
	h.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")
	h.ran(0)
}

const arabic = `{
	"agent": "المساعد", "agent.subject": "المساعد", "composer.name": "الرسالة", "composer.hint": "اكتب رسالة", "composer.send": "إرسال",
	"dialog.deny": "رفض", "dialog.deny_all": "رفض الكل", "dialog.allow": "سماح", "dialog.details": "التفاصيل", "dialog.edit": "تعديل",
	"dialog.one": "{sentence}؟", "dialog.reason": "سبب الرفض (اختياري)", "dialog.irreversible": "لا يمكن التراجع عن هذا.",
	"tools.refund": "استرداد {amount} {currency} للطلب {order}", "status.denied": "رُفضت الأدوات.",
	"status.proposed": {"one": "أداة واحدة مقترحة.", "two": "أداتان مقترحتان.", "few": "{count} أدوات مقترحة.", "many": "{count} أداة مقترحة.", "other": "{count} أداة."}
}`

func TestARightToLeftPageWithItsOwnCatalogue(t *testing.T) {
	h := newHost(t)
	h.load(script + `<div lang="ar" dir="rtl">` + element + `</div>`)
	h.Expect(Connected)
	h.TabTo("الرسالة")
	h.Run(`host.messages = ` + arabic)
	h.Expect(FocusOn("الرسالة"))
	h.Send("refund")
	h.Expect(FocusOn("رفض"), Armed, Titled("استرداد 49.99 USD للطلب A-1042؟"), Said("أداة واحدة مقترحة."),
		InDialog("عدم السؤال مجددًا في هذه المحادثة")) // from the shipped Arabic
	const rightOf = `((a, b) => root.querySelector(a).getBoundingClientRect().left >= root.querySelector(b).getBoundingClientRect().right)`
	h.is(`[`+rightOf+`("[part~=deny]", "[part~=allow]"), `+rightOf+`("[part=draft]", "[part~=send]")]`, `[true, true]`)
	// The person's message is at the line's end and a value under its label, though both are English.
	const middle = `(selector => (({x, width}) => x + width / 2 < innerWidth / 2 ? "left" : "right")(
		(range => (range.selectNodeContents(root.querySelector(selector)), range))(new Range()).getBoundingClientRect()))`
	h.is(`["[part~=user] p", "dialog .yc-label", "dialog .yc-text"].map(`+middle+`)`, `["left", "right", "right"]`)
	// English inside the page keeps its own direction, so that its full stop stays at its end.
	h.is(`getComputedStyle(root.querySelector("[part~=reply] p")).direction`, `"ltr"`)
	if path := os.Getenv("YOURCALL_SCREENSHOT"); path != "" {
		h.Screenshot(path)
	}
	h.Press(Escape)
	h.Expect(Said("رُفضت الأدوات."))
	h.Send("three-tools")
	h.Expect(FocusOn("رفض الكل"), Said("3 أدوات مقترحة."))
}

func TestPluralsFollowTheLanguage(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.Run(`void (document.documentElement.lang = "pl", window.messages = {"dialog.deny_all": "Odrzuć", "dialog.several":
		{one: "{count} narzędzie", few: "{number} narzędzia", many: "{count} narzędzi", other: "{count} narzędzia (ułamek)"}})`)
	for count, title := range map[int]string{2: "2 narzędzia", 5: "5 narzędzi", 12: "12 narzędzi", 22: "22 narzędzia"} {
		h.ask(fmt.Sprintf(`Array.from({length: %d}, (_, id) => ({id, name: "tool"})), {messages}`, count))
		h.Expect(Titled(title), FocusOn("Odrzuć"))
		h.Press(Escape)
		h.Expect(Closed)
	}
}

func TestPartOfTheCatalogueIsReplacedAndABadOneRefused(t *testing.T) {
	h := newHost(t)
	h.open(element)
	h.Run(`host.messages = {"status.proposed": {one: "{Number} <b>thing</b>.", other: "{Number} things."}}`)
	h.is(`[{a: 1}, {a: {one: "x"}}, {a: null}, "text", ["x"]].map(bad => { try { host.messages = bad } catch (error) { return error.message.split(" must")[0] } })`,
		`["message \"a\"", "message \"a\"", "message \"a\"", "messages", "messages"]`)
	propose(h.Chat)
	h.Expect(Status("One <b>thing</b>."))
}

// passesAxe checks the widget with axe-core, and saves a screenshot if SCREENSHOTS names a folder.
func (h *host) passesAxe(name string) {
	h.t.Helper()
	axe, err := os.ReadFile(NodeModule(h.t, "axe-core/axe.min.js"))
	if err != nil {
		h.t.Fatal(err)
	}
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		h.Screenshot(filepath.Join(folder, name+".png"))
	}
	if !Eval[bool](h.Chat, `"axe" in window`) {
		h.Do(chromedp.Evaluate[chromedp.Void](string(axe)))
	}
	h.is(`axe.run(host).then(({violations}) => violations.map(v => v.id + " in `+name+`: " + v.nodes[0].failureSummary))`, `[]`)
}

func TestTheOtherColoursSuitTheOneThatThePageSets(t *testing.T) {
	h := newHost(t)
	suits := func(visitor, style, scheme string) {
		t.Helper()
		h.Display(320, 640, "prefers-color-scheme", visitor, "prefers-reduced-motion", "reduce")
		h.Run(fmt.Sprintf(`void (document.body.style = %q)`, style))
		h.Until(fmt.Sprintf(`getComputedStyle(root.querySelector(".yc")).colorScheme === %q`, scheme))
	}
	release := h.early(element)
	suits("dark", "--yourcall-background: #fff", "light")
	release(true)
	h.Expect(Connected)
	propose(h.Chat)
	h.passesAxe("white-in-dark-mode")
	suits("light", "--yourcall-background: oklch(0.2 0.05 260)", "dark")
	h.passesAxe("navy-in-light-mode")
	suits("dark", "--yourcall-text: #111", "light")
	suits("light", "--yourcall-background: transparent", "light dark")
	suits("dark", "--yourcall-surface: #eee", "light")
	suits("dark", "--yourcall-background: light-dark(#fff, #000)", "dark")
	suits("light", "--yourcall-background: light-dark(#fff, #000)", "light")
	suits("light", "--yourcall-background: #888; --yourcall-color-scheme: dark", "dark")
}

func TestTheChatFitsABoxOfFixedHeight(t *testing.T) {
	h := newHost(t)
	h.open(`<div id="box">` + element + `</div>`)
	h.Display(320, 1000)
	for _, test := range [][2]string{
		{"", "640"}, {"height: 900px", "640"}, {"--yourcall-height: 100px", "320"}, {"height: 900px; --yourcall-height: 100%", "900"},
		{"height: 400px", "400"}, {"height: 400px; display: flex; flex-direction: column", "400"}, {"height: 400px; display: grid; grid-template-rows: minmax(0, 1fr)", "400"},
		{"height: 260px", "260"},
	} {
		h.Run(fmt.Sprintf(`void (box.style = %q)`, test[0]))
		h.is(fmt.Sprintf(`[%q, root.querySelector(".yc").offsetHeight, box.scrollHeight <= box.clientHeight]`, test[0]), fmt.Sprintf(`[%q, %s, true]`, test[0], test[1]))
	}
	h.passesAxe("short-box")
}
