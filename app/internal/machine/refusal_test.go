package machine

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const notStopped = "say Not stopped yet: the server has not answered. Your Stop is sent as soon as it can be reached."

func inTurn(turn string, e Received) Received { e.State.Turn = turn; return e }

// working returns a machine in the conversation "c", whose turn "t" is running a tool.
func working(t *testing.T) *rig {
	r := newRig(t)
	r.post(Switched{"c"})
	r.snapshot(wire.State{Phase: wire.Executing, Turn: "t"})
	r.effects = nil
	return r
}

// reloaded returns a new machine with what this one last stored.
func (r *rig) reloaded() *rig {
	var stored []byte
	for _, effect := range r.effects {
		if keep, ok := effect.(StoreRefusals); ok {
			stored, _ = json.Marshal(keep)
		}
	}
	var kept RefusalsRestored
	if err := json.Unmarshal(stored, &kept); err != nil {
		r.t.Fatalf("nothing was stored: %v", err)
	}
	next := &rig{Machine: New("x", Options{}), t: r.t}
	next.post(kept, Switched{r.conversation})
	return next
}

func (r *rig) resumeAfter(question, by string, state wire.State) {
	r.post(Received{Event: wire.Event{Type: wire.Snapshot, State: &state, Answered: []wire.Answered{{Question: question, By: by}}}})
}

func TestEveryNoOutlastsALostSocketAndAReload(t *testing.T) {
	for name, c := range map[string]struct {
		state Received
		no    Event
	}{
		"stop":    {state(wire.Executing, wire.Allowed), Stopped{}},
		"revoke":  {state(wire.Idle, wire.Finished), SideRequest{Request: wire.Request{Type: wire.Revoke, Permission: "x"}}},
		"deny":    {proposal(short("a")), Denied{Reason: "wrong"}},
		"consent": {consent(), Escaped{}},
		"dismiss": {proposal(short("a")), Stopped{}},
	} {
		t.Run(name, func(t *testing.T) {
			r := working(t)
			r.post(inTurn("t", c.state), c.no)
			given := r.requests()
			r = r.reloaded()
			r.post(Posted{"next"})
			r.snapshot(*c.state.State)
			if sent := r.requests(); len(given) != 1 || len(sent) != 2 || !reflect.DeepEqual(sent[0], given[0]) || r.State.Modal() {
				t.Fatalf("gave %+v; after a reload it sent %+v and is %s", given, sent, r.State)
			}
			r.post(Received{Event: wire.Event{Type: wire.Acknowledged, By: given[0].ID}})
			r = r.reloaded()
			if r.snapshot(wire.State{Phase: wire.Idle}); len(r.requests()) > 0 {
				t.Errorf("an acknowledged no was sent again: %+v", r.requests())
			}
		})
	}
}

func TestAStopIsKeptOfflineAndNamesItsTurn(t *testing.T) {
	r := working(t)
	r.post(lost, Stopped{}, Stopped{})
	r.expect(Executing, "say Offline.", notStopped)
	r.snapshot(*inTurn("later", proposal(short("a"))).State)
	if sent := r.requests(); len(sent) != 1 || sent[0].Turn != "t" || r.State != AwaitingConfirm {
		t.Errorf("sent %+v, and is %s", sent, r.State)
	}
}

func TestANoWithNoAnswerGetsANewSocket(t *testing.T) {
	r := working(t)
	r.post(Stopped{})
	r.wait()
	if !slices.Contains(r.effects, Effect(Redial{})) || r.Link != Connecting || r.timers[0].Wait != 2*ackTime {
		t.Errorf("link %d, timers %v", r.Link, r.timers)
	}
	r.expect(Executing, "send stop", notStopped)
	r.snapshot(wire.State{Phase: wire.Executing, Turn: "t"})
	r.post(state(wire.Cancelled, wire.RunCancelled).by(r.lastID()))
	r.expect(Cancelled, "send stop", "say Tool run cancelled.")
	if r.wait(); len(r.effects) > 0 {
		t.Errorf("after the acknowledgement: %v", r.effects)
	}
}

func TestNewChatStopsTheOldOneOverTheNewSocket(t *testing.T) {
	r := working(t)
	r.post(Posted{"in doubt"})
	message := r.lastID()
	r.post(lost, ChatLeft{}, Switched{"d"})
	r.take()
	r.snapshot(wire.State{Phase: wire.Idle})
	var stops []string
	for _, request := range r.requests() {
		stops = append(stops, string(request.Type)+" "+request.Conversation+" "+request.Turn)
	}
	if want := []string{"stop c t", "stop c " + message}; !slices.Equal(stops, want) {
		t.Errorf("sent %q, want %q", stops, want)
	}
}

func TestAStopBeforeTheFirstSnapshotNamesOnlyATurnFromBeforeTheReload(t *testing.T) {
	r := &rig{Machine: New("w", Options{}), t: t}
	r.post(Switched{"c"}, Stopped{})
	r.snapshot(wire.State{Phase: wire.Executing, Turn: "t"})
	if sent := r.requests(); len(sent) != 0 {
		t.Errorf("a page that knew of no turn sent %+v", sent)
	}
	r = r.reloaded()
	r.post(Stopped{})
	r.snapshot(wire.State{Phase: wire.Executing, Turn: "later"})
	if sent := r.requests(); len(sent) != 1 || sent[0].Turn != "t" {
		t.Errorf("after a reload it sent %+v", sent)
	}
}

