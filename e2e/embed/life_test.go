package embed_test

import (
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// counting keeps a weak reference to each wasm memory and each element that add() makes.
const counting = `<script>
	var memories = [], elements = [], heard;
	const {instantiate} = WebAssembly;
	WebAssembly.instantiate = async (...args) => {
		const instance = await instantiate(...args);
		memories.push(new WeakRef(instance.exports.mem));
		return instance;
	};
	WebSocket = class extends WebSocket {
		constructor(url) { super(url); this.addEventListener("message", () => setTimeout(() => heard?.())) }
	};
	function add() {
		const chat = Object.assign(document.createElement("yourcall-chat"), {server: "SERVER"});
		elements.push(new WeakRef(chat));
		return document.body.appendChild(chat);
	}
</script>`

func (h *host) collected() {
	h.t.Helper()
	h.Expect(h.openSockets(0), That("every program and element to be collected", func(Look) bool {
		if _, err := chromedp.Call(h.Context, heapprofiler.CollectGarbage, cdp.Empty{}); err != nil {
			h.t.Fatal(err)
		}
		return Eval[bool](h.Chat, `![...memories, ...elements].some(ref => ref.deref())`)
	}))
}

func TestAHundredRemovalsLeaveNothing(t *testing.T) {
	h := newHost(t)
	h.load(counting + script)
	h.Run(`(async () => {
		for (let i = 0; i < 100; i++) add().remove();
		for (let i = 0; i < 100; i++) {
			const chat = add();
			await new Promise(done => heard = done);
			chat.remove();
		}
	})()`)
	h.is(`memories.length`, `100`)
	h.collected()
	h.is(`sessionStorage.length`, `1`)
}

func TestAMovedChatKeepsItsConversationAndDraft(t *testing.T) {
	h := newHost(t)
	h.load(script + element + element + `<aside></aside>`)
	h.Widget(1).Expect(Connected)
	h.Run(`host.remove()`)
	h.TabTo("Message")
	h.denyThenAllow()
	h.Type("unsent")
	h.Run(`document.querySelector("aside").append(host), host.focus()`)
	h.Expect(append(refunded, Draft("unsent"), FocusOn("Message"), h.openSockets(1))...)

	h.Run(`host.send("refund")`)
	h.Expect(asking...)
	h.Run(`document.body.append(host)`)
	opened := h.Expect(asking...).Opened
	h.Run(`document.querySelector("aside").moveBefore(host, null)`)
	h.Expect(append(asking, InDialog("A-1042"), That("the same dialog", func(l Look) bool { return l.Opened == opened }))...)
	h.Allow("Allow")
	h.Expect(State("idle"), Draft("unsent"))
	h.ran(2)
}

func TestRemovalWithTheDialogOpenAnswersNothing(t *testing.T) {
	h := newHost(t)
	h.load(counting + script + `<button onclick="add().send('refund')">Start</button>` + search)
	h.Choose("Start")
	h.Expect(asking...)
	h.Run(`host.remove()`)
	h.Expect(FocusOn("Start"))
	h.TabTo("Search")
	h.typesIntoSearch()
	h.collected()

	h.Run(`void add()`)
	h.Expect(State("awaiting_review"))
	h.ran(0)
}

func TestRemovalFromInsideItsOwnListener(t *testing.T) {
	h := newHost(t)
	h.load(counting + script)
	for _, event := range []string{"conversation", "transition", "proposal", "decision"} {
		h.Run(`(chat => {
			chat.conversation = "` + event + `";
			chat.addEventListener("yourcall-` + event + `", ({target}) => target.remove());
			chat.send("refund");
		})(add())`)
		if event == "decision" {
			h.Expect(asking...)
			h.Press(Escape)
		}
		h.Until(`!host`)
	}
	h.is(`memories.length`, `4`)
	h.collected()
	h.ran(0)
}
