package e2e

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// hostScript notes the element's events, and has a tool whose calls are noted too.
const hostScript = `
	window.runs = [], window.results = [];
	addEventListener("yourcall-result", ({ detail }) => results.push(detail.name + " " + detail.status));
	window.behave = () => "Pinned.";
	window.pin = {
		name: "pin", effect: "changes", sentence: "Pin {order}", target: "order",
		inputSchema: { type: "object", properties: { order: { type: "string" } } },
		execute: (args, { signal }) => (runs.push(args.order), window.signal = signal, behave()),
	};`

const pinning = `steps: [{calls: [{tool: pin, arguments: {order: A-1}}]}, {say: That is all.}]`

// inApp opens a page of another site, whose chat has the attributes.
func inApp(t *testing.T, script, attributes string) (server *Server, chat *Chat, page string) {
	t.Helper()
	site := NewSite(t)
	server = Serve(t, "--allow-origin", site.URL, "--scenario", Script(t, script))
	site.Put("/orders/7", "<main><h1>Order 7</h1></main>")
	page = site.Put("/app/home", fmt.Sprintf(`<script>%s</script><script type="module" src="%[2]s/yourcall.js"></script>
		<main><h1>Shop</h1><yourcall-chat server="%[2]s" autofocus %s></yourcall-chat></main>`, hostScript, server.URL, attributes))
	return server, Open(t, page), page
}

// listed waits until a list in the page has just these items.
func listed(chat *Chat, list string, want ...string) {
	chat.Expect(That(fmt.Sprintf("%s to be %q", list, want), func(Look) bool { return slices.Equal(Eval[[]string](chat, list), want) }))
}

func TestAPageToolRunsOnceAndOnlyAfterAllow(t *testing.T) {
	t.Parallel()
	server, chat, _ := inApp(t, pinning, "")
	chat.Run(`host.registerTool(pin)`)
	chat.Send("go")
	chat.Expect(Armed, Titled("Pin A-1?"), FocusOn("Deny"))
	chat.Press(Enter)
	listed(chat, "results", "pin skipped")
	listed(chat, "runs")

	chat.Send("again")
	chat.Expect(Armed)
	chat.Choose("Edit")
	chat.Expect(FocusOn("order"))
	chat.Replace("A-2")
	chat.Press(Enter)
	chat.Expect(Titled("Pin A-2?"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), FocusOn("Message"), InTranscript("Allowed once · pin"), InTranscript("Pinned."))
	listed(chat, "results", "pin skipped", "pin done")

	// The same event once more, as a faulty relay might send it.
	chat.Run(`probe.sockets.at(-1).onmessage({data: JSON.stringify({type: "run", call: {
		id: [...root.querySelectorAll(".yc-step details")].findLast(e => e.dataset.id).dataset.id, tool: "pin", arguments: "{}"}})})`)
	chat.Frames()
	listed(chat, "runs", "A-2")
	if last := server.Log()[len(server.Log())-1]; last.Tool != "pin" || last.Status != "done" {
		t.Errorf("the journal ends with %+v", last)
	}
}

func TestWhatAPageToolReturnsBecomesItsResult(t *testing.T) {
	t.Parallel()
	_, chat, _ := inApp(t, pinning, "")
	chat.Run(`host.registerTool({...pin, effect: "reads"})`)
	var want []string
	for _, c := range []struct{ behave, status, shown string }{
		{`async () => ({pinned: 1})`, "done", `{"pinned":1}`},
		{`() => "<img src=x>"`, "done", "<img src=x>"},
		{`() => ({content: [{type: "text", text: "one"}, {type: "text", text: "two"}]})`, "done", "one\ntwo"},
		{`() => ({content: [{type: "text", text: "No such order."}], isError: true})`, "failed", "No such order."},
		{`() => { throw new Error("The list is full.") }`, "failed", "The list is full."},
		{`() => Promise.reject("Plain text.")`, "failed", "Plain text."},
		{`() => window`, "done", "The result is not JSON."},
		{`() => "é".repeat(2e6)`, "done", "more bytes are in the journal."},
	} {
		chat.Run(fmt.Sprintf(`(behave = %s, host.send("go"))`, c.behave))
		want = append(want, "pin "+c.status)
		listed(chat, "results", want...)
		chat.Expect(InTranscript(c.shown), That("the turn's end", func(l Look) bool { return l.State == "idle" || l.State == "failed" }))
	}
}

