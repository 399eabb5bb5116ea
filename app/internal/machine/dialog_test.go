package machine

import (
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const unread = "say Read this first, then allow."

func TestTheDialogOpensOnceAndCountsOnlyWhenComplete(t *testing.T) {
	r := newRig(t)
	early := proposal(wire.Call{ID: "a", Arriving: true})
	early.State.Proposal.Complete = false
	r.post(state(wire.Streaming, wire.Sent), state(wire.Planning, wire.Planned), early)
	r.expect(AwaitingConfirm, "say Responding.", "say Planning tools.", "OpenDialog")
	r.wait()
	r.allow("a")
	r.allow("")
	r.post(early)
	r.expect(AwaitingConfirm)
	r.post(proposal(short("a"), short("b")), proposal(short("a"), short("b")))
	r.expect(AwaitingConfirm, "say Two tools proposed. Deny or allow.")
}

func TestAllowIgnoresAPressWithinHalfASecondOfAChange(t *testing.T) {
	r := asked(t, short("a"))
	changed := describe.Call("a", "read_file", `{"path":"secret"}`, wire.Reads, "")
	r.post(proposal(changed))
	r.expect(AwaitingConfirm, "say The proposal has changed. Read it again.")
	shown := r.now
	r.wait() // the page was busy, and only now gets to the key
	r.post(Allowed{Call: "a", ByKey: true, At: shown + 499*time.Millisecond})
	r.expect(AwaitingConfirm)
	r.post(Allowed{Call: "a", ByKey: true, At: shown + 500*time.Millisecond})
	r.expect(AwaitingConfirm, "send answer a=true")
	r.allow("a")
	r.expect(AwaitingConfirm)
}

func TestAllowNeedsALongPayloadRead(t *testing.T) {
	r := asked(t, long("a"))
	r.allow("a")
	r.expect(AwaitingConfirm, "focus payload a", unread)
	r.post(Read{Call: "a", Digest: "of another payload", Focused: true}, Read{Call: "a", Digest: long("a").Digest})
	r.allow("a")
	r.expect(AwaitingConfirm, "focus payload a", unread)
	r.post(Allowed{Call: "a", At: r.now})
	r.expect(AwaitingConfirm, "send answer a=true")
}

func TestSeveralCallsAreAnsweredInTurn(t *testing.T) {
	r := asked(t, short("a"), short("b"), short("c"))
	r.allow("b")
	r.expect(AwaitingConfirm, "focus deny c", "say Allowed. 2 more waiting.")
	r.post(Denied{Call: "c"})
	r.expect(AwaitingConfirm, "focus deny a", "say Denied. 1 more waiting.")
	r.post(Allowed{Call: "a", ByKey: true, At: r.now, Reason: " no "})
	r.expect(AwaitingConfirm, "send answer a=true b=true c=false no")
}

func TestAllowListedNeverOverridesADenyOrAProblem(t *testing.T) {
	ungated := short("u")
	ungated.NoAnswer = true
	r := asked(t, short("a"), short("b"), describe.Call("c", "x", "{", "", ""), ungated)
	r.post(Denied{Call: "a"})
	r.take()
	r.allow("c")
	r.allow("")
	r.expect(AwaitingConfirm, "focus payload b", unread)
	r.read("b")
	r.allow("")
	r.expect(AwaitingConfirm, "send answer a=false b=true c=false")
}

func TestEscapeSkipsEvenWhatWasAllowed(t *testing.T) {
	r := asked(t, short("a"), short("b"))
	r.allow("a")
	r.take()
	r.post(Escaped{Reason: "wrong file"})
	id := r.lastID()
	r.expect(Cancelled, "send answer deny wrong file", "CloseDialog", "say Tools denied.")
	r.post(proposal(short("a"), short("b")), state(wire.Cancelled, wire.Denied).by(id))
	r.expect(Cancelled)
}

func TestAnEditIsShownAgainAsUnread(t *testing.T) {
	call := long("a")
	call.Covers = &words.Phrase{Text: "it"}
	r := asked(t, call)
	r.read("a")
	r.post(Remembered{"a", wire.ThisChat}, EditBegun{"a"})
	r.allow("a")
	r.post(Escaped{})
	r.expect(AwaitingConfirm, "focus field a", "focus field a", "say Save or cancel your edit first.", "focus deny a")

	r.post(EditBegun{"a"}, EditSaved{Arguments: "{}"})
	edited := long("b")
	edited.ID = "a"
	r.post(proposal(edited).by(r.lastID()))
	r.expect(AwaitingConfirm, "focus field a", "send edit", "focus deny a", "say Changes saved. Read them, then deny or allow.")
	r.wait()
	r.allow("a")
	r.expect(AwaitingConfirm, "focus payload a", unread)
	r.read("a")
	r.allow("a")
	r.expect(AwaitingConfirm, "send answer a=true")
}

func TestOnlyAnOfferedScopeIsRemembered(t *testing.T) {
	call := short("a")
	call.Covers = &words.Phrase{Text: "it"}
	r := asked(t, call)
	r.post(Remembered{"a", wire.ThisChat}, Remembered{"a", wire.Always})
	r.allow("a")
	r.expect(AwaitingConfirm, "send answer a=true chat")
}

func TestAllowWaitsForTheWholePayload(t *testing.T) {
	whole, first := short("a"), short("a")
	first.Payload = first.Payload[:1]
	r := newRig(t)
	r.post(proposal(first))
	id := r.lastID()
	r.expect(AwaitingConfirm, "OpenDialog", "say One tool proposed. Deny or allow.", "send payload")
	r.post(Received{Event: wire.Event{Type: wire.Rejected, By: id, Problem: &words.Phrase{Text: "Too fast."}}})
	r.wait()
	r.read("a")
	r.allow("a")
	r.expect(AwaitingConfirm, "send payload", "say The payload is still arriving.")
	r.post(Received{Event: wire.Event{Type: wire.Payload, Part: &wire.Part{Call: "a", Digest: whole.Digest, From: 1, Pieces: whole.Payload[1:]}}})
	r.allow("a")
	r.expect(AwaitingConfirm)
	r.wait()
	r.allow("a")
	r.expect(AwaitingConfirm, "send answer a=true")
}

func TestASnapshotWithAnotherProposalStartsAfresh(t *testing.T) {
	r := asked(t, long("a"))
	r.read("a")
	next := proposal(long("a"))
	next.State.Proposal.ID = "q"
	r.snapshot(*next.State)
	r.expect(AwaitingConfirm, "CloseDialog", "OpenDialog", "say One tool proposed. Deny or allow.")
	r.wait()
	r.allow("a")
	r.expect(AwaitingConfirm, "focus payload a", unread)
}

func TestAPointerNeedsTheHeadingAndThePayloadOnScreen(t *testing.T) {
	for _, call := range []string{"b", ""} {
		for _, heading := range []bool{false, true} {
			r := asked(t, short("a"), short("b"))
			r.post(Denied{Call: "a"}, Read{Call: "b", Digest: short("b").Digest, Heading: heading})
			r.take()
			r.post(Allowed{Call: call, At: r.now})
			r.expect(AwaitingConfirm, "focus payload b", unread)
			r.post(Read{Call: "b", Digest: short("b").Digest, Heading: !heading}, Allowed{Call: call, At: r.now})
			r.expect(AwaitingConfirm, "send answer a=false b=true")
		}
	}
}

func TestChangeTakesBackAnAllowButNotADeny(t *testing.T) {
	r := asked(t, short("a"), short("b"), short("c"))
	r.allow("a")
	r.post(Denied{Call: "b"})
	r.take()
	r.post(Unfolded{"a"}, Unfolded{"b"}, Unfolded{"c"})
	r.expect(AwaitingConfirm, "focus deny a", "say Allow taken back. 2 more waiting.", "focus deny b", "say Still denied. 2 more waiting.")
	if a, b := r.Question.Item("a"), r.Question.Item("b"); a.Verdict != Unanswered || b.Verdict != No || a.Folded || b.Folded {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestTheLastDenyPressedAgainStopsNothing(t *testing.T) {
	r := asked(t, short("a"), short("b"))
	r.allow("a")
	r.take()
	r.post(Denied{Call: "b"}, Denied{Call: "b"})
	r.expect(AwaitingConfirm, "send answer a=true b=false")
}
