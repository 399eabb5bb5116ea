package models

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/drive"
)

// chat is a widget's end of the websocket, on a server of its own.
type chat struct {
	*testing.T
	server *drive.Server
	id     string
	conn   *websocket.Conn
	state  wire.State
	// prose and frames are the reply's text and all events, since the last request.
	prose, frames string
}

// openChat starts yourcall in front of a model server, gives consent and hears a first reply.
func openChat(t *testing.T, p *program, flags ...string) *chat {
	c := greet(t, p, flags...)
	c.expect(wire.Idle, "Hello there.")
	return c
}

func greet(t *testing.T, p *program, flags ...string) *chat {
	flags = append([]string{"--provider", "openai", "--url", "http://" + p.address + "/v1", "--model", "scripted"}, flags...)
	c := &chat{T: t, server: drive.Serve(t, flags...), id: rand.Text()}
	c.connect()
	c.do(wire.Request{Type: wire.Send, Text: "Say hello"})
	if c.state.Consent == nil || c.state.Consent.Host != p.address {
		t.Fatalf("no consent was asked for: %+v", c.state)
	}
	c.do(wire.Request{Type: wire.AnswerHost, Proposal: c.state.Consent.ID, Digest: c.state.Consent.Digest, Allow: true})
	return c
}

func (c *chat) connect() {
	c.Helper()
	address := "ws" + strings.TrimPrefix(c.server.URL, "http") + "/ws"
	conn, _, err := websocket.DefaultDialer.Dial(address, http.Header{"Origin": {c.server.URL}}) //nolint:bodyclose // it is the socket
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { _ = conn.Close() })
	c.conn = conn
	c.do(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: c.id})
}

// do sends a request, and reads until it is the person's turn again.
func (c *chat) do(request wire.Request) {
	c.Helper()
	request.ID, c.prose, c.frames = rand.Text(), "", ""
	if err := c.conn.WriteJSON(request); err != nil {
		c.Fatal(err)
	}
	c.wait()
}

func (c *chat) wait() {
	c.Helper()
	_ = c.conn.SetReadDeadline(time.Now().Add(2 * time.Minute))
	for {
		var event wire.Event
		if err := c.conn.ReadJSON(&event); err != nil || event.Problem != nil {
			c.Fatalf("in %+v: %v %v", c.state, err, event.Problem)
		}
		if c.frames += string(wire.Marshal(event)); event.Text != nil {
			c.prose += event.Text.Delta
		}
		if event.State == nil {
			continue
		}
		c.state = *event.State
		busy := c.state.Phase == wire.Streaming || c.state.Phase == wire.Planning || c.state.Phase == wire.Executing
		if !busy && (c.state.Proposal == nil || c.state.Proposal.Complete) {
			return
		}
	}
}

func (c *chat) send(text string) {
	c.Helper()
	c.do(wire.Request{Type: wire.Send, Text: text})
}

func (c *chat) answer(verdict wire.Verdict) {
	c.Helper()
	proposal := c.state.Proposal
	if proposal == nil || len(proposal.Calls) != 1 {
		c.Fatalf("want a proposal of one call, got %+v", c.state)
	}
	verdict.Call = proposal.Calls[0].ID
	c.do(wire.Request{Type: wire.Answer, Proposal: proposal.ID, Digest: proposal.Digest, Verdicts: []wire.Verdict{verdict}})
}

func (c *chat) expect(phase wire.Phase, prose string) {
	c.Helper()
	if c.state.Phase != phase || strings.TrimSpace(c.prose) != prose {
		c.Fatalf("got %s (%v) after %q, want %s after %q", c.state.Phase, c.state.Detail, c.prose, phase, prose)
	}
}

func (c *chat) expectRuns(want int) {
	c.Helper()
	runs := 0
	for _, record := range c.server.Log() {
		if record.Event == "started" {
			runs++
		}
	}
	if runs != want {
		c.Fatalf("%d calls were started, want %d", runs, want)
	}
}
