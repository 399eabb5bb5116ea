package provider_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

func thinks(thought string) backends.Reply {
	return backends.Reply{Thinking: thought, Text: "So.", Calls: []backends.Call{writeA}}
}

func thoughtsSent(model *backends.Backend) string {
	return sent(model, `messages.#.content.#(type=="thinking")#.thinking|@flatten`)
}

// The mock refuses a block whose prefix has changed, and one that is left out though it has not.
func TestThinkingIsDroppedFromWhereItsPrefixChanged(t *testing.T) {
	for name, test := range map[string]struct {
		change func(c *chat)
		kept   string
	}{
		"nothing":      {func(*chat) {}, `"one","two",`},
		"an edit":      {func(c *chat) { c.History[1].Calls[0].Arguments = `{"path":"b"}` }, `"one",`},
		"an Undo":      {func(c *chat) { c.History[1].Calls[0].Result += " The user undid this." }, `"one",`},
		"a new tool":   {func(c *chat) { c.Tools = append(c.Tools, source.Tool{Name: "other"}) }, ``},
		"a new prompt": {func(c *chat) { c.config.System = "New."; c.use(c.config) }, ``},
		"a cut":        {func(c *chat) { c.History[0].Text = "h" }, ``},
	} {
		t.Run(name, func(t *testing.T) {
			model := backends.Anthropic(t, thinks("one"), thinks("two"), thinks("three"), done)
			c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
			c.send("hi")
			c.answer(source.Ran, "ok")
			test.change(c)
			c.answer(source.Ran, "ok")
			c.answer(source.Ran, "ok")
			equal(t, "thinking", thoughtsSent(model), "["+test.kept+`"three"]`)
		})
	}
}

func TestThinkingThatWasStoredWithNoPrefixIsDropped(t *testing.T) {
	model := backends.Anthropic(t, thinks("one"), done)
	c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
	c.send("hi").State = regexp.MustCompile(`,"before":"\w+"`).ReplaceAll(c.last().State, nil)
	c.History[0].Text = "What was sent then is not known."
	c.answer(source.Ran, "ok")
	equal(t, "thinking", thoughtsSent(model), "[]")
}

func TestThinkingAfterAnEditedCallOfTheSameReplyIsDropped(t *testing.T) {
	model := backends.Anthropic(t, blocks(
		`{"signature":"s1","thinking":"one","type":"thinking"}`, `{"id":"t1","input":{},"name":"f","type":"tool_use"}`,
		`{"signature":"s2","thinking":"two","type":"thinking"}`, `{"text":"So.","type":"text"}`), done)
	c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
	c.send("hi").Calls[0].Arguments = `{"edited":true}`
	c.answer(source.Ran, "ok")
	equal(t, "thinking", thoughtsSent(model), `["one"]`)
}

func TestTheRequestToGoOnStaysInTheHistory(t *testing.T) {
	model := backends.Anthropic(t, backends.Reply{Stream: backends.SSE(samples["anthropic"].prose)}, thinks("one"), done)
	c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
	contains(t, "error", c.shown(c.try("hi")), "was cut")
	c.answer("", "")
	c.answer(source.Ran, "ok")
	equal(t, "requests to go on", strings.Count(sent(model, "messages"), "was cut off"), 1)
	equal(t, "thinking", thoughtsSent(model), `["one"]`)
}

func TestClaudesThinkingIsBoundBehindAGatewayToo(t *testing.T) {
	model := backends.OpenAI(t, deltas(`{"reasoning":"Hm.","reasoning_details":[{"type":"reasoning.text","text":"Hm.","signature":"s"}]}`, `{"content":"So."}`), done, done)
	c := open(t, provider.Config{Kind: "openai", URL: model.URL, Model: "anthropic/claude-x"})
	c.send("hi")
	c.send("And?")
	equal(t, "signature", sent(model, "messages.1.reasoning_details.0.signature"), "s")
	c.Tools = nil
	c.send("And?")
	equal(t, "reply", sent(model, "messages.1"), `{"content":"So.","role":"assistant"}`)
}
