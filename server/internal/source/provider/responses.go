package provider

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// doesNotReason matches OpenAI's models that refuse a request for encrypted reasoning.
var doesNotReason = regexp.MustCompile(`(?i)^(ft:)?(gpt-[34]|chatgpt|gpt-5-chat)`)

// responsesBody makes a request of the Responses API that stores nothing at the provider. It holds
// the whole history, so the model's reasoning has to travel with it, encrypted.
func responsesBody(s *live, r prepared) (object, error) {
	input := []object{}
	for _, m := range r.history {
		switch {
		case m.isEmpty():
		case m.FromUser:
			input = append(input, object{"type": "message", "role": "user", "content": m.Text})
		default:
			input = append(input, responsesReply(m)...)
		}
	}

	body := object{"stream": true, "store": false, "input": input}
	if !doesNotReason.MatchString(s.Model) {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if s.Model != "" {
		body["model"] = s.Model
	}
	if s.System != "" {
		body["instructions"] = s.System
	}
	if s.MaxTokens > 0 {
		body["max_output_tokens"] = s.MaxTokens
	}
	var tools []object
	for _, t := range r.tools {
		// Strict is this API's default, and would make every argument a required one.
		tools = append(tools, object{"type": "function", "name": t.name, "description": t.description, "parameters": t.schema, "strict": false})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return body, nil
}

// responsesReply returns a reply's items, and then the results of its calls.
func responsesReply(m message) []object {
	var items, results []object
	said := 0 // the API refuses reasoning that nothing follows
	for _, p := range m.orderedParts() {
		switch p.Kind {
		case otherPart:
			items = append(items, p.Extra.with(nil))
		case prosePart:
			if strings.TrimSpace(string(p.Text)) != "" {
				items = append(items, p.Extra.with(object{"type": "message", "role": "assistant", "content": p.Text}))
				said = len(items)
			}
		case callPart:
			items = append(items, object{"type": "function_call", "call_id": p.call.id, "name": p.call.Name, "arguments": string(p.call.input)})
			said = len(items)
			results = append(results, object{"type": "function_call_output", "call_id": p.call.id, "output": p.call.Result})
		}
	}
	return append(items[:said], results...)
}

func watchResponses(kept *state, _ prepared) watcher {
	items := map[string]*part{} // by their place in the output
	return func(data []byte, _ []*part) {
		event := gjson.ParseBytes(data)
		var item fields
		_ = json.Unmarshal([]byte(event.Get("item").Raw), &item)
		index := event.Get("output_index").Raw
		switch item.text("type") {
		case "message":
			if event.Get("type").Str == "response.output_item.added" {
				items[index] = kept.add(&part{Kind: prosePart})
			}
			// The phase tells a remark before a call from the final answer.
			if p := items[index]; p != nil && p.Kind == prosePart {
				p.Extra.keep("phase", item["phase"])
			}
		case "reasoning":
			// Only a finished item's content is whole, and without any the item names nothing that was stored.
			if event.Get("type").Str == "response.output_item.done" && item.text("encrypted_content") != "" {
				p := kept.add(&part{Kind: otherPart, Extra: fields{"summary": encode([]any{})}})
				for _, name := range []string{"type", "id", "summary", "encrypted_content"} {
					p.Extra.keep(name, item[name])
				}
			}
		}
	}
}
