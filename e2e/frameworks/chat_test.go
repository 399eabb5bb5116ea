package frameworks

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/drive"
)

func serve(t *testing.T, url string, flags ...string) *drive.Server {
	return drive.Serve(t, append([]string{"--provider", "ag-ui", "--url", url}, flags...)...)
}

// chat is a widget's end of the websocket.
type chat struct {
	t      *testing.T
	server *drive.Server
	id     string
	conn   *websocket.Conn
	state  wire.State
	prose  string            // since the last request
	steps  map[int]wire.Step // the transcript's calls, by entry
}

func openChat(t *testing.T, server *drive.Server) *chat {
	c := &chat{t: t, server: server, id: rand.Text(), steps: map[int]wire.Step{}}
	c.connect()
	return c
}

func (c *chat) connect() {
	c.t.Helper()
	address := "ws" + strings.TrimPrefix(c.server.URL, "http") + "/ws"
	conn, _, err := websocket.DefaultDialer.Dial(address, http.Header{"Origin": {c.server.URL}}) //nolint:bodyclose // it is the socket
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = conn.Close() })
	c.conn = conn
	c.do(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: c.id})
	c.until("a snapshot", func() bool { return true })
}

func (c *chat) do(request wire.Request) {
	c.t.Helper()
	request.ID, c.prose = rand.Text(), ""
	if err := c.conn.WriteJSON(request); err != nil {
		c.t.Fatal(err)
	}
}

// until reads up to the next state of which done is true, and gives consent on the way.
func (c *chat) until(what string, done func() bool) {
	c.t.Helper()
	_ = c.conn.SetReadDeadline(time.Now().Add(time.Minute))
	for {
		var event wire.Event
		if err := c.conn.ReadJSON(&event); err != nil || event.Problem != nil {
			c.t.Fatalf("waiting for %s in %+v: %v %v", what, c.state, err, event.Problem)
		}
		if event.Text != nil {
			c.prose += event.Text.Delta
		}
		for _, entry := range event.Entries {
			if entry.Step != nil {
				c.steps[entry.N] = *entry.Step
			}
		}
		if event.State == nil {
			continue
		}
		switch c.state = *event.State; {
		case c.state.Consent != nil:
			c.do(wire.Request{Type: wire.AnswerHost, Proposal: c.state.Consent.ID, Digest: c.state.Consent.Digest, Allow: true})
		case done():
			return
		case c.state.Phase == wire.Failed:
			c.t.Fatalf("waiting for %s, the turn failed: %v", what, c.state.Detail)
		}
	}
}

func (c *chat) send(text string) { c.do(wire.Request{Type: wire.Send, Text: text}) }

// ask sends a message and waits for its proposal.
func (c *chat) ask(text string) {
	c.t.Helper()
	c.send(text)
	c.untilAsked()
}

func (c *chat) untilAsked() {
	c.t.Helper()
	before := c.state.Proposal
	c.until("a proposal", func() bool {
		now := c.state.Proposal
		if c.state.Phase == wire.Idle {
			c.t.Fatalf("the turn ended with no proposal, and the agent said %q", c.prose)
		}
		return now != nil && now.Complete && (before == nil || now.ID != before.ID)
	})
}

// asked are the proposal's calls that need a verdict.
func (c *chat) asked() []wire.Call {
	return slices.DeleteFunc(slices.Clone(c.state.Proposal.Calls), func(call wire.Call) bool { return call.NoAnswer })
}

func (c *chat) answer(verdicts ...wire.Verdict) {
	proposal := c.state.Proposal
	for i, call := range c.asked() {
		verdicts[i].Call = call.ID
	}
	c.do(wire.Request{Type: wire.Answer, Proposal: proposal.ID, Digest: proposal.Digest, Verdicts: verdicts})
}

// hear waits for the end of a reply, which must hold the text once.
func (c *chat) hear(text string) {
	c.t.Helper()
	c.until("a reply", func() bool { return c.state.Phase == wire.Idle })
	if !strings.Contains(c.prose, text) || strings.Count(c.prose, "Heard:") != 1 {
		c.t.Errorf("the agent said %q, want one reply with %q", c.prose, text)
	}
}

func (c *chat) untilCancelled() {
	c.t.Helper()
	c.until("the turn's end", func() bool { return c.state.Phase == wire.Cancelled })
}
