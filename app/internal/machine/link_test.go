package machine

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

var lost = Lost{Why: words.Plain("Offline.")}

func rejected(id string) Received {
	return Received{Event: wire.Event{Type: wire.Rejected, By: id, Problem: &words.Phrase{Text: "Disk full."}}}
}

func TestOfflineDenyIsSentLaterAndAllowIsUnavailable(t *testing.T) {
	r := asked(t, short("a"), short("b"))
	r.post(lost, lost)
	r.allow("a")
	r.post(Denied{})
	r.expect(Cancelled, "say Offline.", "say That is unavailable while offline.", "CloseDialog", "say Tools denied.")
	r.snapshot(*proposal(short("a")).State)
	r.expect(Cancelled, "say Back online.", "send answer deny")
}

func TestALostAllowIsAskedAgainAndNeverResent(t *testing.T) {
	r := asked(t, short("a"))
	r.allow("a")
	r.post(lost)
	r.take()
	r.snapshot(*proposal(short("a")).State)
	r.expect(AwaitingConfirm, "say Back online.", "say Your answer did not reach the server. Deny or allow again.")
}

func TestDenyAfterAllowDoesNotClaimThatNothingRan(t *testing.T) {
	r := asked(t, short("a"))
	r.allow("a")
	id := r.lastID()
	r.post(Escaped{}, state(wire.Executing, wire.Allowed).by(id), state(wire.Cancelled, wire.RunCancelled))
	r.expect(Cancelled, "send answer a=true", "send answer deny", "send stop", "CloseDialog",
		"say Your Allow had already been sent. Stopping what has not run.", "say Tool run cancelled.")
}

func TestADenyThatTheServerRejectsOpensTheDialogAgain(t *testing.T) {
	r := asked(t, short("a"))
	r.post(Denied{})
	id := r.lastID()
	r.take()
	r.post(rejected(id))
	r.expect(AwaitingConfirm, "OpenDialog", "say One tool proposed. Deny or allow.", "say Disk full.")
}

func TestAnotherTabsAnswerIsNamedEvenIfOursCrossedIt(t *testing.T) {
	r := asked(t, short("a"))
	r.post(Denied{})
	id := r.lastID()
	r.take()
	r.post(state(wire.Executing, wire.Allowed).by("other-1"), rejected(id))
	r.expect(Executing, "say Answered in another tab.")
}

func TestAMessageIsNeverLost(t *testing.T) {
	r := newRig(t)
	r.post(Submitted{"one"})
	r.post(rejected(r.lastID()))
	r.expect(Idle, "send send", "ClearDraft", "restore one", "say Disk full.")

	r.post(Submitted{"two"})
	id := r.lastID()
	r.post(lost, Posted{"three"})
	r.expect(Idle, "send send", "ClearDraft", "say Offline.", "say That is unavailable while offline.", "restore three")
	r.snapshot(wire.State{Phase: wire.Idle})
	if r.lastID() != id {
		t.Errorf("sent again as %s, not as %s, so the server cannot tell that it is the same", r.lastID(), id)
	}
	r.post(lost)
	r.take()
	r.snapshot(wire.State{Phase: wire.Idle}, wire.Entry{Kind: wire.UserEntry, Request: id})
	r.expect(Idle, "say Back online.")

	r.post(Submitted{strings.Repeat("x", wire.MaxMessageBytes+1)})
	r.expect(Idle, "say The message is over 1 MB. Shorten it to send it.")
}

func TestAnEarlyMessageWaitsForTheSocketOrComesBack(t *testing.T) {
	for _, opens := range []bool{true, false} {
		r := &rig{Machine: New("w", Options{}), t: t}
		r.post(Submitted{"early"})
		if opens {
			r.snapshot(wire.State{Phase: wire.Idle, Reason: wire.Finished})
			r.expect(Idle, "ClearDraft", "send send")
		} else {
			r.post(lost)
			r.expect(Idle, "ClearDraft", "restore early", "say Offline.")
		}
	}
}
