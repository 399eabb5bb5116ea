package provider

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// interrupt is an AG-UI backend's question, with which it ends a run.
type interrupt struct {
	ID, Reason, Message, ToolCallID, ExpiresAt string
	ResponseSchema                             struct {
		Type                 any
		Properties           fields
		Required             []string
		AdditionalProperties any
	}
	Metadata fields
	Binding  stream.Binding `json:"yourcall"`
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
	return i.isBoolean() ||
		(schema.Properties["approved"] != nil && !slices.ContainsFunc(schema.Required, func(name string) bool { return name != "approved" }))
}

// isBoolean is true by default for AG-UI's own confirmation.
func (i interrupt) isBoolean() bool {
	return i.ResponseSchema.Type == "boolean" || i.Binding.Question && !i.hasSchema() && i.Reason == "confirmation"
}

func (i interrupt) hasSchema() bool {
	return i.ResponseSchema.Type != nil || i.ResponseSchema.Properties != nil
}

func (i interrupt) takesReason() bool {
	schema := i.ResponseSchema
	return !i.isBoolean() && (schema.AdditionalProperties != false || schema.Properties["reason"] != nil)
}

// fromLangGraph reports whether one of LangGraph's adapters raised the interrupt. They resume a
// graph with one value and nothing else: the run's messages are ignored, and several answers are
// wrapped in one object, which is true whatever it holds.
func (i interrupt) fromLangGraph() bool { return i.Metadata["langgraph"] != nil }

// fromMastra reports whether Mastra raised the interrupt. It too ignores the messages of a run that
// resumes, and it drops the reason for a no.
func (i interrupt) fromMastra() bool { return i.Metadata["mastra"] != nil }

func isRefused(c *call) bool { return c.Outcome != source.Approved }

// payload answers the interrupt that is about these calls. It is a yes only for those that are approved.
func payload(calls []*call) any {
	c := calls[max(0, slices.IndexFunc(calls, isRefused))]
	asked, approved := interruptOf(c), !isRefused(c)
	switch {
	case asked.Binding.Actions > 0:
		return decisions(calls, asked.Binding.Actions)
	case asked.isBoolean():
		return approved
	}
	answer, reason := object{"approved": approved}, c.Reason
	if c.Outcome == source.Dropped {
		reason = c.Result // or the model would take a Stop or an expiry for a denial
	}
	if reason != "" && asked.takesReason() {
		answer["reason"] = reason
	}
	return answer
}

// decisions is the answer that LangChain's HumanInTheLoopMiddleware takes, in the order of its actions.
func decisions(calls []*call, actions int) object {
	var list []object
	for action := range min(actions, wire.MaxCalls) {
		decision := object{"type": "reject"}
		if i := slices.IndexFunc(calls, func(c *call) bool { return interruptOf(c).Binding.Action == action+1 }); i >= 0 {
			if decision["message"] = calls[i].Result; !isRefused(calls[i]) {
				decision = object{"type": "approve"}
			}
		}
		list = append(list, decision)
	}
	return object{"decisions": list}
}
