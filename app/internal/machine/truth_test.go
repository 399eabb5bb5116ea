package machine

import (
	"slices"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const reasonBack = "say Your reason was not sent. It is in the message field."

func TestTheCountFollowsEachChangeOfAVerdict(t *testing.T) {
	r := asked(t, short("a"), short("b"), short("c"), short("d"))
	r.post(Denied{Call: "a"})
	r.allow("b")
	r.take()
	r.post(Unfolded{"b"})
	r.expect(AwaitingConfirm, "focus deny b", "say Allow taken back. 3 more waiting.")
	r.post(Unfolded{"a"}, EditBegun{"a"})
	r.expect(AwaitingConfirm, "focus deny a", "say Still denied. 3 more waiting.", "focus field a", "say Deny taken back. 4 more waiting.")
}

func TestAReasonThatWasNotSentComesBack(t *testing.T) {
	for name, closing := range map[string]Event{
		"expired": state(wire.Cancelled, wire.Expired), "retired": state(wire.Cancelled, wire.Retired),
		"elsewhere": state(wire.Executing, wire.Allowed).by("other-1"), "stop": Stopped{}, "another chat": Switched{"d"}, "close()": Denied{},
	} {
		r := asked(t, short("a"))
		r.post(ReasonTyped{"wrong file"}, closing)
		if got := r.take(); got[0] != "restore wrong file" || got[len(got)-1] != reasonBack {
			t.Errorf("%s: %q", name, got)
		}
	}

	r := newRig(t)
	r.post(ProgressRestored{Progress{Question: "closed", Reason: "before the reload"}})
	r.expect(Idle, "restore before the reload", reasonBack)

	r = asked(t, short("a"))
	r.post(ReasonTyped{"late"}, Denied{Reason: "late"})
	deny := r.lastID()
	r.expect(Cancelled, "send answer deny late", "CloseDialog", "say Tools denied.")
	r.post(Received{Event: wire.Event{Type: wire.Rejected, By: deny, Problem: &words.Phrase{Key: "gate.stale"}}})
	r.expect(Cancelled, "restore late", reasonBack)

	r = asked(t, short("a"), short("b"))
	r.post(ReasonTyped{"sent"}, Denied{Call: "a"}, Allowed{Call: "b", Reason: "sent", ByKey: true, At: r.now})
	answer := r.lastID()
	r.take()
	r.post(state(wire.Executing, wire.Allowed).by(answer))
	r.expect(Executing, "CloseDialog")
}

func TestAStopThatCameTooLateIsSaidAfterAReload(t *testing.T) {
	for _, c := range []struct {
		found wire.State
		said  []string
	}{
		{wire.State{Phase: wire.Idle, Reason: wire.Finished, Turn: "t"}, []string{"say Your Stop came too late: the turn had already ended. The transcript shows what ran."}},
		{wire.State{Phase: wire.Idle, Reason: wire.Replied, Turn: "later"}, []string{"say The turn that you stopped has ended. Tools may have run before your Stop arrived."}},
		{wire.State{Phase: wire.Cancelled, Reason: wire.RunCancelled, Turn: "t"}, nil},
	} {
		r := working(t)
		r.post(Stopped{})
		r = r.reloaded()
		r.snapshot(c.found)
		stop := r.lastID()
		r.take()
		r.post(Received{Event: wire.Event{Type: wire.Acknowledged, By: stop}})
		r.expect(State(c.found.Phase), c.said...)
	}
}

func TestAPressThatTheServerDoesNotAnswerIsSaid(t *testing.T) {
	for want, c := range map[string]struct {
		from   State
		press  Event
		answer func(id string) Received
	}{
		"say The server has not confirmed your message yet.": {Idle, Submitted{"hi"}, Received{Event: wire.Event{Type: wire.Acknowledged}}.by},
		"say The server has not confirmed your Allow yet.":   {AwaitingConfirm, Allowed{Call: "a", ByKey: true, At: 1 << 40}, state(wire.Executing, wire.Allowed).by},
		"say The server has not answered yet.":               {Failed, Retried{}, state(wire.Streaming, wire.Sent).by},
		notStopped:                                           {Executing, Stopped{}, state(wire.Cancelled, wire.RunCancelled).by},
	} {
		r := in(t, c.from)
		r.post(c.press)
		r.take()
		r.post(r.slow...)
		r.expect(c.from, want)

		r = in(t, c.from)
		r.post(c.press)
		r.post(c.answer(r.lastID()))
		r.take()
		r.post(r.slow...)
		r.expect(r.State)
	}
}

func TestAMessageOrAllowThatStaysUnansweredGetsOneNewSocket(t *testing.T) {
	for from, press := range map[State]Event{Idle: Submitted{"hi"}, AwaitingConfirm: Allowed{Call: "a", ByKey: true, At: 1 << 40}} {
		for _, answered := range []bool{false, true} {
			r := in(t, from)
			r.post(press)
			if r.post(r.slow...); answered {
				r.post(Received{Event: wire.Event{Type: wire.Rejected, Problem: &words.Phrase{Text: "No."}}}.by(r.lastID()))
			}
			r.wait()
			if redialled := slices.Contains(r.effects, Effect(Redial{})); redialled == answered {
				t.Errorf("from %s, answered is %v, but redialled is %v", from, answered, redialled)
			}
		}
	}
}

func TestAFailureThatRejectsANoIsSaidOnce(t *testing.T) {
	r, problem := in(t, Executing), &words.Phrase{Key: "gate.journal", Text: "Disk full."}
	r.post(Stopped{})
	stop := r.lastID()
	r.take()
	r.post(Received{Event: wire.Event{Type: wire.StateChanged, State: &wire.State{Phase: wire.Failed, Detail: problem}}},
		Received{Event: wire.Event{Type: wire.Rejected, By: stop, Problem: problem}})
	r.expect(Failed, "say Disk full.")
}
