package embed_test

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// fetches lists what the page has asked for with fetch(), which is how the wasm comes.
const fetches = `<script>var fetched = [], realFetch = fetch; fetch = (url) => (fetched.push(String(url)), realFetch(url))</script>`

const hiddenChat = `<div id="box" hidden>` + element + `</div>`

// staysUnloaded checks that the page, once drawn, has not asked for the wasm.
func (h *host) staysUnloaded() {
	h.t.Helper()
	h.Expect(State("idle"))
	h.Frames()
	h.is(`[fetched, probe.sockets.length]`, `[[], 0]`)
}

func TestAHiddenChatLoadsWhenItIsShownOrUsed(t *testing.T) {
	h := newHost(t)
	for _, test := range [][2]string{
		{hiddenChat, `box.hidden = false`},
		{`<div id="box" style="visibility: hidden">CHAT</div>`, `box.style = ""`},
		{`<dialog id="box">CHAT</dialog>`, `box.showModal()`},
		{`<details id="box">CHAT</details>`, `box.open = true`},
		{`<div id="box" popover>CHAT</div>`, `box.showPopover()`},
		{hiddenChat, `document.body.append(host)`},
		{hiddenChat, `host.conversation = "named"`},
		{hiddenChat, `host.conversations()`},
	} {
		t.Log(test)
		h.load(fetches + script + strings.Replace(test[0], "CHAT", element, 1))
		h.staysUnloaded()
		h.Run(`void (` + test[1] + `)`)
		h.Expect(Connected)
	}
}

func TestAHiddenChatWithMessagesLoadsAndAnnouncesItsQuestion(t *testing.T) {
	h := newHost(t)
	h.load(fetches + script + hiddenChat)
	h.staysUnloaded()
	h.Run(`host.send("refund")`)
	h.Expect(State("awaiting_review"))
	h.Reload()
	h.Expect(State("awaiting_review"), Closed)
	h.Run(`host.stop()`)
	h.Expect(State("cancelled"))
	h.Until(`!Object.keys(sessionStorage).some(key => key.endsWith("refusals"))`)
	h.Reload()
	h.Expect(InTranscript("Tool skipped"))

	h.Run(`host.reset()`)
	h.Until(`!Object.keys(sessionStorage).some(key => /begun|refusals/.test(key))`)
	h.Reload()
	h.staysUnloaded()
}

func TestPreloadFetchesTheWasmOnceAndConnectsNothing(t *testing.T) {
	h := newHost(t)
	h.load(fetches + hiddenChat)
	h.importAsk()
	h.staysUnloaded()
	h.Run(`preload()`)
	h.is(`[fetched.length, probe.sockets.length]`, `[1, 0]`)
	h.Run(`void (box.hidden = false)`)
	h.Expect(Connected)
	h.is(`fetched.length`, `1`)
}

func TestRegisteringAToolNeitherLoadsAHiddenChatNorWaitsForIt(t *testing.T) {
	h := newHost(t)
	h.load(fetches + script + hiddenChat)
	h.Run(`(addEventListener("error", event => (window.refusal = event.message, event.preventDefault())),
		host.registerTool({name: "refund", description: "Has the name of a server's tool.", execute() {}}))`)
	h.staysUnloaded()
	h.Run(`void (box.hidden = false)`)
	h.Until(`window.refusal?.includes('tool "refund"')`)
}

func TestAnInvisibleChatAsksAsAHiddenOneDoes(t *testing.T) {
	h := newHost(t)
	h.open(`<div id="box">` + element + `</div>`)
	propose(h.Chat)
	h.Run(`void (box.style.visibility = "hidden")`)
	h.Expect(State("cancelled"), Closed)
	h.Run(`host.send("refund")`)
	h.Expect(State("awaiting_review"), Closed)
	h.Run(`void (box.style.visibility = "")`)
	h.Choose("Review")
	h.Expect(asking...)
	h.ran(0)
}

func TestAskOpensOnAnInvisiblePage(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.Run(`void (document.body.style.visibility = "hidden")`)
	h.ask(deletion)
	h.Expect(asking...)
	h.Allow("Allow")
	h.verdicts(yes)
}
