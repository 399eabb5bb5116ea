package released_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

type object = map[string]any

// event has its own types, and not those of app/wire, so that it stays the release's protocol.
type event struct {
	Type  string
	State struct {
		Phase, Reason string
		Consent       struct{ ID, Digest string }
		Proposal      proposal
	}
	Entries []struct {
		Kind, Text string
		Step       struct {
			Call   call
			Undone bool
		}
	}
	Part struct{ Pieces []struct{ Kind, Text string } }

	whole object
}

type proposal struct {
	ID, Digest string
	Complete   bool
	Calls      []call
}

type call struct {
	ID, Tool string
	NoAnswer bool
	Problem  object
}

// client speaks version 1 of the protocol in one conversation.
type client struct {
	t        *testing.T
	conn     *websocket.Conn
	snapshot event
}

func connect(t *testing.T, host, conversation string) *client {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+host+"/ws", nil)
	check(t, err)
	_ = response.Body.Close()
	t.Cleanup(func() { _ = conn.Close() })
	c := &client{t: t, conn: conn}
	c.request("hello", object{"version": 1, "conversation": conversation})
	c.snapshot = c.until(func(e event) bool { return e.Type == "snapshot" })
	return c
}

func (c *client) request(kind string, fields object) {
	c.t.Helper()
	fields["type"] = kind
	check(c.t, c.conn.WriteJSON(fields))
}

func (c *client) until(wanted func(event) bool) event {
	c.t.Helper()
	check(c.t, c.conn.SetReadDeadline(time.Now().Add(time.Minute)))
	for {
		var e event
		_, frame, err := c.conn.ReadMessage()
		check(c.t, err)
		check(c.t, json.Unmarshal(frame, &e))
		check(c.t, json.Unmarshal(frame, &e.whole))
		if e.Type == "rejected" || e.Type == "refused" {
			c.t.Fatalf("the server said %s", frame)
		}
		if wanted(e) {
			return e
		}
	}
}

// pause waits until the server asks something or the turn is over. Every Deny here has a reason,
// so the turn goes on after one.
func (c *client) pause() event {
	c.t.Helper()
	return c.until(func(e event) bool {
		phase := e.State.Phase
		return phase == "idle" || phase == "failed" || phase == "awaiting_consent" ||
			phase == "cancelled" && e.State.Reason != "denied" || e.State.Proposal.Complete
	})
}

func (c *client) reach(phase string) event {
	c.t.Helper()
	e := c.pause()
	if e.State.Phase != phase {
		c.t.Fatalf("want %s, got %v", phase, e.whole)
	}
	return e
}

func (c *client) allow(p proposal, remember string) {
	c.t.Helper()
	var verdicts []object
	for _, call := range p.Calls {
		if !call.NoAnswer {
			verdicts = append(verdicts, object{"call": call.ID, "allow": true, "remember": remember})
		}
	}
	c.request("answer", object{"proposal": p.ID, "digest": p.Digest, "verdicts": verdicts})
}

func (c *client) deny(p proposal) {
	c.t.Helper()
	c.request("answer", object{"proposal": p.ID, "denyAll": true, "reason": "Not today."})
}
