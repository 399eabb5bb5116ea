package langgraph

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
	prose  string // since the last request
}

func openChat(t *testing.T, server *drive.Server) *chat {
	c := &chat{t: t, server: server, id: rand.Text()}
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
	c.until("a proposal", func() bool { return c.state.Proposal != nil && c.state.Proposal.Complete })
}

func (c *chat) answer(verdicts ...wire.Verdict) {
	proposal := c.state.Proposal
	for i := range verdicts {
		verdicts[i].Call = proposal.Calls[i].ID
	}
	c.do(wire.Request{Type: wire.Answer, Proposal: proposal.ID, Digest: proposal.Digest, Verdicts: verdicts})
}

// hear waits for the end of a reply, which must hold the text.
func (c *chat) hear(text string) {
	c.t.Helper()
	c.until("a reply", func() bool { return c.state.Phase == wire.Idle })
	if !strings.Contains(c.prose, text) {
		c.t.Errorf("the agent said %q, which lacks %q", c.prose, text)
	}
}

func (c *chat) untilCancelled() {
	c.t.Helper()
	c.until("the turn's end", func() bool { return c.state.Phase == wire.Cancelled })
}
