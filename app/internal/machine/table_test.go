package machine

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

var states = []State{Idle, AwaitingConsent, Streaming, Planning, AwaitingReview, AwaitingConfirm, Executing, Cancelled, Failed}

func in(t *testing.T, s State) *rig {
	r := newRig(t)
	switch s {
	case AwaitingConsent:
		r.post(consent())
	case AwaitingConfirm, AwaitingReview:
		e := proposal(short("a"))
		e.Typing = s == AwaitingReview
		r.post(e)
	default:
		r.post(state(wire.Phase(s), ""))
	}
	r.wait()
	r.effects = nil
	if r.State != s {
		t.Fatalf("could not reach %s", s)
	}
	return r
}

// Each row gives what an event from the page does in the states that it names, as "next state:
// effects". In every other state it must do nothing.
func TestEveryStateAgainstEveryEvent(t *testing.T) {
	const (
		resting = "idle cancelled failed"
		modal   = "awaiting_consent awaiting_confirm"
		others  = resting + " streaming planning executing awaiting_review"
		all     = others + " " + modal
		review  = "awaiting_confirm: OpenDialog; say One tool proposed. Deny or allow."
		late    = 1 << 40
	)
	denied := map[string]string{
		"awaiting_confirm": "cancelled: send answer deny; CloseDialog; say Tools denied.",
		"awaiting_consent": "cancelled: send consent; restore hello; CloseDialog; say Message not sent.",
	}
	rows := []struct {
		event Event
		does  map[string]string
	}{
		{Submitted{"hi"}, map[string]string{resting: ": send send; ClearDraft", "awaiting_review": review}},
		{Submitted{" \n"}, map[string]string{"awaiting_review": review}},
		{Posted{"hi"}, map[string]string{all: ": send send"}},
		{Stopped{}, map[string]string{
			"streaming planning executing": ": send stop",
			"awaiting_review":              "cancelled: send stop; say Tool run cancelled.",
			"awaiting_confirm":             "cancelled: send stop; CloseDialog; say Tool run cancelled.",
			"awaiting_consent":             "cancelled: send stop; restore hello; CloseDialog; say Tool run cancelled.",
		}},
		{Retried{}, map[string]string{"failed": ": send retry"}},
		{ReviewAsked{}, map[string]string{"awaiting_review": review}},
		{SideRequest{Request: wire.Request{Type: wire.Revoke}}, map[string]string{all: ": send revoke"}},
		{SideRequest{Request: wire.Request{Type: wire.Answer}}, nil},
		{ControlGone{}, map[string]string{others: ": focus composer", modal: ": focus deny"}},
		{Configured{Options{TypeAhead: true}}, nil},
		{Denied{}, denied},
		{Escaped{}, denied},
		{Allowed{Call: "a", ByKey: true, At: late}, map[string]string{"awaiting_confirm": ": send answer a=true"}},
		{Allowed{Call: "k", ByKey: true, At: late}, map[string]string{"awaiting_consent": ": send consent allow"}},
		{Allowed{Call: "a"}, nil},
		{Allowed{Call: "a", At: late}, map[string]string{"awaiting_confirm": ": focus payload a; " + unread}},
		{Read{Call: "a"}, nil},
		{Unfolded{"a"}, nil},
		{DraftBegun{}, nil},
		{ProgressRestored{}, nil},
		{Typed{At: late}, map[string]string{"awaiting_confirm": ": send extend"}},
		{Remembered{Call: "a", Scope: wire.Always}, nil},
		{EditBegun{"a"}, map[string]string{"awaiting_confirm": ": focus field a"}},
		{EditSaved{Arguments: "{}"}, nil},
		{EditLeft{}, nil},
		{TimeAsked{}, nil},
		{Shown{}, nil},
		{settled{}, nil},
		{Spoken{}, nil},
		{refetch{}, nil},
		{Lost{Why: words.Plain("Gone.")}, map[string]string{all: ": say Gone."}},
		{Reconnecting{}, nil},
		{Switched{}, map[string]string{others: "idle: ", modal: "idle: CloseDialog"}},
	}
	for _, row := range rows {
		for _, from := range states {
			want := ": "
			for names, does := range row.does {
				if slices.Contains(strings.Fields(names), string(from)) {
					want = does
				}
			}
			if want[0] == ':' {
				want = string(from) + want
			}
			r := in(t, from)
			r.post(row.event)
			if got := string(r.State) + ": " + strings.Join(r.take(), "; "); got != want {
				t.Errorf("%s with %#v\n got %s\nwant %s", from, row.event, got, want)
			}
		}
	}
}

