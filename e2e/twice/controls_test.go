package twice

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

// control is one place where a control is pressed twice, with all that one press of it does.
type control struct {
	name string
	// kind is the control's data-do, or else the name of its element.
	kind string
	// target is a JavaScript expression for the element. It is the first of its kind by default.
	target string
	// only is the one key that presses the control, where Enter and Space do not both.
	only hand
	// keysOnly is for a field, which a pointer does not press.
	keysOnly bool
	// flags are those of the server. By default it plays script.
	flags func(*testing.T) []string
	// reach leads from a new chat to the control.
	reach func(*rig)
	// then is a JavaScript expression that holds once the press has had its whole effect.
	then string

	// asks is what the press asks of the server, in the words of rig.asked.
	asks string
	// verdicts are those that the dialog holds afterwards, if there are any.
	verdicts string
	// ticks are the scopes whose boxes may be ticked afterwards.
	ticks string
	// changes are the files that change.
	changes string
	// opens means that the press opens a dialog. The Deny that a dialog opens on always works at
	// once, so a second press that lands on it may deny.
	opens bool
}

const script = `
interval: 1ms
prompt: Tell me a long story.
steps: [{say: [Once upon a time, pause: 1h]}]
turns:
- {when: hello, steps: [{say: "Hello.\n\n~~~\ncode\n~~~"}]}
- {when: plan, steps: [{calls: [{tool: search_docs, arguments: {query: x}, pause: 1h}]}]}
- {when: sleep, steps: [{calls: [{tool: run_command, arguments: {cmd: sleep 600}}]}]}
- {when: one, steps: [{calls: [&a {tool: write_file, arguments: {path: a.txt, content: a}}], denied: [{say: [Well, pause: 1h]}]}]}
- {when: go on, steps: [{calls: [*a]}, {say: [Next, pause: 1h]}]}
- {when: chain, steps: [{calls: [*a]}, {calls: [&b {tool: write_file, arguments: {path: b.txt, content: b}}]}]}
- {when: three, steps: [{calls: [*a, *b, {tool: write_file, arguments: {path: c.txt, content: c}}]}]}
- {when: mixed, steps: [{calls: [*a, &search {tool: search_docs, arguments: {query: x}}]}]}
- {when: break, steps: [{calls: [{tool: read_file, arguments: {path: missing.txt}}]}, {say: [Trying again, pause: 1h]}]}
- {when: wrong, steps: [{calls: [{tool: write_file, arguments: {path: 7}}], denied: [{say: [Sorry, pause: 1h]}]}, {say: [Sorry, pause: 1h]}]}
- {when: pages, steps: [{say: ["PAGES"], chunk: 8000}]}
- {when: many, steps: [{calls: [SEARCHES]}]}
`

func scripted(more ...string) func(*testing.T) []string {
	return func(t *testing.T) []string {
		text := strings.NewReplacer("SEARCHES", strings.Repeat("*search, ", 52), "PAGES", strings.Repeat("word ", 17_000)).Replace(script)
		return append([]string{"--allow-shell", "--scenario", Script(t, text)}, more...)
	}
}

// builtIn plays the built-in scenarios, with a shell that really runs three-tools' `rm -rf build`.
func builtIn(*testing.T) []string { return []string{"--allow-shell"} }

// silentModel is a provider that needs consent, and then never replies.
func silentModel(t *testing.T) []string { return puppet.Start(t).Flags }

func state(name string) string { return fmt.Sprintf("host.state === %q", name) }

func shows(text string) string {
	return fmt.Sprintf(`root.querySelector("[role=log]").textContent.includes(%q)`, text)
}

func answered(n int) string {
	return fmt.Sprintf(`root.querySelectorAll("dialog .yc-call[data-verdict=allowed], dialog .yc-call[data-verdict=denied]").length >= %d`, n)
}

func box(scope string) string { return the("dialog input[data-scope=" + scope + "]") }

func asking(text string) func(*rig) { return func(r *rig) { r.ask(text) } }

// allowed allows a proposal, and waits for the state that follows.
func allowed(text, then string) func(*rig) {
	return func(r *rig) {
		r.ask(text)
		r.once(lastAllow)
		r.Expect(State(then))
	}
}

// after is reach, and then a careful press of each of some controls.
func after(reach func(*rig), controls ...string) func(*rig) {
	return func(r *rig) {
		reach(r)
		for _, control := range controls {
			r.once(control)
		}
	}
}

// drafting is reach, and then a draft that a stray press could send.
func drafting(reach func(*rig)) func(*rig) {
	return func(r *rig) {
		reach(r)
		r.typeIn(the(".yc-draft"), "story")
	}
}

