package provider_test

import (
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func TestAChatGoesOnBetweenOpenAIsTwoAPIs(t *testing.T) {
	older, newer := backends.OpenAI(t, thinks("one"), done), backends.Responses(t, thinks("two"), done)
	c := open(t, provider.Config{Kind: "openai", URL: older.URL})
	c.send("hi")
	c.use(provider.Config{Kind: "openai-responses", URL: newer.URL, Model: "gpt-6", System: "Be brief.", MaxTokens: 99})
	c.answer(source.Denied, "No.")
	equal(t, "first event", c.events[0], stream.Event{Kind: stream.Reasoning, Text: "two"})
	c.answer(source.Ran, "ok")
	equal(t, "items", sent(newer, "input.#.type"),
		`["message","message","function_call","function_call_output","reasoning","message","function_call","function_call_output"]`)
	equal(t, "settings", sent(newer, "[instructions,max_output_tokens,tools.0.name]"), `["Be brief.",99,"write_file"]`)
	c.use(provider.Config{Kind: "openai", URL: older.URL})
	c.send("And?")
	equal(t, "roles", sent(older, "messages.#.role"), `["user","assistant","tool","assistant","tool","assistant","user"]`)
}

func TestAModelThatDoesNotReasonIsAskedForNoReasoning(t *testing.T) {
	model := backends.Responses(t, thinks("in the clear"), done)
	c := open(t, provider.Config{Kind: "openai-responses", URL: model.URL, Model: "gpt-4.1"})
	c.send("hi")
	c.answer(source.Ran, "ok")
	equal(t, "items", sent(model, "input.#.type"), `["message","message","function_call","function_call_output"]`)
}

func TestAMessageKeepsItsPhase(t *testing.T) {
	model := backends.Responses(t, backends.Reply{Stream: backends.SSE(
		`{"type":"response.output_item.added","output_index":0,"item":{"type":"message","phase":"commentary"}}`, samples["openai-responses"].prose,
		`{"type":"response.output_item.added","output_index":1,"item":{"type":"message","phase":"final_answer"}}`, samples["openai-responses"].prose,
		samples["openai-responses"].end)}, done)
	c := open(t, provider.Config{Kind: "openai-responses", URL: model.URL})
	c.send("hi")
	c.send("And?")
	equal(t, "phases", sent(model, "input.#.phase"), `["commentary","final_answer"]`)
}
