package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// turnEnded stands between a result and a person's next message, as Mistral demands.
const turnEnded = "(The turn ended here.)"

// unsigned is what Gemini accepts in place of a thought signature, for a call that it did not make.
var unsigned = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}

func openAIBody(s *live, r prepared) (object, error) {
	var messages []object
	if s.System != "" {
		messages = append(messages, object{"role": "system", "content": s.System})
	}
	// Once a provider has shown that it uses these fields, it wants them in every reply.
	reasons, signs := false, strings.HasSuffix(s.host, ".googleapis.com")
	for _, m := range r.history {
		for _, p := range m.kept.Layout {
			reasons = reasons || (p.Kind == reasoningPart && p.ID == "reasoning_content")
			signs = signs || strings.Contains(string(p.Extra["extra_content"]), "thought_signature")
		}
	}
	var tools []object
	for _, t := range r.tools {
		tools = append(tools, object{"type": "function", "function": object{"name": t.name, "description": t.description, "parameters": t.schema}})
	}
	r.sent.add(s.System, tools)
	add := func(message object) {
		if _, has := message["reasoning_content"]; reasons && !has && message["role"] == "assistant" {
			message["reasoning_content"] = ""
		}
		r.sent.add(message)
		// Many chat templates refuse two messages of one role in a row.
		if last := len(messages) - 1; last >= 0 && messages[last]["role"] == message["role"] {
			earlier, _ := messages[last]["content"].(string)
			if later, _ := message["content"].(string); later != "" {
				earlier += "\n\n" + later
			}
			message["content"], messages = earlier, messages[:last]
		}
		messages = append(messages, message)
	}
	for _, m := range r.history {
		switch {
		case m.isEmpty():
		case m.FromUser:
			if len(messages) > 0 && messages[len(messages)-1]["role"] == "tool" {
				add(object{"role": "assistant", "content": turnEnded})
			}
			add(object{"role": "user", "content": m.Text})
		default:
			parts := m.orderedParts()
			if s.bindsThinking() {
				parts = withoutStaleThinking(parts, *r.sent)
			}
			reply, results := openAIReply(m, parts, signs)
			add(reply)
			r.sent.add(results)
			messages = append(messages, results...)
		}
	}

	body := object{"stream": true, "messages": messages}
	if s.Model != "" {
		body["model"] = s.Model
	}
	if s.MaxTokens > 0 {
		body[s.tokenLimitField()] = s.MaxTokens
	}
	if tools != nil {
		body["tools"] = tools
	}
	return body, nil
}

func openAIReply(m message, parts []part, signs bool) (reply object, results []object) {
	reply = m.kept.Extra.with(object{"role": "assistant", "content": nil})
	if m.Text != "" {
		reply["content"] = m.Text
	}
	var calls, details []object
	for _, p := range parts {
		switch p.Kind {
		case reasoningPart:
			reply[p.ID] = p.Text
		case otherPart:
			detail := p.Extra.with(nil)
			if p.ID != "" {
				detail[p.ID] = p.Text
			}
			details = append(details, detail)
		case callPart:
			function := object{"name": p.call.Name, "arguments": string(p.call.input)}
			calls = append(calls, p.Extra.with(object{"id": p.call.id, "type": "function", "function": function}))
			results = append(results, object{"role": "tool", "tool_call_id": p.call.id, "content": p.call.Result})
		}
	}
	if details != nil {
		reply["reasoning_details"] = details
	}
	if calls != nil {
		if signs && calls[0]["extra_content"] == nil {
			calls[0]["extra_content"] = unsigned
		}
		reply["tool_calls"] = calls
	}
	return reply, results
}

func watchOpenAI(kept *state, _ prepared) watcher {
	byIndex := map[string]*part{}
	return func(data []byte, begun []*part) {
		var chunk struct {
			Choices []struct {
				Delta fields
			}
		}
		if _ = json.Unmarshal(data, &chunk); len(chunk.Choices) == 0 {
			return
		}
		delta := chunk.Choices[0].Delta
		kept.Extra.keep("extra_content", delta["extra_content"])
		for _, name := range []string{"reasoning_content", "reasoning"} {
			if more := delta.text(name); more != "" {
				thought := kept.find(reasoningPart, name)
				thought.Text = append(thought.Text, more...)
			}
		}
		var details, calls []fields
		_ = json.Unmarshal(delta["reasoning_details"], &details)
		for _, detail := range details {
			keepDetail(kept, detail)
		}
		_ = json.Unmarshal(delta["tool_calls"], &calls)
		for _, entry := range calls {
			// Gemini gives every call the same index, or none.
			index := string(entry["index"])
			if len(begun) > 0 && (byIndex[index] == nil || entry.text("id") != "" || len(begun) == len(calls)) {
				byIndex[index], begun = begun[0], begun[1:]
			}
			if p := byIndex[index]; p != nil {
				p.Extra.keep("extra_content", entry["extra_content"])
			}
		}
	}
}

// keepDetail joins the fragments of OpenRouter's reasoning_details into the blocks that were
// signed. The part's ID names the field that holds its Text.
func keepDetail(kept *state, fragment fields) {
	field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[fragment.text("type")]
	var block *part
	for _, p := range slices.Backward(kept.Layout) {
		if p.Kind == otherPart {
			closed := p.Extra.text("signature") != "" && fragment.text(field) != ""
			if field != "" && p.ID == field && string(p.Extra["index"]) == string(fragment["index"]) && !closed {
				block = p
			}
			break
		}
	}
	if block == nil {
		block = kept.add(&part{Kind: otherPart, ID: field})
	}
	for name, value := range fragment {
		if name == field {
			block.Text = append(block.Text, fragment.text(name)...)
		} else if string(value) != `""` {
			block.Extra.keep(name, value)
		}
	}
}
