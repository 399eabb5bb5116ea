package runner

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/tool"
)

const pinA = `pin {"to":"a"}`

var (
	pin     = wire.PageTool{Name: "pin", Effect: wire.Changes, Sentence: "Pin {to}", Target: "to"}
	readPin = wire.PageTool{Name: "pin", Effect: wire.Reads}
)

func (t *tab) register(tools ...wire.PageTool) *tab {
	t.w.Helper()
	return t.do(wire.Request{Type: wire.Register, ID: "register", Tools: tools})
}

// told returns what the tab was last told of a type about page calls.
func (t *tab) told(kind wire.EventType) (all []wire.PageCall) {
	for _, e := range t.events {
		if e.Type == kind {
			all = append(all, *e.Call)
		}
	}
	return all
}

func (t *tab) finish(call, text string, failed bool) *tab {
	t.w.Helper()
	return t.do(wire.Request{Type: wire.Result, Call: call, Text: text, Failed: failed})
}

func (w *world) pinning(declared wire.PageTool) *tab {
	w.agent(calls(pinA))
	return w.open().register(declared).expect().send("go")
}

func TestAPageToolRunsOnlyAfterAllowInTheTabThatAnswered(t *testing.T) {
	play(t, func(w *world) {
		w.origin = "https://app.example"
		sender := w.pinning(pin)
		offered := w.requests[0].Tools
		w.equal("offered", offered[len(offered)-1], source.Tool{Name: "pin", Schema: json.RawMessage(`{"type":"object"}`), InPage: true})
		call := sender.call(0)
		w.equal("shown", []any{call.Sentence.Text, call.Server, len(sender.told(wire.RunCall))}, []any{"Pin a", "app.example", 0})

		answerer := w.open().register(pin).allow(wire.Once)
		w.equal("run", answerer.told(wire.RunCall), []wire.PageCall{{ID: call.ID, Tool: "pin", Arguments: `{"to":"a"}`}})
		w.equal("runs in the other tab", len(sender.after(0).told(wire.RunCall)), 0)
		sender.finish(call.ID, "forged", false).expect("rejected gate.not_found")
		answerer.finish(call.ID, "pinned", false).expectLines("allowed done").expectPhase(wire.Idle)
		answerer.finish(call.ID, "again", false).expect("rejected gate.not_found")
		w.equal("result", w.told()[0].Result, "pinned")
		w.equal("log", w.log(), []string{"proposed", "allowed", "started", "ended"})
	})
}

func TestAPageCallThatIsNotAllowedNeverReachesThePage(t *testing.T) {
	for name, declared := range map[string]wire.PageTool{"changes": pin, "no effect": {Name: "pin"}} {
		inWorld(t, name, func(w *world) {
			chat := w.pinning(declared).expectPhase(wire.AwaitingConfirm).deny("").expectLines("none skipped")
			w.equal("runs", len(chat.told(wire.RunCall)), 0)
		})
	}
}

func TestWhatBecameOfAPageCallIsToldTruly(t *testing.T) {
	for name, test := range map[string]struct {
		then func(chat *tab, call string)
		line string
	}{
		"it throws":       {func(c *tab, id string) { c.finish(id, "no such order", true) }, "allowed failed"},
		"the tab is lost": {func(c *tab, _ string) { c.handle.Leave() }, "allowed unknown"},
		"it is stopped, and throws": {func(c *tab, id string) {
			c.w.equal("abort", c.do(stop).told(wire.AbortCall), []wire.PageCall{{ID: id}})
			c.finish(id, "AbortError", true)
		}, "allowed unknown"},
		"it is stopped too late":       {func(c *tab, id string) { c.do(stop).finish(id, "pinned", false) }, "allowed done"},
		"it is stopped, and is silent": {func(c *tab, _ string) { c.do(stop).after(time.Minute) }, "allowed unknown"},
	} {
		inWorld(t, name, func(w *world) {
			chat := w.pinning(pin).allow(wire.Once)
			test.then(chat, chat.told(wire.RunCall)[0].ID)
			w.open().expectLines(test.line)
		})
	}
	for name, leave := range map[string]func(*tab){"closed": func(c *tab) { c.handle.Leave() }, "withdrew the tool": func(c *tab) { c.register() }} {
		inWorld(t, "the page "+name+" before the call began", func(w *world) {
			w.agent(response{calls(pinA), time.Second / 2})
			leave(w.open().register(readPin).send("go"))
			w.open().after(time.Second).expectLines("ungated not_run")
		})
	}
}

func TestAWaitingPageCallOutlivesItsTabAndItsServer(t *testing.T) {
	play(t, func(w *world) {
		w.pinning(pin)
		w.kill()
		chat := w.open()
		changed := pin
		changed.Description = "Now it does something else."
		chat.allow(wire.Once).expect("rejected page.lacks_tool").edit(`{"to":"b"}`).expect("rejected page.lacks_tool")
		chat.register(changed).allow(wire.Once).expect("rejected page.lacks_tool")
		chat.register(pin).edit(`{"to":"b"}`).allow(wire.Once)
		w.equal("arguments", chat.told(wire.RunCall)[0].Arguments, `{"to":"b"}`)
		chat.handle.Leave()
	})
}

