package widget

import (
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
)

// hostEvents fires the yourcall-* events at the host. Those from the machine wait until focus has
// arrived, so that a listener finds it in its place.
type hostEvents struct {
	*env
	blocked func() bool // focus is on a detour
	waiting []func()
}

// fire reports false if a listener has cancelled the event. Only a link's can be cancelled.
func (h *hostEvents) fire(name string, detail map[string]any) bool {
	options := map[string]any{"detail": detail, "bubbles": true, "composed": true, "cancelable": name == "link"}
	return h.host.Call("dispatchEvent", h.window.Get("CustomEvent").New("yourcall-"+name, options)).Bool()
}

func (h *hostEvents) queue(name string, detail map[string]any) {
	if !h.model.DialogOnly {
		h.waiting = append(h.waiting, func() { h.fire(name, detail) })
	}
}

func (h *hostEvents) flush() {
	for !h.blocked() && len(h.waiting) > 0 {
		fire := h.waiting[0]
		h.waiting = h.waiting[1:]
		fire()
	}
}

func (h *hostEvents) transition(e machine.Transition) {
	h.host.Call("setAttribute", "data-state", string(e.To))
	h.queue("transition", map[string]any{"from": string(e.From), "to": string(e.To), "reason": string(e.Reason)})
}

// proposal leaves out the digest, so a listener holds nothing that it could answer with.
func (h *hostEvents) proposal(e machine.Proposed) {
	calls := make([]any, len(e.Items))
	for i, item := range e.Items {
		call := map[string]any{"id": item.ID, "name": item.Tool, "arguments": nil, "asks": !item.NoAnswer,
			"sentence": h.model.Catalogue.Say(item.Sentence)}
		if item.Effect != "" {
			call["effect"] = string(item.Effect)
		}
		if item.Problem != nil {
			call["problem"] = h.model.Catalogue.Say(*item.Problem)
		} else {
			attempt(func() { call["arguments"] = h.window.Get("JSON").Call("parse", view.Arguments(item.Call)) })
		}
		calls[i] = call
	}
	h.queue("proposal", map[string]any{"id": e.Proposal, "calls": calls})
}

func (h *hostEvents) decision(e machine.Decided) {
	verdicts := make([]any, len(e.Verdicts))
	for i, verdict := range e.Verdicts {
		verdicts[i] = verdictDetail(verdict.Call, verdict.Allow, verdict.Reason)
	}
	h.queue("decision", map[string]any{"id": e.Proposal, "verdicts": verdicts})
}

func verdictDetail(id string, allowed bool, reason string) map[string]any {
	verdict := map[string]any{"id": id, "allowed": allowed}
	if reason != "" {
		verdict["reason"] = reason
	}
	return verdict
}
