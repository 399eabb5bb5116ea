package machine

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
)

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func anyEvent(random *rand.Rand, r *rig) Event {
	id, yes := pick(random, "", "a", "b", "k"), random.IntN(2) == 0
	other := describe.Call("a", "run_command", `{"cmd":"rm"}`, "", "")
	asks := proposal(pick(random, []wire.Call{short("a")}, []wire.Call{long("a")}, []wire.Call{other, long("b")},
		[]wire.Call{short("a"), describe.Call("b", "x", "{", "", "")})...)
	asks.State.Proposal.ID, asks.State.Proposal.Complete, asks.Typing = pick(random, "p", "p", "p", "q"), random.IntN(5) > 0, random.IntN(5) == 0
	resumed := asks
	resumed.Type = wire.Snapshot
	mine := pick(random, r.Question.allowID, r.Question.editID, "")
	press := Allowed{Call: id, ByKey: yes || random.IntN(2) == 0, At: r.now}
	timer := pick[Event](random, Spoken{}, refetch{}, settled{r.epoch})
	return pick[Event](random, asks, resumed, press, press, press, timer, timer, consent(), rejected(mine), Denied{Call: id}, Escaped{},
		Read{Call: id, Digest: r.Question.Item(id).Digest, Focused: yes, Heading: random.IntN(3) == 0}, pick[Event](random, Remembered{id, wire.Always}, Typed{r.now}, DraftBegun{}, ProgressRestored{Progress{Question: "p", Allowed: true}}),
		pick[Event](random, EditBegun{id}, Unfolded{id}, EditLeft{}, EditSaved{Arguments: "{}"}), ReviewAsked{},
		pick[Event](random, Submitted{"x"}, Posted{"x"}, Stopped{}, Retried{}, TimeAsked{}, ControlGone{}, lost, Reconnecting{}, Switched{}),
		state(pick(random, wire.Idle, wire.Streaming, wire.Executing, wire.Cancelled, wire.Failed), wire.Denied).by(mine))
}

// The test keeps its own record of which Allows were pressed on which payloads, and holds every
// request against it.
func TestNoSequenceOfEventsAllowsWithoutAnAllow(t *testing.T) {
	allowed := 0
	for seed := range uint64(1500) {
		random, r := rand.New(rand.NewPCG(seed, 0)), newRig(t)
		pressed := map[string]bool{}
		key := func(q Question, call string) string { return q.ID + call + q.Item(call).Digest }
		for range 60 {
			r.now += pick(random, 0, 100*time.Millisecond, time.Second)
			event, before := anyEvent(random, r), r.Machine
			items := slices.Clone(before.Question.Items)
			q := before.Question
			if press, ok := event.(Allowed); ok && before.State.Modal() && q.Complete && press.At-q.shownAt >= settleTime {
				for _, item := range q.Items {
					if item.Problem == nil && (press.Call == item.ID || press.Call == "" && item.Verdict != No) {
						pressed[key(q, item.ID)] = true
					}
				}
			}
			if deny, ok := event.(Denied); ok && q.Complete && before.State.Modal() {
				delete(pressed, key(q, deny.Call))
			}
			r.effects = nil
			r.post(event)
			if !reflect.DeepEqual(items, before.Question.Items) {
				t.Fatalf("seed %d: %T changed the machine that it was given", seed, event)
			}
			for _, request := range r.requests() {
				if request.Allow {
					request.Verdicts = []wire.Verdict{{Call: request.Proposal, Allow: true}}
				}
				for _, verdict := range request.Verdicts {
					if !verdict.Allow {
						continue
					}
					allowed++
					_, byAllow := event.(Allowed)
					_, byDeny := event.(Denied)
					if !pressed[key(q, verdict.Call)] || !byAllow && !byDeny || request.Digest != q.Digest || before.Link != Online {
						t.Fatalf("seed %d: %#v allowed %s", seed, event, verdict.Call)
					}
				}
			}
			if !r.State.Modal() {
				clear(pressed)
			}
		}
	}
	if allowed < 200 {
		t.Errorf("only %d calls were allowed in all, so the test shows little", allowed)
	}
}
