package embed_test

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// recording notes the widget's events as the document hears them, and each socket's first message.
const recording = `<script>
	var events = {proposal: [], decision: [], conversation: []}, hellos = [];
	for (const name in events) document.addEventListener("yourcall-" + name, ({detail}) => events[name].push(detail));
	const {send} = WebSocket.prototype;
	WebSocket.prototype.send = function (frame) {
		if (JSON.parse(frame).type === "hello") hellos.push(JSON.parse(frame));
		send.call(this, frame);
	};
</script>`

const slow = `
steps:
  - say: ["One is first. Two is next. ", pause: 1h, "Never."]
`

func TestEventsTellTheWholeTurn(t *testing.T) {
	h := newHost(t)
	h.open(recording + element)
	propose(h.Chat)
	h.Moved("idle > streaming: sent", "Message", "")
	h.Moved("planning > awaiting_confirm: proposed", "Deny", "")
	h.is(`events.proposal.map(({calls}) => calls.map(({id, ...rest}) => rest))`, `[[{"name": "refund", "effect": "spends", "asks": true,
		"sentence": "Refund 49.99 USD for order A-1042", "arguments": {"order": "A-1042", "amount": 49.99, "currency": "USD"}}]]`)
	h.Allow("Allow")
	h.Moved("awaiting_confirm > executing: allowed", "Message", "")
	h.Expect(refunded...)

	propose(h.Chat)
	h.TabTo("Reason…")
	h.Send("Too much")
	h.Expect(State("idle"), InTranscript("No money has moved."))
	h.is(`events.decision.map(({id, verdicts}, i) => [id === events.proposal[i].id, verdicts.map(v => ({...v, id: v.id === events.proposal[i].calls[0].id}))])`,
		`[[true, [{"id": true, "allowed": true}]], [true, [{"id": true, "allowed": false, "reason": "Too much"}]]]`)
	h.is(`[host.state, events.conversation.map(({id}) => [id === host.conversation, id.length])]`, `["idle", [[true, 32]]]`)
}

func TestSendStopAndReset(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, slow))
	h.open(recording + `<yourcall-chat server="SERVER" conversation="given"></yourcall-chat>`)
	h.Type("my draft")
	h.Run(`host.send("<b>one</b>")`)
	h.Expect(State("streaming"), InTranscript("<b>one</b>"), InTranscript("One is first."), Draft("my draft"))
	h.Run(`host.stop()`)
	h.Moved("streaming > cancelled: stopped", "Message", "Generation stopped.")
	h.Run(`host.send("two"), host.stop()`)
	h.Moved("streaming > cancelled: stopped", "Message", "")
	h.is(`(() => { try { host.send({}) } catch (error) { return error.message } })()`, `"send() takes a string"`)

	h.Run(`host.send("three")`)
	h.Expect(State("streaming"))
	h.Run(`host.reset()`)
	h.Moved("streaming > idle: cleared", "Message", "")
	h.Expect(empty, Draft("my draft"))
	h.Until(`hellos.length === 2`)
	h.is(`[host.getAttribute("conversation") === hellos[1].conversation, hellos[1].conversation.length]`, `[true, 32]`)
	h.Run(`host.conversation = "given"`)
	h.Expect(State("cancelled"), InTranscript("three"), h.openSockets(1))
}

func TestNoScriptAllows(t *testing.T) {
	h := newHost(t)
	h.open(recording + element)
	propose(h.Chat)
	h.TabTo("Allow")
	h.Run(`(allow => {
		allow.click();
		for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) allow.dispatchEvent(new PointerEvent(type, {bubbles: true}));
		for (const type of ["keydown", "keyup"]) allow.dispatchEvent(new KeyboardEvent(type, {key: "Enter", bubbles: true}));
		const [{id, calls}] = events.proposal;
		host.dispatchEvent(new CustomEvent("yourcall-decision", {detail: {id, verdicts: [{id: calls[0].id, allowed: true}]}}));
		host.dataset.state = "executing";
	})(probe.focused())`)
	h.Run(`host.send("prose")`)
	h.Moved("awaiting_confirm > cancelled: retired", "Message", "")
	h.Expect(State("idle"), InTranscript("modal dialog pattern"))
	propose(h.Chat)
	h.Run(`host.stop()`)
	h.Moved("awaiting_confirm > cancelled: run_cancelled", "Message", "Tool run cancelled.")
	propose(h.Chat)
	h.Run(`root.querySelector("dialog").close("allow")`)
	h.Moved("awaiting_confirm > cancelled: denied", "Message", "Tools denied.")
	propose(h.Chat)
	h.Run(`host.reset()`)
	h.Expect(empty, Closed, FocusOn("Message"))
	h.ran(0)
}

