package provider

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// agUIBody is a RunAgentInput. Messages keep the ids that the backend gave them, by which one
// that stores the thread tells old from new.
func agUIBody(s *live, r prepared) (object, error) {
	var messages []object
	ids := uniqueIDs{}
	if s.System != "" {
		messages = append(messages, object{"id": ids.take("system"), "role": "system", "content": s.System})
	}
	for i, m := range r.history {
		switch {
		case m.isEmpty():
		case m.FromUser:
			messages = append(messages, object{"id": ids.take(m.ID), "role": "user", "content": m.Text})
		default:
			// The backend gives the result of a call that this run answers. Once the chat has
			// moved on, the call needs one here: no model accepts a history with a gap.
			last := !slices.ContainsFunc(r.history[i+1:], func(m message) bool { return !m.isEmpty() })
			messages = append(messages, agUIReply(m, ids, func(c *call) bool { return last && r.run.answered[c] })...)
		}
	}
	tools := []object{}
	for _, t := range r.tools {
		tools = append(tools, object{"name": t.name, "description": t.description, "parameters": t.schema})
	}
	body := object{
		"protocolVersion": "1.0", "threadId": cmp.Or(r.run.thread.ID, r.id), "runId": rand.Text(), "messages": messages,
		"tools": tools, "context": agUIContext(pageContext(r.history)), "state": sharedState(r.history), "forwardedProps": object{},
	}
	if r.run.resume != nil {
		body["resume"] = r.run.resume
	}
	return body, nil
}

func agUIReply(m message, ids uniqueIDs, resultToCome func(*call) bool) []object {
	var messages, calls, results, refusals []object
	var reply object
	replyID := ""
	end := func() {
		if calls != nil {
			reply["toolCalls"] = calls
		}
		messages = append(messages, results...)
		reply, calls, results = nil, nil, nil
	}
	begin := func(id string) {
		end()
		replyID, reply = id, object{"id": ids.take(cmp.Or(id, m.ID)), "role": "assistant"}
		messages = append(messages, reply)
	}
	for _, p := range m.orderedParts() {
		switch p.Kind {
		case reasoningPart:
			end()
			messages = append(messages, p.Extra.with(object{"id": ids.take(cmp.Or(p.ID, m.ID)), "role": "reasoning", "content": p.Text}))
		case prosePart:
			if reply == nil || (p.ID != replyID && p.ID != "") || (calls != nil && p.ID == "") {
				begin(p.ID)
			}
			earlier, _ := reply["content"].(string)
			reply["content"] = earlier + string(p.Text)
			maps.Copy(reply, p.Extra.with(nil))
		case callPart:
			c := p.call
			if interruptOf(c).Binding.Question {
				if text := refusalOf(c); text != "" {
					refusals = append(refusals, object{"id": ids.take(c.ID + "-result"), "role": "user", "content": text})
				}
				continue
			}
			if parent := c.backendFields.text("parentMessageId"); reply == nil || (parent != "" && parent != replyID) {
				begin(parent)
			}
			entry := object{"id": c.id, "type": "function", "function": object{"name": c.Name, "arguments": string(c.input)}}
			if value := c.backendFields["encryptedValue"]; value != nil {
				entry["encryptedValue"] = value
			}
			calls = append(calls, entry)
			if !resultToCome(c) {
				id := ids.take(cmp.Or(c.backendFields.text("messageId"), c.ID+"-result"))
				result := object{"id": id, "role": "tool", "toolCallId": c.id, "content": c.Result}
				if c.Outcome == source.Failed {
					result["error"] = c.Result
				}
				results = append(results, result)
			}
		}
	}
	end()
	return append(messages, refusals...)
}

// refusalOf is the message that tells of a no to a confirmation. The agent made no such call, so the
// history holds none, and a yes needs no message.
func refusalOf(c *call) string {
	if !interruptOf(c).Binding.Question || c.Outcome == source.Approved || c.succeeded() {
		return ""
	}
	return "You asked for confirmation of " + string(c.input) + ". " + c.Result
}

// sentTo is what an AG-UI decoder needs to know of the request.
func sentTo(r prepared) (sent stream.Sent) {
	sent.Known = true
	for _, m := range r.history {
		if m.FromUser {
			sent.Messages = append(sent.Messages, stream.Message{ID: m.ID, Text: m.Text, FromUser: true})
			continue
		}
		for _, p := range m.orderedParts() {
			switch c := p.call; {
			case p.Kind == prosePart:
				sent.Messages = append(sent.Messages, stream.Message{ID: cmp.Or(p.ID, m.ID), Text: string(p.Text)})
			case c == nil:
			case refusalOf(c) != "":
				sent.Messages = append(sent.Messages, stream.Message{Text: refusalOf(c), FromUser: true})
			case isRefused(c):
			case interruptOf(c).Binding.Question:
				sent.Confirmed = append(sent.Confirmed, c.id)
			default:
				sent.Approved = append(sent.Approved, c.id)
			}
		}
	}
	return sent
}

