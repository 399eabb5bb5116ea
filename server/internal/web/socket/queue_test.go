package socket

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// slowEdit returns a client whose Edit of a waiting call is stuck until finish is called.
func slowEdit(t *testing.T) (c *wiretest.Client, finish func()) {
	stuck, free := make(chan struct{}), make(chan struct{})
	c = newSite(t, Config{}, &tool.Tool{
		Name: "tool", Run: func(context.Context, tool.Invocation) (string, error) { return "", nil },
		Look: func(_ context.Context, arguments json.RawMessage) (tool.Preview, error) {
			if strings.Contains(string(arguments), "slow") {
				close(stuck)
				<-free
			}
			return tool.Preview{}, nil
		},
	}).open("chat")
	c.Post(wire.Request{Type: wire.Send, Text: `{}`})
	c.Reach(wire.AwaitingConfirm)
	p := c.State.Proposal
	c.Post(wire.Request{Type: wire.Edit, ID: "edit", Proposal: p.ID, Digest: p.Digest, Call: p.Calls[0].ID, Arguments: `{"slow":1}`})
	<-stuck
	return c, func() { close(free) }
}

func TestADenyDoesNotWaitBehindASlowRequest(t *testing.T) {
	c, finish := slowEdit(t)
	defer finish()
	c.Post(c.Deny(""))
	c.Reach(wire.Cancelled)
}

func TestAnAllowDoesWaitBehindAnEdit(t *testing.T) {
	c, finish := slowEdit(t)
	c.Post(c.Allow(wire.Once))
	c.Post(wire.Request{Type: wire.Revoke, ID: "overtakes"})
	if first := c.Await(wire.Rejected); first.By != "overtakes" {
		t.Errorf("got %+v", first)
	}
	finish()
	if got := c.Await(wire.Rejected); got.By != "allow" || got.Problem.Key != "gate.changed" {
		t.Errorf("got %+v", got)
	}
}

func TestAStopWithNoTurnAlsoHitsTheMessageThatItOvertook(t *testing.T) {
	c, finish := slowEdit(t)
	c.Post(wire.Request{Type: wire.Send, ID: "next", Text: `{}`})
	c.Post(wire.Request{Type: wire.Stop, ID: "stop"})
	c.Reach(wire.Cancelled)
	finish()
	c.Await(wire.Rejected) // the Edit
	c.Until(func(e wire.Event) bool {
		return e.State != nil && e.State.Turn == "next" && e.State.Phase == wire.Cancelled
	})
}

func TestTheCapOnRequestsNeverRefusesAnyNo(t *testing.T) {
	c := newSite(t, Config{RequestRate: 1e-9}).open("chat")
	for range requestBurst {
		c.Post(wire.Request{Type: "noise"})
	}
	for range requestBurst {
		c.Await(wire.Rejected)
	}
	for _, no := range []wire.Request{{Type: wire.AnswerHost}, {Type: wire.Revoke}, {Type: wire.Stop}, {Type: wire.Answer, Verdicts: []wire.Verdict{{}}}} {
		if c.Post(no); c.Await(wire.Rejected).Problem.Key == "gate.rate" {
			t.Errorf("the rate refused %+v", no)
		}
	}
}