func TestAPageCallIsAbortedByStopAndByALostSocket(t *testing.T) {
	t.Parallel()
	server, chat, _ := inApp(t, pinning, "")
	chat.Run(`(behave = () => new Promise((_, fail) => signal.onabort = () => fail(signal.reason)), host.registerTool(pin))`)
	chat.Send("go")
	chat.Expect(Armed)
	chat.TabTo("Don't ask again in this chat…")
	chat.Press(Space)
	chat.Allow("Allow…")
	listed(chat, "runs", "A-1")
	chat.Expect(FocusOn("Message"))
	chat.Choose("Cancel remaining")
	chat.Expect(State("cancelled"), InTranscript("outcome unknown"))
	chat.Until(`signal.aborted`)

	chat.Send("go")
	listed(chat, "runs", "A-1", "A-1")
	server.Kill()
	chat.Until(`signal.aborted`)
	server.Restart()
	listed(chat, "results", "pin unknown", "pin unknown")

	// The new socket is told of the tool before this message.
	chat.Run(`(behave = () => "Pinned.", host.send("go"))`)
	listed(chat, "results", "pin unknown", "pin unknown", "pin done")
	listed(chat, "runs", "A-1", "A-1", "A-1")
}

func TestAPageCallRunsOnlyInATabThatHasItsToolAndAllowedIt(t *testing.T) {
	t.Parallel()
	_, first, page := inApp(t, pinning, `conversation="shared"`)
	first.Run(`host.registerTool(pin)`)
	first.Send("go")
	first.Expect(Armed)

	second := Open(t, page)
	second.Allow("Allow")
	second.Expect(Said("This page cannot run that call."), State("awaiting_confirm"))
	second.Run(`host.registerTool(pin)`)
	second.Press(F13) // so that the next Enter is no double press
	second.Allow("Allow")
	listed(first, "results", "pin done")
	listed(second, "runs", "A-1")
	listed(first, "runs")

	first.Reload()
	first.Expect(InTranscript("Pinned."))
	first.Frames()
	listed(first, "results")
}

func TestABadDeclarationIsTheDevelopersToHear(t *testing.T) {
	t.Parallel()
	_, chat, _ := inApp(t, pinning, "")
	chat.Run(`window.outcomes = Promise.all([
		{...pin, name: "write_file"}, pin, pin, {...pin, name: "a", effect: "delete"}, {...pin, name: "b", prose: 1}, {name: "c"}, {...pin, name: "d"},
	].map(tool => host.registerTool(tool).then(() => "taken", error => error.name + ": " + error.message)))`)
	want := []string{
		`TypeError: tool "write_file": another tool has that name`,
		"taken",
		`TypeError: tool "pin": already registered`,
		`TypeError: tool "a": the effect "delete" is not reads, changes, sends, deletes or spends`,
		`TypeError: tool "b": prose has the wrong type`,
		`TypeError: tool "c": execute must be a function`,
		"taken",
	}
	if got := Eval[[]string](chat, "outcomes"); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if said := chat.Look().Said; len(said) > 0 {
		t.Errorf("the person heard %q", said)
	}
	chat.Send("go")
	chat.Expect(Titled("Pin A-1?"))
}

func TestAToolThatThePageHasWithdrawnDoesNotRun(t *testing.T) {
	t.Parallel()
	_, chat, _ := inApp(t, pinning, "")
	chat.Run(`host.registerTool(pin, {signal: (window.leaving = new AbortController()).signal})`)
	chat.Send("go")
	chat.Expect(Armed, Titled("Pin A-1?"))
	chat.Run(`leaving.abort()`)
	chat.Allow("Allow")
	chat.Expect(Said("This page cannot run that call."), State("awaiting_confirm"))
	listed(chat, "runs")
}
