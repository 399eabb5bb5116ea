package machine

import (
	"slices"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const again = "say What you allowed has not gone through. Deny or allow it again."

func TestAReloadKeepsDeniesAndTheEditButNoAllow(t *testing.T) {
	before := asked(t, short("a"), short("b"), short("c"))
	if _, some := before.Question.Progress("", nil); some {
		t.Error("an untouched question has something to keep")
	}
	before.allow("a")
	before.post(Denied{Call: "b"}, EditBegun{"c"})
	progress, _ := before.Question.Progress("why", []string{"typed"})

	r := asked(t, short("a"), short("b"), short("c"))
	r.post(ProgressRestored{progress})
	r.expect(AwaitingConfirm, "say Your edit is kept. Save or cancel it.", again)
	if q := r.Question; q.Item("a").Verdict != Unanswered || q.Item("b").Verdict != No || q.Editing != "c" || !slices.Equal(q.Values, []string{"typed"}) {
		t.Errorf("the question came back as %+v", q)
	}

	r = asked(t, short("a"), long("b"), long("c"))
	r.post(ProgressRestored{progress})
	r.expect(AwaitingConfirm, "say The call has changed since you began to edit it, so your edit is gone.", again)
	if q := r.Question; q.Item("b").Verdict != Unanswered || q.Editing != "" {
		t.Errorf("calls that have changed came back as %+v", q)
	}
}

func TestAllowsThatAreTakenBackAreSaidAndUnfolded(t *testing.T) {
	r := asked(t, short("a"), short("b"))
	r.allow("a")
	r.post(lost)
	r.take()
	r.post(Denied{Call: "b"})
	r.expect(AwaitingConfirm, "say That is unavailable while offline.", again)
	if a := r.Question.Item("a"); a.Folded || a.Verdict != Unanswered {
		t.Errorf("the first call is %+v", a)
	}
}

func TestTypingAsksForMoreTimeNowAndThen(t *testing.T) {
	r := asked(t, short("a"))
	r.post(Typed{time.Second}, Typed{3 * time.Second})
	r.expect(AwaitingConfirm, "send extend")
	warned := proposal(short("a"))
	warned.State.Proposal.Warning = &words.Phrase{Text: "Hurry."}
	r.post(warned, Typed{4 * time.Second}, Typed{4*time.Second + ms})
	r.expect(AwaitingConfirm, "say Hurry.", "send extend")
	r.post(lost, Typed{time.Minute})
	r.expect(AwaitingConfirm, "say "+lost.Why.Text)
}

func TestADraftMakesTheComposerEditableForOneTurn(t *testing.T) {
	r := newRig(t)
	readOnly := func(want bool, events ...Event) {
		t.Helper()
		if r.post(events...); r.ReadOnly() != want {
			t.Fatalf("in %s the composer is read-only: %t", r.State, !want)
		}
	}
	readOnly(true, DraftBegun{}, state(wire.Streaming, wire.Sent))
	readOnly(false, DraftBegun{}, state(wire.Planning, wire.Planned))
	readOnly(true, state(wire.Idle, wire.Replied), state(wire.Streaming, wire.Sent))
	readOnly(false, state(wire.Idle, wire.Replied), Submitted{"hi"}, DraftBegun{}, state(wire.Streaming, wire.Sent))
}
