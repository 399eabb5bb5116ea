package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// standIns records sounds and notifications, and lets a test take the person away: in a headless
// browser every tab has focus.
const standIns = `
window.notes = 0, window.notifications = [], window.asked = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { notes += this.context.state === "running"; start.call(this, at) };
window.Notification = class {
	static permission = "default";
	static answer = "granted";
	static async requestPermission() { asked++; return this.permission = this.answer }
	constructor(title, options) { notifications.push(Object.assign(this, {title, options})) }
	close() { this.closed = true }
};
window.leave = () => { document.hasFocus = () => false; dispatchEvent(new Event("blur")) };
window.comeBack = () => { delete document.hasFocus; document.dispatchEvent(new Event("visibilitychange")); dispatchEvent(new Event("focus")) };`

func openWithStandIns(t *testing.T, more string) *Chat {
	t.Helper()
	server, chat := Serve(t, "--scenario", Script(t, "steps: [{calls: ["+write+"]}]")), Tab(t)
	chat.BeforeLoad(standIns + more)
	chat.Go(server.URL)
	chat.Expect(Connected)
	return chat
}

func is(t *testing.T, chat *Chat, expression, want string) {
	t.Helper()
	if got := Eval[string](chat, "JSON.stringify("+expression+")"); got != want {
		t.Fatalf("%s is %s, want %s", expression, got, want)
	}
}

func TestAQuestionIsSaidAgainOnReturnAndAlertsAreOffByDefault(t *testing.T) {
	t.Parallel()
	chat := openWithStandIns(t, `Notification.permission = "granted"`)
	title := Eval[string](chat, `JSON.stringify(document.title)`)
	chat.Run(`leave()`)
	chat.Send("go")
	chat.Expect(Said(oneTool))
	is(t, chat, `[notes, notifications.length, document.title]`, `[0,0,`+title+`]`)
	chat.Run(`comeBack()`)
	chat.Expect(Said("Write out.txt? "+oneTool), FocusOn("Deny"))
	chat.Run(`comeBack()`)
	chat.Press(Escape)
	if said := chat.Expect(Said("Tools denied.")).Said; len(said) != 1 {
		t.Errorf("with no second absence the status said %q", said)
	}
}

func TestNotifyAlertsAndLeavesTheTitleAsTheHostSetIt(t *testing.T) {
	t.Parallel()
	chat := openWithStandIns(t, `Notification.permission = "granted"`)
	chat.Run(`void (host.setAttribute("notify", ""), document.title = " My  app ", leave())`)
	chat.Send("go")
	chat.Until(`notes === 2 && document.title === "(Answer needed) My app"`)
	is(t, chat, `[asked, notifications.map(n => [n.title, Object.keys(n.options)])]`, `[0,[["The agent needs your answer",["tag"]]]]`)
	chat.Run(`void (notifications[0].onclick({}), comeBack())`)
	chat.Until(`notifications[0].closed`)
	stillAsks(chat)
	chat.Press(Escape)
	chat.Until(`document.querySelector("title").textContent === " My  app "`)

	chat.Run(`void host.after(Object.assign(host.cloneNode(), {id: "second"}))`)
	second := chat.Widget(1)
	second.Expect(Connected)
	chat.Run(`host.send("go")`)
	chat.Expect(State("awaiting_confirm"))
	second.Run(`host.send("go")`)
	second.Expect(State("awaiting_review"))
	chat.Until(`notes === 6`)
	for _, c := range [][2]string{
		{`document.title = "Inbox"`, "(Answer needed) Inbox"},
		{`document.title = "3 " + document.title`, "(Answer needed) 3 Inbox"},
		{`host.stop()`, "(Answer needed) 3 Inbox"},
		{`document.querySelector("title").remove()`, "(Answer needed)"},
		{`document.title = "Sent"`, "(Answer needed) Sent"},
		{`probe.widget(1).host.remove()`, "Sent"},
	} {
		chat.Run(`void (` + c[0] + `)`)
		chat.Until(fmt.Sprintf(`document.title === %q`, c[1]))
	}
	is(t, chat, `notifications.length`, `1`)
}

const ticked = `[...root.querySelectorAll(".yc-settings :checked")].map(input => input.dataset.id ?? input.dataset.setting).join()`