func TestATokenMayChangeWhileAQuestionIsOpen(t *testing.T) {
	h := newHost(t)
	h.open(recording + `<yourcall-chat server="SERVER" token="first"></yourcall-chat>`)
	propose(h.Chat)
	h.Run(`host.token = "skipped", host.setAttribute("token", "second")`)
	h.Until(`hellos.length === 2`)
	h.Expect(append(asking, h.openSockets(1), That("one opening", func(l Look) bool { return l.Opened == 1 }))...)
	h.Allow("Allow")
	h.Expect(refunded...)
	h.is(`hellos.map(hello => [hello.token, hello.conversation === host.conversation])`, `[["first", true], ["second", true]]`)
	h.ran(1)
}

func TestARefusedTokenThenAGoodOne(t *testing.T) {
	h := newHost(t, "--token", "good")
	h.load(script + `<yourcall-chat server="SERVER" token="stale" autofocus></yourcall-chat>`)
	h.Expect(Said("The server did not accept the token."), FocusOn("Message"))
	h.Send("refund")
	h.Expect(Said("The server did not accept the token."), Draft("refund"), h.openSockets(0))
	h.Run(`host.token = "good"`)
	h.Expect(Said("Back online."))
	h.Press(Enter)
	h.Expect(asking...)

	h.Run(`host.token = "stale"`)
	h.Expect(saying("The server did not accept the token."), That("no Allow", func(l Look) bool { return !l.Armed }))
	h.Run(`host.token = "good"`)
	h.Allow("Allow")
	h.Expect(refunded...)
}

func TestChangingTheServer(t *testing.T) {
	h := newHost(t)
	other := Serve(t, "--allow-origin", h.site.URL, "--scenario", Script(t, slow))
	h.open(element)
	propose(h.Chat)
	h.Run(`host.server = "` + other.URL + `/"`)
	h.Expect(empty, Closed, h.openSockets(0))
	h.Send("hello")
	h.Expect(InTranscript("One is first."))
	h.Run(h.fill(`host.server = "SERVER"`))
	h.Expect(asking...)
}

func TestAgentNameAndTypeAhead(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, slow+`
turns:
  - when: two
    steps:
      - say: Both.
        calls: [{tool: read_file, arguments: {path: README.md}}, {tool: read_file, arguments: {path: package.json}}]
`))
	h.open(`<yourcall-chat server="SERVER" agent-name="Ada <i>"></yourcall-chat>`)
	h.Send("two")
	h.Expect(Titled("Ada <i> wants to run two tools"), InTranscript("Ada <i>Both."), FocusOn("Deny all"))
	h.Run(`host.setAttribute("agent-name", "Bo")`)
	h.Expect(Titled("Bo wants to run two tools"), InTranscript("BoBoth."), FocusOn("Deny all"))
	h.Press(Escape)
	h.Expect(State("cancelled"), FocusOn("Message"))

	h.Send("hello")
	h.Expect(State("streaming"))
	// A space, unlike a letter, starts no draft in the busy composer.
	h.Press(Space)
	h.Run(`host.toggleAttribute("type-ahead")`)
	h.Press(Space)
	h.Type("kept")
	h.Expect(Draft(" kept"))
}

func TestSpeakModes(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, slow+`
turns:
  - when: whole
    steps: [say: Three is whole. Four ends it.]
`))
	h.open(element)
	spoken := func(want string) Condition {
		return That("the prose: "+want, func(l Look) bool { return strings.Join(l.Prose, "|") == want })
	}
	for _, mode := range [][2]string{{"off", ""}, {"reply", "Three is whole. Four ends it."}} {
		h.Run(`host.setAttribute("speak", "` + mode[0] + `"), host.reset(), host.send("part")`)
		h.Expect(State("streaming"), InTranscript("Two is next."), spoken(""))
		h.Run(`host.send("whole")`)
		h.Expect(State("idle"), InTranscript("Four ends it."), spoken(mode[1]))
	}
	h.Run(`host.removeAttribute("speak"), host.send("part")`)
	h.Expect(State("streaming"), That("the first sentence", func(l Look) bool { return len(l.Prose) > 1 && l.Prose[1] == "One is first." }))
}
