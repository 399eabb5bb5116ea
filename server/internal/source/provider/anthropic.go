package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

const anthropicMaxTokens = 8192

func anthropicBody(s *live, r prepared) (object, error) {
	type turn struct {
		Role    string   `json:"role"`
		Content []object `json:"content"`
	}
	var tools []object
	for _, t := range r.tools {
		tools = append(tools, object{"name": t.name, "description": t.description, "input_schema": t.schema})
	}
	r.sent.add(s.System, tools)
	var turns []turn
	add := func(role string, blocks ...object) {
		for _, block := range blocks {
			r.sent.add(role, block)
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == role {
			turns[last].Content = append(turns[last].Content, blocks...)
		} else if len(blocks) > 0 {
			turns = append(turns, turn{role, blocks})
		}
	}
	for _, m := range r.history {
		switch {
		case m.isEmpty():
		case m.FromUser:
			add("user", object{"type": "text", "text": m.Text})
		default:
			blocks, results := anthropicReply(m, *r.sent)
			add("assistant", blocks...)
			add("user", results...)
		}
	}

	body := object{"model": s.Model, "stream": true, "max_tokens": cmp.Or(s.MaxTokens, anthropicMaxTokens), "messages": turns}
	if s.System != "" {
		body["system"] = s.System
	}
	if tools != nil {
		body["tools"] = tools
	}
	return body, nil
}

func anthropicReply(m message, before prefix) (blocks, results []object) {
	said := 0 // the API refuses a message that ends in thinking
	parts := slices.DeleteFunc(m.orderedParts(), func(p part) bool {
		return p.Kind == reasoningPart && p.Extra.text("signature") == "" || p.Kind == prosePart && len(bytes.TrimSpace(p.Text)) == 0
	})
	for _, p := range withoutStaleThinking(parts, before) {
		switch p.Kind {
		case reasoningPart:
			blocks = append(blocks, p.Extra.with(object{"type": "thinking", "thinking": p.Text}))
		case otherPart:
			blocks = append(blocks, p.Extra.with(nil))
		case prosePart:
			blocks = append(blocks, object{"type": "text", "text": p.Text})
			said = len(blocks)
		case callPart:
			blocks = append(blocks, object{"type": "tool_use", "id": p.call.id, "name": p.call.Name, "input": p.call.input})
			said = len(blocks)
			result := object{"type": "tool_result", "tool_use_id": p.call.id, "content": p.call.Result}
			if !p.call.succeeded() {
				result["is_error"] = true
			}
			results = append(results, result)
		}
	}
	return blocks[:said], results
}

func watchAnthropic(kept *state, _ prepared) watcher {
	thoughts := map[int]*part{}
	return func(data []byte, _ []*part) {
		var event struct {
			Index int
			Block fields `json:"content_block"`
			Delta struct {
				Thinking, Signature string
			}
		}
		_ = json.Unmarshal(data, &event)
		switch event.Block.text("type") {
		case "redacted_thinking":
			kept.add(&part{Kind: otherPart, Extra: event.Block})
		case "thinking":
			thoughts[event.Index] = kept.add(&part{Kind: reasoningPart})
			event.Delta.Thinking, event.Delta.Signature = event.Block.text("thinking"), event.Block.text("signature")
		}
		if thought := thoughts[event.Index]; thought != nil {
			thought.Text = append(thought.Text, event.Delta.Thinking...)
			if event.Delta.Signature != "" {
				thought.Extra.keep("signature", encode(thought.Extra.text("signature")+event.Delta.Signature))
			}
		}
	}
}