func reported(phase wire.Phase, reason wire.Reason, typing bool) Received {
	e := state(phase, reason)
	switch phase {
	case wire.AwaitingConfirm:
		e = proposal(short("a"))
	case wire.AwaitingConsent:
		e = consent()
	}
	e.Typing = typing
	return e
}

func TestASnapshotTakesEveryStateToEveryPhase(t *testing.T) {
	for _, from := range states {
		for _, to := range states {
			if to == AwaitingReview {
				continue
			}
			r := in(t, from)
			r.snapshot(*reported(wire.Phase(to), "", false).State)
			effects := r.take()
			if from == AwaitingReview && to == AwaitingConfirm {
				to = from
			}
			opens, closes := slices.Contains(effects, "OpenDialog"), slices.Contains(effects, "CloseDialog")
			if r.State != to || opens != (to.Modal() && to != from) || closes != (from.Modal() && to != from) {
				t.Errorf("%s, with a snapshot in %s: got %s with %q", from, to, r.State, effects)
			}
		}
	}
}

// serverMoves is what the gate can report next, by phase.
var serverMoves = map[string]string{
	"idle":             "streaming/sent awaiting_consent/proposed",
	"cancelled":        "streaming/sent streaming/continued awaiting_consent/proposed",
	"failed":           "streaming/sent awaiting_consent/proposed",
	"awaiting_consent": "streaming/sent cancelled/consent_denied cancelled/retired cancelled/run_cancelled",
	"streaming":        "planning/planned idle/replied idle/finished cancelled/stopped failed/error",
	"planning":         "awaiting_confirm/proposed executing/ungated streaming/continued cancelled/run_cancelled cancelled/repeated failed/error",
	"awaiting_confirm": "executing/allowed streaming/continued failed/error " +
		"cancelled/denied cancelled/retired cancelled/expired cancelled/run_cancelled cancelled/repeated",
	"executing": "streaming/continued idle/finished cancelled/run_cancelled failed/error",
}

// The browser tests read transitions.txt, and fail if one of its lines has no test.
func TestTheListOfTransitionsIsTheMachines(t *testing.T) {
	found := map[string]bool{}
	for _, from := range states {
		events := []Event{Submitted{"hi"}, Stopped{}, Retried{}, ReviewAsked{}, Denied{}, Escaped{}, Allowed{Call: "a", At: 1 << 40}, Lost{}}
		for move := range strings.FieldsSeq(serverMoves[strings.Replace(string(from), "review", "confirm", 1)]) {
			phase, reason, _ := strings.Cut(move, "/")
			events = append(events, reported(wire.Phase(phase), wire.Reason(reason), false), reported(wire.Phase(phase), wire.Reason(reason), true))
		}
		for _, event := range events {
			r := in(t, from)
			r.post(event)
			for _, effect := range r.effects {
				if e, ok := effect.(Transition); ok {
					found[string(e.From)+" > "+string(e.To)+": "+string(e.Reason)] = true
				}
			}
		}
	}
	want := strings.Join(slices.Sorted(maps.Keys(found)), "\n") + "\n"
	if listed, _ := os.ReadFile("transitions.txt"); strings.ReplaceAll(string(listed), "\r\n", "\n") != want {
		t.Errorf("transitions.txt should read:\n%s", want)
	}
}
