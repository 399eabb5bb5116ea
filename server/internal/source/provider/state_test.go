package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

// deltas is a Chat Completions stream that ends in calls.
func deltas(each ...string) backends.Reply {
	var events []string
	for _, delta := range each {
		events = append(events, `{"choices":[{"index":0,"delta":`+delta+`}]}`)
	}
	return backends.Reply{Stream: backends.SSE(append(events, `{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`, "[DONE]")...)}
}

// blocks is a Messages stream of blocks that come whole.
func blocks(each ...string) backends.Reply {
	var events []string
	for i, block := range each {
		events = append(events, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, block),
			fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, i))
	}
	return backends.Reply{Stream: backends.SSE(append(events, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`)...)}
}

func TestThinkingGoesBackInOrderAndOnlyToItsOwnProvider(t *testing.T) {
	content := []string{
		`{"signature":"s1","thinking":"first","type":"thinking"}`,
		`{"text":"Óne.","type":"text"}`,
		`{"data":"opaque","type":"redacted_thinking"}`,
		`{"id":"t1","input":{},"name":"f","type":"tool_use"}`,
		`{"signature":"s2","thinking":"","type":"thinking"}`,
		`{"text":"Two.","type":"text"}`,
		`{"id":"t2","input":{},"name":"f","type":"tool_use"}`,
	}
	model := backends.Anthropic(t, blocks(content...), done)
	c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
	c.send("hi")
	c.answer(source.Ran, "ok")
	equal(t, "blocks", sent(model, "messages.1.content"), "["+strings.Join(content, ",")+"]")

	other := backends.Anthropic(t, done)
	c.use(provider.Config{Kind: "anthropic", URL: other.URL})
	c.send("hi")
	equal(t, "blocks for another host", sent(other, "messages.1.content.#.type"), `["text","tool_use","tool_use"]`)
}

func TestUnsignedThinkingStaysBehind(t *testing.T) {
	model := backends.Anthropic(t, blocks(`{"type":"thinking","thinking":"cut off"}`, `{"type":"text","text":"So."}`, `{"type":"redacted_thinking","data":"x"}`), done)
	c := open(t, provider.Config{Kind: "anthropic", URL: model.URL})
	c.send("hi")
	c.send("And?")
	equal(t, "blocks", sent(model, "messages.1.content.#.type"), `["text"]`)
}

func TestReasoningDetailsGoBackAsWholeBlocks(t *testing.T) {
	model := backends.OpenAI(t, deltas(
		`{"reasoning":"Let ","reasoning_details":[{"type":"reasoning.text","text":"Let ","index":0,"format":"f","signature":""}]}`,
		`{"reasoning":"me.","reasoning_details":[{"type":"reasoning.text","text":"me.","index":0,"format":null}]}`,
		`{"reasoning":null,"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"s1"}]}`,
		`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Next.","signature":"s2"}]}`,
		`{"reasoning_details":[{"type":"reasoning.encrypted","data":"a","id":"c1"},{"type":"reasoning.encrypted","data":"b"}]}`,
		`{"tool_calls":[{"index":0,"id":"c1","function":{"name":"f","arguments":"{}"}}]}`), done)
	c := open(t, provider.Config{Kind: "openai", URL: model.URL})
	c.send("hi")
	c.answer(source.Ran, "ok")
	equal(t, "reasoning", sent(model, "messages.1.reasoning"), "Let me.")
	equal(t, "reasoning_content", sent(model, "messages.1.reasoning_content"), "")
	equal(t, "details", sent(model, "messages.1.reasoning_details"),
		`[{"format":"f","index":0,"signature":"s1","text":"Let me.","type":"reasoning.text"},{"index":0,"signature":"s2","text":"Next.","type":"reasoning.text"},`+
			`{"data":"a","id":"c1","type":"reasoning.encrypted"},{"data":"b","type":"reasoning.encrypted"}]`)
}

func TestThoughtSignaturesStayWithTheirCalls(t *testing.T) {
	signed := func(name, signature string) string {
		return `{"tool_calls":[{"id":"","function":{"name":"` + name + `","arguments":"{}"},"extra_content":{"google":{"thought_signature":"` + signature + `"}}}]}`
	}
	model := backends.OpenAI(t, deltas(signed("f", "one"), signed("g", "two")), deltas(signed("h", "lost")), done)
	c := open(t, provider.Config{Kind: "openai", URL: model.URL})
	c.send("hi")
	c.answer(source.Ran, "ok").State = nil
	c.answer(source.Dropped, "The server stopped.")
	const signatures = ".tool_calls.#.extra_content.google.thought_signature"
	equal(t, "signatures", sent(model, "messages.1"+signatures), `["one","two"]`)
	equal(t, "after a crash", sent(model, "messages.4"+signatures), `["skip_thought_signature_validator"]`)
}

func TestIDsAreKeptWhereTheProviderAcceptsThem(t *testing.T) {
	for name, kept := range map[string]bool{"kimi": true, "mistral-small": false} {
		model := backends.OpenAI(t, backends.Reply{Calls: []backends.Call{{ID: "functions.f:0", Name: "f"}}}, done)
		c := open(t, provider.Config{Kind: "openai", URL: model.URL, Model: name, MaxTokens: 7})
		c.send("hi")
		c.answer(source.Ran, "ok")
		equal(t, name+" gets its id back", sent(model, "messages.2.tool_call_id") == "functions.f:0", kept)
		equal(t, "max_tokens", sent(model, "max_tokens"), "7")
	}
}
