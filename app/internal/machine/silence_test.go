package machine

import (
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func (r *rig) countdown() (last Countdown) {
	for _, effect := range r.effects {
		if c, ok := effect.(Countdown); ok {
			last = c
		}
	}
	r.effects = nil
	return last
}

func TestEachSilenceOfTheAgentIsSaidOnce(t *testing.T) {
	const still = "say Still waiting."
	r := newRig(t)
	r.post(Configured{Options{Speak: Silent}}, state(wire.Streaming, wire.Sent))
	first := r.countdown()
	r.post(sentences())
	second := r.countdown()
	r.post(first.Event)
	r.expect(Streaming)
	r.post(Received{Event: wire.Event{Type: wire.PermissionsChanged}}, second.Event, second.Event)
	r.expect(Streaming, still)
	r.snapshot(wire.State{Phase: wire.Streaming, Reason: wire.Sent})
	if again := r.countdown(); again.Event != nil || second.Wait != 10*time.Second {
		t.Errorf("the wait is %s, and a new socket started %v", second.Wait, again)
	}

	r.post(state(wire.Planning, wire.Planned))
	third := r.countdown()
	planning := *r
	r.post(third.Event)
	r.expect(Planning, still)
	for _, next := range []Event{proposal(short("a")), lost, Switched{"d"}, state(wire.Executing, wire.Ungated)} {
		r := planning
		r.post(next)
		r.take()
		r.post(third.Event, silenceLasted{r.silence.epoch})
		r.expect(r.State)
	}
}

func TestAWaitingQuestionIsSaidAgainOnReturn(t *testing.T) {
	call := short("a")
	call.Sentence = words.Plain("Read a")
	r := asked(t, call)
	r.post(Returned{})
	r.expect(AwaitingConfirm, "say Read a?", "say One tool proposed. Deny or allow.")
	r.allow("a")
	r.post(Returned{})
	r.expect(AwaitingConfirm, "send answer a=true")

	r = asked(t, short("a"), short("b"))
	r.post(Returned{}, Denied{Call: "a"}, Returned{})
	r.expect(AwaitingConfirm, "say Two tools proposed. Deny or allow.", "focus deny b", "say Denied. 1 more waiting.", "say The question is still open. 1 more waiting.")
}
