package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
)

// aiSDKBody is what the SDK's own useChat would post: the whole history as UI messages, with one
// assistant message a turn.
func aiSDKBody(s *live, r prepared) (object, error) {
	type uiMessage struct {
		ID       string          `json:"id"`
		Role     string          `json:"role"`
		Metadata json.RawMessage `json:"metadata,omitempty"`
		Parts    []object        `json:"parts"`
	}
	var messages []*uiMessage
	var reply *uiMessage
	ids := uniqueIDs{}
	for i, m := range r.history {
		switch {
		case m.isEmpty():
		case m.FromUser:
			reply = nil
			messages = append(messages, &uiMessage{ID: ids.take(m.ID), Role: "user", Parts: []object{{"type": "text", "text": m.Text}}})
		default:
			if reply == nil {
				reply = &uiMessage{ID: ids.take(cmp.Or(m.kept.Extra.text("messageId"), m.ID)), Role: "assistant"}
				messages = append(messages, reply)
			}
			if metadata := m.kept.Extra["messageMetadata"]; metadata != nil {
				reply.Metadata = metadata
			}
			reply.Parts = append(reply.Parts, s.aiSDKParts(m, i == len(r.history)-1)...)
		}
	}
	body := object{"id": r.id, "messages": messages, "trigger": "submit-message"}
	if reply != nil {
		body["messageId"] = reply.ID
	}
	if context := pageContext(r.history); context != nil {
		body["context"] = context
	}
	if tools := aiSDKTools(r.tools); len(tools) > 0 {
		body["tools"] = tools
	}
	if s.System != "" {
		// The SDK refuses a system message from a client, so the route has to pass this on.
		body["system"] = s.System
	}
	return body, nil
}

// aiSDKTools gives the page's tools by name, in the shape that assistant-ui sends. The route may pass them
// to its model.
func aiSDKTools(tools []tool) object {
	byName := object{}
	for _, t := range tools {
		if t.inPage {
			byName[t.name] = object{"description": t.description, "parameters": t.schema}
		}
	}
	return byName
}

func (s *live) aiSDKParts(m message, last bool) []object {
	parts := []object{{"type": "step-start"}}
	answered := false
	for _, p := range m.orderedParts() {
		switch p.Kind {
		case prosePart:
			parts = append(parts, p.Extra.with(object{"type": "text", "text": p.Text, "state": "done"}))
		case reasoningPart:
			parts = append(parts, p.Extra.with(object{"type": "reasoning", "text": p.Text, "state": "done"}))
		case callPart:
			part := s.aiSDKCall(p.call, last)
			answered = answered || part["state"] == "approval-responded"
			parts = append(parts, part)
		case otherPart:
			// The SDK looks for answers in the last step only.
			if p.Extra.text("type") != "step-start" || (!answered && len(parts) > 1) {
				parts = append(parts, p.Extra.with(nil))
			}
		}
	}
	return parts
}

// aiSDKCall writes a call with its result. The backend runs whatever a history says is approved,
// however often it is told, so a call that is over carries no approval at all.
func (s *live) aiSDKCall(c *call, last bool) object {
	part := c.backendFields.with(object{"type": "tool-" + c.Name, "toolCallId": c.id, "input": c.input})
	if string(c.backendFields["dynamic"]) == "true" {
		part["type"], part["toolName"] = "dynamic-tool", c.Name
	}
	for _, name := range []string{"dynamic", "output", "errorText"} {
		delete(part, name)
	}
	switch {
	case c.Outcome == source.Approved:
		part["state"], part["approval"] = "approval-responded", aiSDKApproval(c)
	case c.Outcome == source.Denied && s.approvalID(c) != "":
		part["state"], part["approval"] = "output-denied", aiSDKApproval(c)
		if last {
			part["state"] = "approval-responded"
		}
	case !c.succeeded(), c.backendFields["errorText"] != nil:
		part["state"], part["errorText"] = "output-error", c.Result
	case c.backendFields["output"] != nil:
		part["state"], part["output"] = "output-available", c.backendFields["output"]
	case json.Valid([]byte(c.Result)) && strings.ContainsAny(c.Result[:1], "{["):
		part["state"], part["output"] = "output-available", json.RawMessage(c.Result)
	default:
		part["state"], part["output"] = "output-available", c.Result
	}
	return part
}

func aiSDKApproval(c *call) fields {
	var request fields
	_ = json.Unmarshal([]byte(c.Approval), &request)
	answer := fields{"approved": encode(c.Outcome == source.Approved)}
	for to, from := range map[string]string{
		"id": "approvalId", "signature": "signature", "descriptor": "approvalDescriptor",
		"inputSchemaInput": "inputSchemaInput", "requestReason": "reason",
	} {
		answer.keep(to, request[from])
	}
	if c.Reason != "" {
		answer["reason"] = encode(c.Reason)
	}
	return answer
}

func watchAISDK(kept *state, _ prepared) watcher {
	return func(data []byte, _ []*part) {
		var chunk fields
		_ = json.Unmarshal(data, &chunk)
		kind, id := chunk.text("type"), chunk.text("id")
		switch kind {
		case "start", "message-metadata", "finish":
			kept.Extra.keep("messageId", chunk["messageId"])
			kept.Extra.keep("messageMetadata", merged(kept.Extra["messageMetadata"], chunk["messageMetadata"]))
		case "start-step":
			kept.add(&part{Kind: otherPart, Extra: fields{"type": encode("step-start")}})
		case "custom":
			kept.add(&part{Kind: otherPart, Extra: chunk})
		case "text-start":
			kept.add(&part{Kind: prosePart, ID: id}).Extra.keep("providerMetadata", chunk["providerMetadata"])
		case "text-delta", "text-end":
			kept.find(prosePart, id).Extra.keep("providerMetadata", chunk["providerMetadata"])
		case "reasoning-start":
			kept.add(&part{Kind: reasoningPart, ID: id}).Extra.keep("providerMetadata", chunk["providerMetadata"])
		case "reasoning-delta", "reasoning-end":
			thought := kept.find(reasoningPart, id)
			thought.Text = append(thought.Text, chunk.text("delta")...)
			thought.Extra.keep("providerMetadata", chunk["providerMetadata"])
		case "tool-input-start", "tool-input-available", "tool-input-error":
			said := kept.announce(chunk.text("toolCallId"))
			said.keep("callProviderMetadata", chunk["providerMetadata"])
			for _, name := range []string{"dynamic", "providerExecuted", "toolMetadata", "errorText"} {
				said.keep(name, chunk[name])
			}
		case "tool-output-available", "tool-output-error":
			said := kept.about(chunk.text("toolCallId"))
			said.keep("resultProviderMetadata", chunk["providerMetadata"])
			said.keep("output", chunk["output"])
			said.keep("errorText", chunk["errorText"])
		}
	}
}

// merged lays one piece of a message's metadata over another.
func merged(earlier, later json.RawMessage) json.RawMessage {
	var all fields
	if json.Unmarshal(earlier, &all) != nil || json.Unmarshal(later, &all) != nil {
		return later
	}
	return encode(all)
}

// uniqueIDs keeps a backend's message ids, except where it used one twice.
type uniqueIDs map[string]bool

func (taken uniqueIDs) take(id string) string {
	for taken[id] {
		id = digest.Joined(id)[:16]
	}
	taken[id] = true
	return id
}