func (r *rig) typeIn(field, text string) {
	r.Until(field)
	r.Run(field + ".focus()")
	r.Replace(text)
}

func nothing(*rig) {}

func greeted(r *rig) { r.say("hello", "idle") }

func paged(r *rig) { r.say("pages", "idle") }

func streaming(r *rig) { r.say("story", "streaming") }

func editing(r *rig) {
	after(asking("one"), do("edit"))(r)
	r.typeIn(the(".yc-argument"), "edited.txt")
}

// tick presses a checkbox with care. Enter does not press one.
func (r *rig) tick(box string) {
	by := *r
	if by.hand == enter {
		by.hand = space
	}
	by.once(box)
	r.Until(box + ".checked")
}

func permitted(r *rig) {
	r.ask("three")
	for n := range 3 {
		r.tick(nth("dialog input[data-scope=chat]", n))
	}
	r.once(lastAllow)
	r.Expect(State("idle"))
	r.once(do("permissions"))
	r.Until(nth("[data-do=revoke]", 2))
}

// awaitingConsent first takes back the consent that an earlier run may have given.
func awaitingConsent(r *rig) {
	if Eval[bool](r.Chat, "!!"+do("permissions")+".dataset.count") {
		after(nothing, do("permissions"), do("revoke"))(r)
		r.Until("!" + do("revoke"))
		r.once(do("permissions"))
		r.Run(the(".yc-draft") + ".focus()")
	}
	r.ask("private")
}

