package provider

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
)

// interrupt is an AG-UI backend's question, with which it ends a run.
type interrupt struct {
	ID, Message, ToolCallID, ExpiresAt string
	ResponseSchema                     struct {
		Type                 any
		Properties           fields
		Required             []string
		AdditionalProperties any
	}
	Metadata fields
}

func interruptOf(c *call) (asked interrupt) {
	_ = json.Unmarshal([]byte(c.Approval), &asked) // most calls have none
	return asked
}

func (i interrupt) expired() bool {
	at, err := time.Parse(time.RFC3339, i.ExpiresAt)
	return err == nil && !time.Now().Before(at)
}

// declaresNo reports whether the interrupt's schema says how to refuse. Without that, a backend
// may only test the answer for truth, as LangGraph's guide does, and {"approved": false} is true.
func (i interrupt) declaresNo() bool {
	schema := i.ResponseSchema
	return schema.Type == "boolean" ||
		(schema.Properties["approved"] != nil && !slices.ContainsFunc(schema.Required, func(name string) bool { return name != "approved" }))
}

func (i interrupt) hasSchema() bool {
	return i.ResponseSchema.Type != nil || i.ResponseSchema.Properties != nil
}

func (i interrupt) takesReason() bool {
	schema := i.ResponseSchema
	return schema.Type != "boolean" && (schema.AdditionalProperties != false || schema.Properties["reason"] != nil)
}

// fromLangGraph reports whether one of LangGraph's adapters raised the interrupt. They resume a
// graph with one value and nothing else: the run's messages are ignored, and several answers are
// wrapped in one object, which is true whatever it holds.
func (i interrupt) fromLangGraph() bool { return i.Metadata["langgraph"] != nil }

// payload is a yes if the call is approved, and otherwise a no.
func (i interrupt) payload(c *call) any {
	approved := c.Outcome == source.Approved
	if i.ResponseSchema.Type == "boolean" {
		return approved
	}
	payload, reason := object{"approved": approved}, c.Reason
	if c.Outcome == source.Dropped {
		reason = c.Result // or the model would take a Stop or an expiry for a denial
	}
	if reason != "" && i.takesReason() {
		payload["reason"] = reason
	}
	return payload
}
