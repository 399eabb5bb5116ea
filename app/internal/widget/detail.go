package widget

import (
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
)

// proposalDetail is the detail of yourcall-proposal. It leaves out the digest, so a listener holds
// nothing that it could answer with.
func (w *Widget) proposalDetail(e machine.Proposed) map[string]any {
	calls := make([]any, len(e.Items))
	for i, item := range e.Items {
		call := map[string]any{"id": item.ID, "name": item.Tool, "arguments": nil, "asks": !item.NoAnswer,
			"sentence": w.Model.Catalogue.Say(item.Sentence)}
		if item.Effect != "" {
			call["effect"] = string(item.Effect)
		}
		if item.Problem != nil {
			call["problem"] = w.Model.Catalogue.Say(*item.Problem)
		} else {
			attempt(func() { call["arguments"] = w.window.Get("JSON").Call("parse", view.Arguments(item.Call)) })
		}
		calls[i] = call
	}
	return map[string]any{"id": e.Proposal, "calls": calls}
}

// decisionDetail is the detail of yourcall-decision.
func decisionDetail(e machine.Decided) map[string]any {
	verdicts := make([]any, len(e.Verdicts))
	for i, verdict := range e.Verdicts {
		verdicts[i] = verdictDetail(verdict.Call, verdict.Allow, verdict.Reason)
	}
	return map[string]any{"id": e.Proposal, "verdicts": verdicts}
}

func verdictDetail(id string, allowed bool, reason string) map[string]any {
	verdict := map[string]any{"id": id, "allowed": allowed}
	if reason != "" {
		verdict["reason"] = reason
	}
	return verdict
}
