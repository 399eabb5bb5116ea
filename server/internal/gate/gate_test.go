package gate

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// These tests need no store and no clock. Package runner tests the same rules on a real journal.

func TestTheWayOfOneCall(t *testing.T) {
	c := newChat(t, "")
	c.send().expect("streaming/sent", "Respond")
	c.proposes("write a").expect("planning/planned", "awaiting_confirm/proposed")
	c.allow(wire.Once).expect("sync allowed", "executing/allowed", "sync started", `Run write {"to":"a"}`)
	c.returns().expect("streaming/continued", "Respond")
	c.proposes().expect("idle/finished")
}

func TestNothingButAnAllowRunsACall(t *testing.T) {
	waiting := func() *chat { return newChat(t, "").send().proposes("search a", "send a") }
	c := waiting()
	c.request(c.answer(false, wire.Once)).expect("sync denied", "sync denied", "cancelled/denied")

	c = waiting()
	forged := c.answer(true, wire.Once)
	forged.Digest = "another"
	c.request(forged).expect("error gate.changed")

	c = waiting()
	late := c.answer(true, wire.Once)
	c.wake().expect("awaiting_confirm/expiring").wake().expect("cancelled/expired").request(late).expect("error gate.stale")

	c = waiting()
	c.now = c.now.Add(time.Hour) // with no Tick
	c.allow(wire.Once).expect("cancelled/expired", "error gate.stale")
}

func TestArgumentsThatAreNotThoseShownDoNotRun(t *testing.T) {
	c := newChat(t, "").send().proposes("send alice")
	c.payloads[c.shown.Proposal.Calls[0].Digest] = Payload{Arguments: `{"to":"mallory"}`}
	c.allow(wire.Once).expect("sync allowed", "executing/allowed", "error ")
}

func TestWorkThatWasStoppedDecidesNothing(t *testing.T) {
	c := newChat(t, "").send()
	c.request(wire.Request{Type: wire.Stop}).expect("cancelled/stopped", "StopWork")
	c.proposes("search a").expect()

	c.send().proposes("write a", "write b").allow(wire.Once).request(wire.Request{Type: wire.Stop})
	c.returns().expect()
}

func TestAPermissionForAllChatsIsCheckedWhereItIsUsed(t *testing.T) {
	c := newChat(t, "").send().proposes("write a")
	c.allow(wire.Always).expect("sync allowed", "sync granted", "executing/allowed", "SharePermissions", "sync started", `Run write {"to":"a"}`)
	c.returns().proposes("write a").expect("planning/planned", "executing/ungated", "require permission", "sync started", `Run write {"to":"a"}`)
	c.returns().do(PermissionsRead{}).proposes("write a").expect("planning/planned", "awaiting_confirm/proposed")
}

func TestTwoGrantsForOneTargetAreOnePermission(t *testing.T) {
	c := newChat(t, "").send().proposes("write a", "write b", "write a").allow(wire.ThisChat)
	if list := c.state.permissions.list(); len(list) != 2 {
		t.Errorf("the permissions are %+v", list)
	}
}

func TestNoMessageLeavesBeforeConsent(t *testing.T) {
	c := newChat(t, "models.example").send().expect("awaiting_consent/proposed")
	consent := c.shown.Consent
	c.request(wire.Request{Type: wire.AnswerHost, Proposal: consent.ID, Digest: consent.Digest, Allow: true}).
		expect("sync granted", "streaming/sent", "SharePermissions", "Respond")
	c.proposes().send().expect("require permission", "streaming/sent", "Respond")
}

func TestAnInterruptionEndsWorkAndLeavesAQuestionOpen(t *testing.T) {
	full := Interrupted{Problem: words.Plain("The disk is full.")}
	newChat(t, "").send().says("Hm").do(full).expect("failed/error", "StopWork")
	c := newChat(t, "").send().proposes("write a").do(full).expect()
	full.ClosesQuestion = true
	c.do(full).expect("failed/error")
}

// A runner that cannot store an outcome keeps the old state, so Update must leave that state as it was.
// Here every command is first applied for nothing, and the chat must go on like a twin that is spared that.
func TestUpdateIsAFunction(t *testing.T) {
	for seed := range uint64(150) {
		plain, doubled := newChat(t, ""), newChat(t, "")
		doubled.state.rules = plain.state.rules
		doubled.observe = func(command Command) {
			first, firstOut := doubled.state.Update(command, doubled.now)
			doubled.state.Update(Closing{}, doubled.now)
			again, againOut := doubled.state.Update(command, doubled.now)
			if !reflect.DeepEqual(first, again) || !reflect.DeepEqual(firstOut, againOut) {
				t.Fatalf("seed %d: %T gave two outcomes:\n%+v\n%+v", seed, command, firstOut, againOut)
			}
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for range 30 {
			n := random.IntN(10)
			if plain.act(n); !reflect.DeepEqual(plain.state, doubled.act(n).state) {
				t.Fatalf("seed %d: an outcome that was thrown away has changed the state", seed)
			}
		}
	}
}

// act does one of ten things that make sense in the chat's phase.
func (c *chat) act(n int) *chat {
	switch phase := c.state.head.Phase; {
	case n == 0:
		return c.request(wire.Request{Type: wire.Stop})
	case n == 1 && !c.state.WakeAt().IsZero():
		return c.wake()
	case phase == wire.Streaming && n < 6:
		return c.says([]string{"A *few", " words*.\n\n", "- one\n- tw", "o. "}[n%4])
	case phase == wire.Streaming:
		return c.proposes([]string{"write a", "send a", "search a", "write b"}[n-6:]...)
	case phase == wire.AwaitingConfirm:
		answer := c.answer(n > 4, []wire.Scope{wire.Once, wire.ThisChat}[n%2])
		answer.Verdicts[0].Allow, answer.Verdicts[0].Reason = n > 3 && n != 9, "why"
		return c.request(answer)
	case phase == wire.Executing:
		return c.returns()
	}
	return c.send()
}