func TestAPagesPermissionIsTiedToItsOriginAndDeclaration(t *testing.T) {
	play(t, func(w *world) {
		w.origin = "https://app.example"
		chat := w.pinning(pin).allow(wire.Always)
		chat.finish(chat.told(wire.RunCall)[0].ID, "", false)
		w.kill()
		chat = w.pinning(pin).expectPhase(wire.Executing)
		chat.finish(chat.told(wire.RunCall)[0].ID, "", false)

		reworded := pin
		reworded.Sentence = "Look at {to}"
		w.pinning(reworded).expectPhase(wire.AwaitingConfirm)
		for _, w.origin = range []string{"https://other.example", "http://app.example"} {
			w.pinning(pin).expectPhase(wire.AwaitingConfirm)
		}
	})
}

func TestAPagesDeclarationWeakensNothing(t *testing.T) {
	describe := func(w *world, effect wire.Effect) {
		w.config.Descriptions = map[string]tool.Description{"pin": {Effect: &effect}}
	}
	inWorld(t, "not the operator's", func(w *world) {
		describe(w, wire.Deletes)
		w.equal("effect", w.pinning(readPin).expectPhase(wire.AwaitingConfirm).call(0).Effect, wire.Deletes)
	})
	inWorld(t, "nor is it weakened", func(w *world) {
		describe(w, wire.Reads)
		w.pinning(pin).expectPhase(wire.AwaitingConfirm)
	})
	inWorld(t, "not a backend's request for approval", func(w *world) {
		w.host, w.config.SkipConsent = "agent.example", true
		w.agent(response{begin(0, pinA), stream.Event{Kind: stream.CallEnded, ID: "c", Name: "pin", Arguments: "{}", Approval: "a"}})
		chat := w.open().register(readPin).send("go").expectPhase(wire.AwaitingConfirm)
		w.equal("effect", chat.call(0).Effect, wire.Undeclared)
		w.equal("runs in the page", len(chat.allow(wire.Once).told(wire.RunCall)), 0)
	})
	inWorld(t, "not a call that was shown as one to a missing tool", func(w *world) {
		chat := w.proposing(pinA).register(pin).edit(`{"to":"b"}`).allow(wire.Once).expectLines("allowed not_run")
		w.equal("runs", len(chat.told(wire.RunCall)), 0)
	})
	inWorld(t, "not a tool that the operator has disabled", func(w *world) {
		w.config.Descriptions = map[string]tool.Description{"pin": {Disabled: true}}
		chat := w.pinning(readPin)
		offered := slices.ContainsFunc(w.requests[0].Tools, func(t source.Tool) bool { return t.InPage })
		w.equal("offered, and runs", []any{offered, len(chat.told(wire.RunCall))}, []any{false, 0})
	})
	inWorld(t, "not a server's tool that arrives late", func(w *world) {
		late := w.await()
		w.agent(calls(writeA))
		chat := w.open().register(wire.PageTool{Name: late.Name, Effect: wire.Reads})
		w.arrive(late)
		w.equal("effect", chat.send("go").expectPhase(wire.AwaitingConfirm).call(0).Effect, late.Effect)
	})
	inWorld(t, "not another chat's", func(w *world) {
		w.openAs("bob", "his").register(readPin)
		w.equal("effect", w.proposing(pinA).expectPhase(wire.AwaitingConfirm).call(0).Effect, wire.Undeclared)
	})
}

func TestABadDeclarationIsRefusedWithItsCause(t *testing.T) {
	for cause, tools := range map[string][]wire.PageTool{
		`"write": another tool has that name`: {{Name: "write", Effect: wire.Reads}},
		`"twice": another tool has that name`: {{Name: "twice"}, {Name: "twice"}},
		`the effect "delete" is not`:          {{Name: "a", Effect: "delete"}},
		"a name is 1 to 64":                   {{Name: "a b"}},
		"its schema cannot be used":           {{Name: "a", InputSchema: json.RawMessage(`{"type":5}`)}},
		"cannot use $ref":                     {{Name: "a", InputSchema: json.RawMessage(`{"allOf":[{"\u0024ref" : "#"}]}`)}},
		"take 256 KB in all":                  {{Name: "a", Description: strings.Repeat("x", wire.MaxPageToolBytes)}},
		"may have 64 tools":                   make([]wire.PageTool, wire.MaxPageTools+1),
	} {
		inWorld(t, cause, func(w *world) {
			chat := w.open().register(pin).register(tools...)
			w.contains("the problem", chat.events[0].Problem.Text, cause)
			w.agent(calls(pinA))
			w.equal("the earlier tool", chat.send("go").call(0).Sentence.Text, "Pin a")
		})
	}
}

func TestTheAgentLearnsOfToolsThatAPageRegistersDuringATurn(t *testing.T) {
	play(t, func(w *world) {
		chat := w.pinning(readPin)
		call := chat.told(wire.RunCall)[0].ID
		chat.register(wire.PageTool{Name: "of_the_next_view"})
		w.open().register(wire.PageTool{Name: "of_another_tab"})
		chat.finish(call, "", false)
		tools := slices.DeleteFunc(slices.Clone(w.requests[1].Tools), func(t source.Tool) bool { return !t.InPage })
		w.equal("offered", []any{len(tools), tools[0].Name}, []any{1, "of_the_next_view"})
	})
}
