package machine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
)

// rig runs a machine as the widget does, and keeps its effects until a test takes them.
type rig struct {
	Machine
	t       testing.TB
	effects []Effect
	timers  []After
	slow    []Event // what comes if the server is slow to answer
	now     time.Duration
}

func newRig(t testing.TB) *rig {
	r := &rig{Machine: New("w", Options{}), t: t}
	r.snapshot(wire.State{Phase: wire.Idle})
	r.effects = nil
	return r
}

func (r *rig) post(events ...Event) {
	for _, event := range events {
		var effects []Effect
		r.Machine, effects = r.Update(event)
		r.effects = append(r.effects, effects...)
		for _, effect := range effects {
			switch e := effect.(type) {
			case AwaitFrame:
				r.post(Shown{Epoch: e.Epoch, At: r.now})
			case After:
				if _, slow := e.Event.(slowAnswer); slow {
					r.slow = append(r.slow, e.Event)
				} else {
					r.timers = append(r.timers, e)
				}
			}
		}
	}
}

// wait lets a second pass, and fires the timers that were set.
func (r *rig) wait() {
	r.now += time.Second
	timers := r.timers
	r.timers = nil
	for _, timer := range timers {
		r.post(timer.Event)
	}
}

func state(phase wire.Phase, reason wire.Reason) Received {
	return Received{Event: wire.Event{Type: wire.StateChanged, State: &wire.State{Phase: phase, Reason: reason}}}
}

func (e Received) by(id string) Received { e.By = id; return e }

func (r *rig) snapshot(s wire.State, entries ...wire.Entry) {
	r.post(Received{Event: wire.Event{Type: wire.Snapshot, State: &s, Entries: entries}})
}

func short(id string) wire.Call {
	return describe.Call(id, "read_file", `{"path":"`+id+`"}`, wire.Reads, "")
}

func long(id string) wire.Call {
	return describe.Call(id, "publish_post", `{"text":"`+strings.Repeat(id, 300)+`"}`, wire.Sends, "")
}

func proposal(calls ...wire.Call) Received {
	e := state(wire.AwaitingConfirm, wire.Proposed)
	e.State.Proposal = &wire.Proposal{ID: "p", Complete: true, Calls: calls}
	for _, call := range calls {
		e.State.Proposal.Digest += call.Digest
	}
	return e
}

func consent() Received {
	e := state(wire.AwaitingConsent, wire.Proposed)
	e.State.Consent = &wire.Consent{ID: "k", Digest: "kd", Host: "models.example", Text: "hello", Request: "w-1"}
	return e
}

// asked returns a machine whose dialog has been open for a second.
func asked(t testing.TB, calls ...wire.Call) *rig {
	r := newRig(t)
	r.post(state(wire.Planning, wire.Planned), proposal(calls...))
	r.wait()
	r.effects = nil
	return r
}

func (r *rig) allow(call string) { r.post(Allowed{Call: call, ByKey: true, At: r.now}) }

func (r *rig) read(call string) {
	r.post(Read{Call: call, Digest: r.Question.Item(call).Digest, Focused: true})
}

func (r *rig) requests() (requests []wire.Request) {
	for _, effect := range r.effects {
		if e, ok := effect.(Request); ok {
			requests = append(requests, e.Request)
		}
	}
	return requests
}

func (r *rig) lastID() string { return r.requests()[len(r.requests())-1].ID }

// take returns, in words, the effects that a person or the server would notice.
func (r *rig) take() []string {
	lines := []string{}
	for _, effect := range r.effects {
		switch e := effect.(type) {
		case Request:
			line := "send " + string(e.Type)
			for _, v := range e.Verdicts {
				line += fmt.Sprintf(" %s=%t", v.Call, v.Allow) + strings.TrimRight(" "+v.Reason+string(v.Remember), " ")
			}
			if e.DenyAll {
				line += strings.TrimRight(" deny "+e.Reason, " ")
			}
			if e.Allow {
				line += " allow"
			}
			lines = append(lines, line)
		case Say:
			if e.Phrase.Text != "" {
				lines = append(lines, "say "+e.Phrase.Text)
			}
		case Focus:
			lines = append(lines, strings.TrimSpace("focus "+string(e.Control)+" "+e.Call))
		case Speak:
			lines = append(lines, "speak "+e.Text)
		case RestoreDraft:
			lines = append(lines, "restore "+e.Text)
		case OpenDialog, CloseDialog, ClearDraft:
			lines = append(lines, reflect.TypeOf(e).Name())
		}
	}
	r.effects = nil
	return lines
}

func (r *rig) expect(state State, effects ...string) {
	r.t.Helper()
	if got := r.take(); r.State != state || !slices.Equal(got, effects) {
		r.t.Fatalf("got %s with %q\nwant %s with %q", r.State, got, state, effects)
	}
}