var controls = []control{
	// This one is first because it spends most of its time waiting for the warning.
	{name: "More time", kind: "extend", flags: scripted("--expire", "16s"), reach: asking("one"), then: "!" + do("extend"), asks: "extend"},

	{name: "a suggestion", kind: "suggest", reach: nothing, then: shows("Once upon"), asks: "send"},
	{name: "the first suggestion of the demo", kind: "suggest", flags: builtIn, reach: nothing, then: lastAllow, asks: "send", opens: true},
	{name: "Send", kind: "send", reach: drafting(nothing), then: shows("Once upon"), asks: "send"},
	{name: "Enter in the composer", kind: "textarea", target: the(".yc-draft"), keysOnly: true, only: enter, reach: drafting(nothing), then: shows("Once upon"), asks: "send"},
	{name: "Stop", kind: "stop", reach: drafting(streaming), then: state("cancelled"), asks: "stop"},
	{name: "Cancel planning", kind: "stop", reach: drafting(func(r *rig) { r.say("plan", "planning") }), then: state("cancelled"), asks: "stop"},
	{name: "Cancel remaining", kind: "stop", reach: drafting(allowed("sleep", "executing")), then: state("cancelled"), asks: "stop"},
	{name: "Deny and tell the agent", kind: "tell", reach: func(r *rig) { r.say("wrong", "awaiting_confirm") }, then: shows("Sorry"), asks: "deny all"},
	{name: "Spell every value", kind: "spell", reach: after(asking("one"), the("dialog .yc-details > summary")), then: the(".yc-spelled")},
	{name: "Retry", kind: "retry", reach: allowed("break", "failed"), then: shows("Trying again"), asks: "retry"},
	{name: "Review", kind: "review", reach: func(r *rig) { drafting(nothing)(r); r.say("one", "awaiting_review") }, then: the("dialog[open]"), opens: true},

	{name: "Allow", kind: "allow", reach: asking("go on"), then: shows("Next"), asks: "allow", changes: "a.txt"},
	{name: "Allow before another proposal", kind: "allow", reach: asking("chain"), then: `root.querySelector("dialog[open] h2")?.textContent === "Write b.txt?"`,
		asks: "allow", changes: "a.txt", opens: true},
	{name: "Deny", kind: "deny", reach: asking("one"), then: shows("Tool skipped"), asks: "deny all"},
	{name: "Enter in Reason", kind: "input", target: the(".yc-reason"), keysOnly: true, only: enter,
		reach: func(r *rig) { r.ask("one"); r.typeIn(the(".yc-reason"), "no") }, then: shows("Well"), asks: "deny all"},
	{name: "Allow of consent", kind: "allow", flags: silentModel, reach: awaitingConsent, then: state("streaming"), asks: "consent"},
	{name: "Deny of consent", kind: "deny", flags: silentModel, reach: awaitingConsent, then: state("cancelled"), asks: "deny all"},

	{name: "the first Allow of three-tools", kind: "allow", target: ofCall(0, "allow"), flags: builtIn, reach: asking("three-tools"),
		then: answered(1), verdicts: "allowed - -"},
	{name: "the second Allow of three-tools", kind: "allow", target: ofCall(1, "allow"), flags: builtIn, reach: after(asking("three-tools"), ofCall(0, "allow")),
		then: answered(2), verdicts: "allowed allowed -"},
	{name: "the first Deny of three-tools", kind: "deny", target: ofCall(0, "deny"), flags: builtIn, reach: asking("three-tools"),
		then: answered(1), verdicts: "denied - -"},
	{name: "the second Deny of batch", kind: "deny", target: ofCall(1, "deny"), flags: builtIn, reach: after(asking("batch"), ofCall(0, "allow")),
		then: answered(2), verdicts: "allowed denied - -"},
	{name: "the last call's Allow", kind: "allow", target: ofCall(2, "allow"), reach: after(asking("three"), ofCall(0, "deny"), ofCall(1, "allow")),
		then: state("idle"), asks: "deny, allow, allow", changes: "b.txt c.txt"},
	{name: "Change", kind: "change", reach: after(asking("three"), ofCall(0, "deny")), then: ofCall(0, "allow"), verdicts: "denied - -"},
	{name: "Allow listed tools", kind: "allow", target: lastAllow, reach: asking("three"), then: state("idle"), asks: "allow, allow, allow", changes: "a.txt b.txt c.txt"},

	{name: "Edit", kind: "edit", reach: asking("one"), then: do("save")},
	{name: "Save changes", kind: "save", reach: editing, then: "!" + do("save"), asks: "edit"},
	{name: "Enter in an argument", kind: "input", target: the(".yc-argument"), keysOnly: true, only: enter, reach: editing, then: "!" + do("save"), asks: "edit"},
	{name: "Cancel edit", kind: "unedit", reach: editing, then: "!" + do("save")},
	{name: "Don't ask again", kind: "input", target: box("chat"), only: space, reach: asking("one"), ticks: "chat"},
	{name: "In other chats too", kind: "input", target: box("always"), only: space, reach: func(r *rig) { r.ask("one"); r.tick(box("chat")) }, ticks: "chat always"},
	{name: "Details", kind: "summary", target: the("dialog .yc-details > summary"), reach: asking("one")},
	{name: "Will also run", kind: "summary", target: the(".yc-also summary"), reach: asking("mixed")},

	{name: "a call's line", kind: "summary", target: the(".yc-step summary"), reach: allowed("three", "idle")},
	{name: "Undo", kind: "undo", reach: allowed("three", "idle"), then: shows("Undone"), asks: "undo", changes: "a.txt"},
	{name: "Copy reply", kind: "copy", reach: greeted},
	{name: "Copy code", kind: "copy-code", reach: greeted},
	{name: "Last page", kind: "turn", target: the("[data-id=last]"), reach: paged, then: shows("Page 3 of 3")},
	{name: "Continue on the next page", kind: "read-on", reach: paged, then: shows("Page 2 of 3")},
	{name: "Show earlier messages", kind: "earlier", reach: func(r *rig) { r.say("many", "idle"); greeted(r) }, then: shows("many")},
	{name: "Jump to latest", kind: "latest", reach: func(r *rig) {
		drafting(func(r *rig) { allowed("three", "idle")(r); greeted(r); greeted(r); greeted(r) })(r)
		r.Run(the("[role=log]") + ".scrollTop = 0")
	}, then: "!" + do("latest")},

	{name: "Chats", kind: "chats", reach: nothing},
	{name: "an earlier chat", kind: "open", target: the("[data-do=open]:not([aria-current])"), reach: func(r *rig) {
		greeted(r)
		r.once(do("new"))
		r.Until(do("suggest"))
		after(streaming, do("chats"))(r)
	}, then: shows("Hello."), asks: "stop"},
	{name: "Settings", kind: "settings", reach: nothing},
	{name: "Permissions", kind: "permissions", reach: nothing},
	{name: "Revoke", kind: "revoke", reach: permitted, then: "!" + nth("[data-do=revoke]", 2), asks: "revoke"},
	{name: "New chat", kind: "new", reach: streaming, then: do("suggest"), asks: "stop"},
	{name: "Delete chat", kind: "delete", reach: greeted},
	{name: "Keep it", kind: "keep", reach: after(allowed("three", "idle"), do("delete")), then: "!" + do("keep")},
	{name: "Delete for good", kind: "erase", reach: after(greeted, do("delete")), then: do("suggest"), asks: "delete"},
}