func TestSettingsOutlastAReloadAndOverruleTheHost(t *testing.T) {
	t.Parallel()
	chat := openWithStandIns(t, `Notification.answer = "denied"`)
	chat.ChooseAbove("Settings")
	chat.TabTo("Play a sound")
	chat.Press(Space)
	chat.Until(`notes === 2`)
	chat.TabTo("Show a system notification")
	chat.Press(Space)
	chat.Expect(Said("The browser does not allow notifications"))
	is(t, chat, ticked, `"sound,sentences"`)
	chat.Run(`void (Notification.answer = "granted")`)
	chat.Press(ShiftTab, Space)
	chat.Until(ticked + ` === "sound,title,sentences"`)
	chat.Press(TabKey, Space)
	chat.Until(ticked + ` === "sound,title,notification,sentences"`)
	chat.Press(ShiftTab, Space)
	chat.TabTo("By sentence")
	chat.Press(Left, Escape)
	chat.Expect(FocusOn("Settings"))
	chat.Until(`!root.querySelector(".yc-panel")`)

	chat.Reload()
	chat.Expect(Connected)
	chat.Run(`void (Notification.permission = "granted", host.setAttribute("notify", ""), host.setAttribute("speak", "reply"), host.focus())`)
	chat.ChooseAbove("Settings")
	chat.Until(ticked + ` === "sound,notification,off"`)
	chat.Choose("Permissions")
	chat.Until(`root.querySelector("[data-do=permissions]").ariaExpanded === "true"`)
	chat.Press(Escape)
	chat.Until(`!root.querySelector(".yc-panel")`)
	chat.Expect(FocusOn("Permissions"))
	chat.Run(`localStorage.clear()`) // a later test's server may get this port
}

func TestSettingsWorkWithStorageBlocked(t *testing.T) {
	t.Parallel()
	chat := openWithStandIns(t, `for (const area of ["localStorage", "sessionStorage"])
		Object.defineProperty(window, area, {get() { throw new DOMException("denied", "SecurityError") }})`)
	chat.ChooseAbove("Settings")
	chat.TabTo("Mark the tab's title")
	chat.Press(Space)
	chat.Expect(Said("this choice lasts until you reload"))
	chat.Run(`host.send("go")`)
	chat.Until(`document.title.startsWith("(Answer needed)")`)
}

func TestSettingsFitEachScreenAndPassAxe(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile(NodeModule(t, "axe-core/axe.min.js"))
	if err != nil {
		t.Fatal(err)
	}
	chat := Open(t, Serve(t).URL)
	chat.Do(chromedp.Evaluate[chromedp.Void](string(axe)))
	chat.ChooseAbove("Settings")
	chat.TabTo("Play a sound")
	for _, screen := range []struct {
		width, height int64
		scheme        string
	}{{900, 800, "light"}, {900, 800, "dark"}, {320, 640, "light"}, {320, 256, "light"}} {
		chat.Display(screen.width, screen.height, "prefers-color-scheme", screen.scheme, "prefers-reduced-motion", "reduce")
		shoot(chat, fmt.Sprintf("settings-%s-%dx%d", screen.scheme, screen.width, screen.height))
		is(t, chat, `[...root.querySelectorAll(".yc, .yc-bar, .yc-settings")].map(box => box.scrollWidth <= box.clientWidth)`, `[true,true,true]`)
		is(t, chat, `root.querySelector(".yc-composer").getBoundingClientRect().bottom <= host.getBoundingClientRect().bottom`, `true`)
		is(t, chat, `new Set([...root.querySelectorAll(".yc-header .yc-icon")].map(button => button.offsetTop)).size`, `1`)
		if found := Eval[[]string](chat, `axe.run(root.querySelector(".yc-header")).then(r => r.violations.map(v => v.id))`); len(found) > 0 {
			t.Errorf("%v: %q", screen, found)
		}
	}
}

// listen makes window.heard list what goes into the status and the prose region, in order.
func listen(chat *Chat) {
	chat.Run(`void (window.heard = [], new MutationObserver(records => records.forEach(({target, addedNodes}) => {
		if (target.matches?.("[role=status], .yc-prose")) for (const node of addedNodes) heard.push(node.textContent.trim());
	})).observe(root, {subtree: true, childList: true}))`)
}

