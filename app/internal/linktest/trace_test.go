//go:build !js

package linktest

import (
	"fmt"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// requestText and eventText format messages for the trace.
type (
	requestText wire.Request
	eventText   wire.Event
)

func (r requestText) String() string {
	parts := []any{r.ID, r.Type, r.Conversation, r.Text, r.Proposal, r.Permission}
	if r.Turn != "" {
		parts = append(parts, "turn="+r.Turn)
	}
	if r.DenyAll {
		parts = append(parts, "deny all", r.Reason)
	}
	for _, v := range r.Verdicts {
		parts = append(parts, fmt.Sprintf("%s=%t", v.Call, v.Allow), v.Remember)
	}
	return spaced(parts)
}

func (e eventText) String() string {
	parts := []any{e.Type}
	if s := e.State; s != nil {
		parts = append(parts, s.Phase, s.Reason, s.Turn)
		if p := s.Proposal; p != nil {
			parts = append(parts, p.ID, fmt.Sprintf("complete=%t", p.Complete))
			for _, call := range p.Calls {
				parts = append(parts, fmt.Sprintf("[%s %s asks=%t]", call.ID, call.Tool, !call.NoAnswer))
			}
		}
	}
	for _, entry := range e.Entries {
		if step := entry.Step; step != nil && e.Type != wire.Snapshot {
			parts = append(parts, fmt.Sprintf("[%s %s %s]", step.Call.ID, step.Authority, step.Status))
		}
	}
	for _, p := range e.Permissions {
		parts = append(parts, p.ID)
	}
	if e.Problem != nil {
		parts = append(parts, e.Problem.Key)
	}
	if e.By != "" {
		parts = append(parts, "by", e.By)
	}
	return spaced(parts)
}

func spaced(parts []any) string { return strings.Join(strings.Fields(fmt.Sprintln(parts...)), " ") }