func TestADenyThatComesTooLateForAChatThatWasLeftIsSaid(t *testing.T) {
	r := asked(t, short("a"))
	r.post(Denied{})
	deny := r.lastID()
	r.post(lost, Switched{"another"})
	r.snapshot(wire.State{Phase: wire.Idle})
	r.take()
	r.post(Received{Event: wire.Event{Type: wire.Rejected, By: deny, Problem: &words.Phrase{Key: "gate.stale"}}})
	r.expect(Idle, "say The question in the chat that you left had already closed, so its tools may have run.")
}

func TestANoThatCouldNotBeStoredIsSentAgain(t *testing.T) {
	r := asked(t, short("a"))
	r.post(Denied{})
	r.post(Received{Event: wire.Event{Type: wire.Rejected, By: r.lastID(), Problem: &words.Phrase{Key: "gate.journal", Text: "Disk full."}}}, lost)
	r.take()
	r.snapshot(*proposal(short("a")).State)
	r.expect(Cancelled, "say Back online.", "send answer deny")
}

func TestStorageCannotSupplyAYes(t *testing.T) {
	r := &rig{Machine: New("w", Options{}), t: t}
	yes := wire.Request{Type: wire.Answer, Proposal: "p", Verdicts: []wire.Verdict{{Call: "a", Allow: true}}}
	r.post(RefusalsRestored{Refusals: []Refusal{{Request: yes}, {Request: wire.Request{Type: wire.Send, Text: "hi"}}}})
	r.snapshot(wire.State{Phase: wire.Idle})
	r.expect(Idle)
}

func TestThePersonIsToldWhoseAnswerCounted(t *testing.T) {
	finished := wire.State{Phase: wire.Idle, Reason: wire.Finished}
	t.Run("another tab's, while this one's Deny was lost", func(t *testing.T) {
		r := asked(t, short("a"))
		r.post(Denied{}, lost)
		r.take()
		r.resumeAfter("p", "other-1", finished)
		r.expect(Idle, "say Back online.", "send answer deny", "say Answered in another tab.", "say Tools finished.")
	})
	t.Run("this tab's, whose acknowledgement was lost", func(t *testing.T) {
		r := asked(t, short("a"))
		r.post(Denied{}, lost)
		id := r.lastID()
		r.take()
		r.resumeAfter("p", id, wire.State{Phase: wire.Cancelled, Reason: wire.Denied})
		r.expect(Cancelled, "say Back online.", "send answer deny")
	})
	t.Run("nobody's", func(t *testing.T) {
		r := asked(t, short("a"))
		r.post(Denied{})
		r.take()
		r.post(state(wire.Streaming, wire.Continued))
		r.expect(Streaming, "say Responding.")
	})
	t.Run("this tab's Allow, which seemed lost", func(t *testing.T) {
		r := asked(t, short("a"))
		r.allow("a")
		id := r.lastID()
		r = r.reloaded()
		r.snapshot(*proposal(short("a")).State)
		r.post(Denied{})
		r.take()
		r.post(state(wire.Executing, wire.Allowed).by(id))
		r.expect(Executing, "send stop", "say Your Allow had already been sent. Stopping what has not run.")
	})
}

func TestARequestOnItsWayIsNotSentTwice(t *testing.T) {
	r := newRig(t)
	undo := SideRequest{Request: wire.Request{Type: wire.Undo, Call: "a"}, Done: "status.undone"}
	r.post(undo, undo)
	r.post(Received{Event: wire.Event{Type: wire.EntriesChanged, By: r.lastID()}})
	r.expect(Idle, "send undo", "say Change undone.")
	r.post(state(wire.Failed, wire.Error), Retried{}, Retried{})
	r.expect(Failed, "send retry")
}

func TestAnAcknowledgedMessageLeavesTheOutbox(t *testing.T) {
	r := newRig(t)
	r.post(Posted{"hi"})
	if r.post(Received{Event: wire.Event{Type: wire.Acknowledged, By: r.lastID()}}); len(r.Unsent()) > 0 {
		t.Errorf("unsent: %q", r.Unsent())
	}
}

func TestAReasonOverTheLimitDoesNotHoldADenyUp(t *testing.T) {
	r := asked(t, short("a"))
	if r.post(Denied{Reason: strings.Repeat("é", wire.MaxMessageBytes)}); len(r.requests()[0].Reason) != wire.MaxMessageBytes {
		t.Errorf("the reason has %d bytes", len(r.requests()[0].Reason))
	}
}

func TestAnOutcomeThatTheTurnWouldHideIsSaid(t *testing.T) {
	r := working(t)
	cause := words.Plain("there is no shell")
	step := &wire.Step{Call: wire.Call{Sentence: words.Plain("Run ls")}, Status: wire.NotRun, Cause: &cause}
	r.post(Received{Event: wire.Event{Type: wire.EntriesChanged, Entries: []wire.Entry{{Step: step}}}})
	r.expect(Executing, "say Run ls: not run (there is no shell).")
}