func heardInOrder(t *testing.T, chat *Chat, phrases ...string) {
	t.Helper()
	heard := strings.Join(Eval[[]string](chat, `heard`), " ")
	rest := heard
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found || strings.Count(heard, phrase) != 1 {
			t.Fatalf("want %q once and in order, in %q", phrases, heard)
		}
	}
}

func TestAStepIsHeardBeforeTheReplyThatFollowsItAndProseIsThenHidden(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "interval: 1ms\nsteps: [{calls: ["+write+"]}, {say: It is written. That is all.}]")
	listen(chat)
	chat.Send("go")
	chat.Allow("Allow")
	chat.Expect(Said("Tools finished."))
	heardInOrder(t, chat, "Writing out.txt.", "It is written.", "That is all.", "Tools finished.")
	chat.Until(`(lines => lines.length && lines.every(line => !line.checkVisibility()))([...root.querySelector(".yc-prose").children])`)
}

func TestASilenceIsSaidAndSentencesMissedOfflineAreSpoken(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, `steps: [{say: ["One is first. Then ", pause: 14s, "comes https://example.com today. Three ends it."]}]`))
	link := NewLink(t, server)
	chat := Open(t, link.URL)
	listen(chat)
	chat.Send("go")
	chat.Expect(Said("Still waiting."))
	link.Refuse()
	link.Cut()
	other := Open(t, server.URL)
	other.Run(fmt.Sprintf(`void (host.conversation = %q)`, Eval[string](chat, `host.conversation`)))
	other.Expect(State("idle"), InTranscript("Three ends it."))
	link.Accept()
	chat.Expect(Said("Reply finished."))
	heardInOrder(t, chat, "One is first.", "Still waiting.", "Back online.", "Then comes link today.", "Three ends it.", "Reply finished.")
}

func TestEarlierMessagesAndNewChatAreSaid(t *testing.T) {
	t.Parallel()
	_, chat := play(t, "interval: 1ms\nsteps: [{calls: ["+strings.Repeat("{tool: search_docs, arguments: {query: x}}, ", 52)+"]}]")
	chat.Send("go")
	chat.Expect(Said("Tools finished."))
	chat.Reload()
	chat.Until(`root?.querySelector("[data-do=earlier]")`)
	chat.Click("[data-do=earlier]")
	chat.Expect(Said("3 earlier messages shown."))
	chat.ChooseAbove("New chat")
	chat.Expect(Said("New chat started."), FocusOn("New chat"))
}

func TestAReasonOutlastsItsQuestion(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, write)
	chat.TabTo("Reason…")
	chat.Type("wrong file")
	chat.Run(`void (window.stored = Object.entries(sessionStorage).find(([key]) => key.endsWith(":progress")), host.stop())`)
	chat.Expect(Said("Your reason was not sent."), Draft("wrong file"), FocusOn("Message"))

	// This is what a tab holds if the question closes while it reloads.
	chat.Replace("and")
	chat.Run(`addEventListener("pagehide", () => sessionStorage.setItem(...stored))`)
	chat.Reload()
	chat.Expect(Said("Your reason was not sent."), Draft("wrong file\nand"))
}

func TestAFrozenSocketIsSaidAndSoIsAStopThatCameTooLate(t *testing.T) {
	t.Parallel()
	server := Serve(t, "--scenario", Script(t, "steps: [{calls: ["+write+"]}]"))
	link := NewLink(t, server)
	chat := Open(t, link.URL)
	link.Hold()
	chat.Send("go")
	chat.Expect(Said("The server has not confirmed your message yet."))
	link.Release()
	chat.Expect(Said(oneTool))
	link.Hold()
	chat.Allow("Allow")
	chat.Expect(Said("The server has not confirmed your Allow yet."))
	link.Deafen()
	link.Refuse()
	link.Release()
	other := Open(t, server.URL)
	other.Run(fmt.Sprintf(`void (host.conversation = %q)`, Eval[string](chat, `host.conversation`)))
	other.Expect(State("idle"), InTranscript("Allowed once"))
	link.Deaden()
	chat.Run(`host.stop()`)
	chat.Expect(Said("Not stopped yet"))
	chat.Reload()
	link.Accept()
	chat.Expect(Said("Your Stop came too late"))
}