// sharedState is the state that the last run left behind.
func sharedState(history []message) json.RawMessage {
	for _, m := range slices.Backward(history) {
		if shared := m.kept.Extra["state"]; shared != nil {
			return shared
		}
	}
	return json.RawMessage("{}")
}

func watchAGUI(kept *state, r prepared) watcher {
	shared := sharedState(r.history)
	before := r.run.thread
	worked := false
	var custom []interrupt
	var snapshot json.RawMessage
	return func(data []byte, begun []*part) {
		var event fields
		_ = json.Unmarshal(data, &event)
		kind, id := event.text("type"), event.text("messageId")
		if kind == "" {
			return
		}
		if kept.Thread == nil {
			kept.Thread = &thread{ID: before.ID}
		}
		switch kind {
		case "RUN_ERROR":
			if kept.Thread.Ended = true; !worked {
				kept.Thread = before.refused()
			}
		case "RUN_FINISHED":
			for _, p := range begun {
				kept.announce(p.ID)
			}
			kept.takeIDs(snapshot, r.run.answered)
			kept.interrupted(event["outcome"], custom)
		case "CUSTOM":
			if raw := stream.LangGraphInterrupt(data); raw != nil {
				var asked interrupt
				_ = json.Unmarshal(raw, &asked) // a field of another type is left empty
				custom = append(custom, asked)
			}
		case "MESSAGES_SNAPSHOT":
			snapshot = event["messages"]
		case "STATE_SNAPSHOT":
			kept.Extra.keep("state", event["snapshot"])
		case "STATE_DELTA":
			if now := kept.Extra["state"]; now != nil {
				shared = now
			}
			// The reference client also goes on without a patch that does not apply.
			if patch, err := jsonpatch.DecodePatch(event["delta"]); err == nil {
				patched, _ := patch.ApplyWithOptions(shared, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: maxReplyBytes})
				kept.Extra.keep("state", patched)
			}
		case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
			if n := len(kept.Layout); id != "" && (n == 0 || kept.Layout[n-1].Kind != prosePart || kept.Layout[n-1].ID != id) {
				kept.add(&part{Kind: prosePart, ID: id})
			}
		case "REASONING_MESSAGE_START", "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK":
			if n := len(kept.Layout); id == "" && n > 0 {
				id = kept.Layout[n-1].ID
			}
			thought := kept.find(reasoningPart, id)
			thought.Text = append(thought.Text, event.text("delta")...)
		case "REASONING_ENCRYPTED_VALUE":
			kept.encrypted(event)
		case "TOOL_CALL_START", "TOOL_CALL_CHUNK":
			kept.announce(event.text("toolCallId")).keep("parentMessageId", event["parentMessageId"])
		case "TOOL_CALL_RESULT":
			kept.about(event.text("toolCallId")).keep("messageId", event["messageId"])
		}
		worked = worked || kind != "RUN_STARTED"
	}
}

// takeIDs prefers the ids in a snapshot to those of the events, for this run's calls and those that it
// answered. LangGraph stores a result under another id than it streams, and would add ours as a second.
func (s *state) takeIDs(snapshot json.RawMessage, answered map[*call]bool) {
	keep := func(call, name string, id json.RawMessage) {
		if s.Calls[call] != nil {
			s.Calls[call][name] = id
		}
		for c := range answered {
			if c.id == call {
				if s.Earlier[call] == nil {
					s.Earlier[call] = fields{}
				}
				s.Earlier[call][name] = id
			}
		}
	}
	var messages []struct {
		ID, ToolCallID string
		ToolCalls      []struct{ ID string }
	}
	_ = json.Unmarshal(snapshot, &messages)
	for _, m := range messages {
		keep(m.ToolCallID, "messageId", encode(m.ID))
		for _, c := range m.ToolCalls {
			keep(c.ID, "parentMessageId", encode(m.ID))
		}
	}
}

func (s *state) encrypted(event fields) {
	id, value := event.text("entityId"), event["encryptedValue"]
	if event.text("subtype") == "tool-call" {
		s.about(id).keep("encryptedValue", value)
	} else if i := slices.IndexFunc(s.Layout, func(p *part) bool { return p.ID == id && p.Kind != callPart }); i >= 0 {
		s.Layout[i].Extra.keep("encryptedValue", value)
	} else {
		s.find(reasoningPart, id).Extra.keep("encryptedValue", value)
	}
}
