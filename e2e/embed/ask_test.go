package embed_test

import (
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const (
	deletion = `[{id: "a", name: "delete_file", arguments: {path: "report.pdf"}, effect: "deletes", sentence: "Delete report.pdf"}]`
	no       = `[{"id": "a", "allowed": false}]`
	yes      = `[{"id": "a", "allowed": true}]`
)

func (h *host) importAsk() {
	h.t.Helper()
	h.Run(h.fill(`import("SERVER/yourcall.js").then(module => { Object.assign(window, module, {answers: []}) })`))
}

func (h *host) openAsk(body string) {
	h.t.Helper()
	h.load(body)
	h.importAsk()
	h.Press(TabKey)
}

// ask calls ask() with arguments in JavaScript, and does not wait for its answer.
func (h *host) ask(arguments string) {
	h.t.Helper()
	h.Run(`void answers.push(ask(` + arguments + `))`)
}

// verdicts waits for the oldest answer, and checks it.
func (h *host) verdicts(want string) {
	h.t.Helper()
	h.is(`answers.shift()`, `{"verdicts": `+want+`}`)
}

func TestAskDeniesAndAllowsAndGivesFocusBack(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.ask(deletion)
	h.Expect(append(asking, Titled("Delete report.pdf?"), InDialog("This can't be undone."), Said("One tool proposed. Deny or allow."))...)
	h.Run(`root.querySelector("[data-do=allow]").click()`)
	h.Press(Enter)
	h.verdicts(no)
	h.Expect(Said("Tools denied."))
	h.typesIntoSearch()

	h.ask(deletion)
	h.Expect(asking...)
	h.Allow("Allow")
	h.verdicts(yes)
	h.Expect(Said("Tools allowed."))
	h.typesIntoSearch()

	h.ask(deletion)
	h.Expect(FocusOn("Deny"))
	h.TabTo("Reason…")
	h.Send("Keep it")
	h.verdicts(`[{"id": "a", "allowed": false, "reason": "Keep it"}]`)
	h.typesIntoSearch()
	h.is(`performance.getEntriesByType("resource").filter(({name}) => !/yourcall|favicon/.test(name))`, `[]`)
	h.Expect(h.openSockets(0))
}

func TestAskSpellsAllButProse(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.ask(`[{id: "a", name: "send", arguments: {user: "Bo", text: "hi there"}, prose: ["text"]}]`)
	h.Expect(asking...)
	h.is(`root.querySelector("[data-do=allow]").ariaDescribedByElements[0].textContent`, `"user, spelled, cap b o, end. text, reads: hi there, end."`)
	h.Press(Escape)
	h.verdicts(no)
}

func TestAskReturnsEditedArgumentsInTheFormGiven(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	for given, want := range map[string]string{`{to: "ann", copies: 2}`: `{"to": "bob", "copies": 2}`, `'{"to":"ann"}'`: `"{\"to\":\"bob\"}"`} {
		h.ask(`[{id: 7, name: "send", arguments: ` + given + `, sentence: "Write to ann"}]`)
		h.Expect(FocusOn("Deny"))
		h.Choose("Edit")
		h.Expect(FocusOn("to"))
		h.Replace("bob")
		h.Press(Enter)
		// The host's sentence names the old target, so it must not head the new one.
		h.Expect(FocusOn("Deny"), InDialog("bob"), Titled("Run the send tool?"))
		h.Allow("Allow")
		h.verdicts(`[{"id": 7, "allowed": true, "arguments": ` + want + `}]`)
	}
	h.ask(deletion + `, {edit: false}`)
	h.Expect(asking...)
	h.is(`root.querySelector("[data-do=edit]")`, `null`)
}

func TestAskAboutSeveralCallsOfWhichOneIsMalformed(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.ask(`[{id: "a", name: "first"}, {id: "b", name: "second"}, {id: "c", name: "third", arguments: '{"n": 1, "n": 2}'}], {agentName: "Ada"}`)
	h.Expect(Titled("Ada wants to run three tools"), FocusOn("Deny all"), InDialog("The key n is repeated"))
	h.Choose("Deny: Run the first tool")
	h.Expect(FocusOn("Deny: Run the second tool"), Said("2 more waiting."))
	h.Allow("Allow listed tools")
	h.verdicts(`[{"id": "a", "allowed": false}, {"id": "b", "allowed": true}, {"id": "c", "allowed": false}]`)

	h.ask(`[{id: "a", name: "cut", arguments: '{"path": "x'}]`)
	h.Expect(Titled("The agent proposed a call that cannot run"), InDialog("not valid JSON"), FocusOn("Deny"))
	h.is(`root.querySelector("[data-do=allow]")`, `null`)
	h.Press(Escape)
	h.verdicts(no)
}

func TestAsksWaitTheirTurnAndAbortDenies(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.Run(`void (window.stops = {open: new AbortController(), waiting: new AbortController()})`)
	h.ask(deletion + `, {signal: AbortSignal.abort()}`)
	h.verdicts(no)
	h.ask(`[{id: "a", name: "open"}], stops.open`)
	h.ask(`[{id: "a", name: "waiting"}], stops.waiting`)
	h.ask(`[{id: "a", name: "third"}]`)
	h.ask(`[{id: "a", name: "fourth"}]`)
	h.Expect(append(asking, Titled("Run the open tool?"))...)
	h.is(`(stops.waiting.abort(), answers[1])`, `{"verdicts": `+no+`}`)
	h.TabTo("Allow")
	h.Run(`stops.open.abort()`)
	h.verdicts(no)
	h.verdicts(no)
	h.Expect(append(asking, Titled("Run the third tool?"))...)
	h.Allow("Allow")
	h.verdicts(yes)
	h.Expect(append(asking, Titled("Run the fourth tool?"), That("three openings", func(l Look) bool { return l.Opened == 3 }))...)
	h.Press(Escape)
	h.verdicts(no)
	h.typesIntoSearch()
}

func TestAskDeniesUntilTheWasmCanBeLoaded(t *testing.T) {
	h := newHost(t)
	release := h.holdWasm()
	h.openAsk(search)
	h.ask(deletion + `, window.loading = new AbortController()`)
	h.ask(deletion)
	h.Run(`loading.abort()`)
	h.verdicts(no)
	release(false)
	h.is(`answers.shift().then(({verdicts, error}) => [verdicts, error instanceof Error, !!probe.widget(0).host])`, `[`+no+`, true, false]`)
	h.typesIntoSearch()

	h.wasm.Store(nil)
	h.ask(deletion)
	h.Expect(asking...)
}

func TestAskDeniesBadInputAndSaysWhy(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	for arguments, want := range map[string]string{
		``:                                "an array of calls",
		`{id: "a", name: "x"}`:            "an array of calls",
		`[null]`:                          "an id and a name",
		`[{id: "a"}]`:                     "an id and a name",
		`[{id: 1}, {id: 1}]`:              "an id of its own",
		`Array(65).fill({})`:              "at most 64 calls",
		deletion + `, {signal: 1}`:        "an AbortSignal",
		deletion + `, {messages: {a: 1}}`: `message "a"`,
		`[{id: "a", name: "x", arguments: {to: new Map()}}]`:                        `"to" is not JSON data`,
		`[{id: "a", name: "x", arguments: {amount: NaN}}]`:                          `"amount" is not JSON data`,
		`[{id: "a", name: "x", arguments: (o => (o.o = o))({})}]`:                   "circular",
		`[1, 2].map(id => ({id, name: "x", arguments: {text: "é".repeat(1.5e6)}}))`: "at most 5 MB",
	} {
		got := Eval[string](h.Chat, `ask(`+arguments+`).then(({verdicts, error}) => verdicts.some(v => v.allowed !== false) ? "allowed" : String(error))`)
		if !strings.Contains(got, want) {
			t.Errorf("ask(%s) gave %q, want %q", arguments, got, want)
		}
	}
	h.ask(`[]`)
	h.verdicts(`[]`)
	h.ask(deletion)
	h.Expect(asking...)
}

func TestAskStillAsksAboutABadlyDescribedCallAndWarns(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.Run(`void (window.warnings = [], console.warn = (...parts) => warnings.push(parts.join(" ")))`)
	for _, test := range []struct{ fields, title, warning string }{
		{`sentence: null, effect: null, prose: null`, "Run the wipe tool?", ""},
		{`sentence: "Wipe the disk?"`, "Wipe the disk?", ""},
		{`sentence: {en: "Wipe"}`, "Run the wipe tool?", "sentence must be a string"},
		{`effect: "delete"`, "Run the wipe tool?", `"wipe", since effect must be one of reads, changes, sends, deletes, spends: delete`},
	} {
		h.ask(`[{id: "a", name: "wipe", ` + test.fields + `}]`)
		h.Expect(FocusOn("Deny"), Titled(test.title))
		h.Press(Escape)
		h.verdicts(no)
		h.Expect(Closed)
		if got := Eval[string](h.Chat, `warnings.splice(0).join()`); !strings.Contains(got, test.warning) || test.warning == "" && got != "" {
			t.Errorf("%s: the warning is %q, want %q", test.fields, got, test.warning)
		}
	}
}

func TestAskInsideTheHostsModal(t *testing.T) {
	h := newHost(t)
	h.openAsk(strings.Replace(modal, "CONTENT", "", 1))
	h.Press(Enter)
	h.Expect(FocusOn("Search"))
	h.ask(deletion)
	h.Expect(asking...)
	h.Press(Escape)
	h.verdicts(no)
	h.Expect(Said("Tools denied."))
	h.is(`[box.open, box.contains(host)]`, `[true, true]`)
	h.typesIntoSearch()

	for _, leave := range []string{`box.close()`, `box.remove()`} {
		h.Run(`box.open || box.showModal()`)
		h.ask(deletion)
		h.Expect(asking...)
		h.Run(leave)
		h.verdicts(no)
		h.Expect(Closed)
	}
	h.TabTo("Help")
	h.ask(deletion)
	h.Expect(asking...)
	h.Allow("Allow")
	h.verdicts(yes)
	h.Expect(FocusOn("Help"))
}

func TestAskInsideAScriptedFocusTrap(t *testing.T) {
	h := newHost(t)
	h.openAsk(`<div role="dialog" id="trap">` + search + `</div>
		<script>addEventListener("click", event => trap.contains(event.target) || event.stopPropagation(), true)</script>`)
	h.ask(deletion)
	h.Expect(asking...)
	h.Allow("Allow")
	h.verdicts(yes)
	h.Run(`host.ariaHidden = "true"`)
	h.ask(deletion)
	h.Expect(asking...)
	h.is(`host.ariaHidden`, `null`)
}

func TestHostileCSSDoesNotReachAsk(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.ask(deletion)
	h.Expect(asking...)
	h.ignoresHostileCSS()
	h.verdicts(yes)
	h.is(`root.querySelector("[role=status]").checkVisibility({visibilityProperty: true})`, `true`)
}

func TestAskShowsAllOfAFiveMegabyteArgument(t *testing.T) {
	h := newHost(t)
	h.openAsk(search)
	h.ask(`[{id: "a", name: "post", arguments: {text: window.text = "A line of a very long post, to be shown in full. \n".repeat(100_000) + "The end."}}]`)
	// Each look of Expect's would copy the whole payload, so the page itself waits for the last part.
	h.Run(`(async () => { while (!probe.widget(0).root?.querySelector(".yc-payload-end")) await new Promise(requestAnimationFrame) })()`)
	h.Expect(asking...)
	h.is(`[text.length > 5e6, root.querySelector("[part=payload]").textContent.includes(text)]`, `[true, true]`)
	h.Allow("Allow")
	h.verdicts(yes)
	h.typesIntoSearch()
}
