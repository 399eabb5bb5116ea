// Package wiretest plays a widget in tests. It keeps what a widget would show, and fails the test
// on any event that breaks the protocol.
package wiretest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

// patience only has to outlast a busy machine: no test waits for it to pass.
const patience = 2 * time.Minute

// Client is one tab. Only Deliver may be called from other goroutines.
type Client struct {
	// Post sends a request as it is.
	Post func(wire.Request)
	// Conn is the socket, if Dial made the client.
	Conn *websocket.Conn

	State       wire.State
	Entries     []wire.Entry
	Permissions []wire.Permission
	Suggestions []wire.Suggestion

	t       testing.TB
	seq     int64
	mu      sync.Mutex
	inbox   [][]byte // nil marks the end of the socket
	arrived chan struct{}
}

// New makes a client whose frames come through Deliver.
func New(t testing.TB) *Client { return &Client{t: t, arrived: make(chan struct{}, 1)} }

// Dial opens the socket of the server at an http URL, and says Hello.
func Dial(t testing.TB, server string, header http.Header, conversation, token string) *Client {
	t.Helper()
	c := Connect(t, server, header)
	c.Post(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: conversation, Token: token})
	return c
}

// Connect is Dial without the Hello.
func Connect(t testing.TB, server string, header http.Header) *Client {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial(SocketURL(server), header)
	if err != nil {
		t.Fatalf("cannot connect to %s: %v", server, err)
	}
	_ = response.Body.Close()
	c := New(t)
	c.Conn = conn
	c.Post = func(r wire.Request) { _ = conn.WriteJSON(r) } // a lost request shows as a lost socket
	var reading sync.WaitGroup
	reading.Go(func() {
		defer c.Deliver(nil)
		for {
			_, frame, err := conn.ReadMessage()
			if err != nil {
				return
			}
			c.Deliver(frame)
		}
	})
	t.Cleanup(func() {
		_ = conn.Close()
		reading.Wait()
	})
	return c
}

// SocketURL gives the address of the socket of the server at an http URL.
func SocketURL(server string) string {
	server, _, _ = strings.Cut(server, "?")
	return "ws" + strings.TrimSuffix(strings.TrimPrefix(server, "http"), "/") + "/ws"
}

// Deliver takes a frame from the server.
func (c *Client) Deliver(frame []byte) {
	c.mu.Lock()
	c.inbox = append(c.inbox, frame)
	c.mu.Unlock()
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

func (c *Client) take() (frame []byte, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.inbox) == 0 {
		return nil, false
	}
	if frame = c.inbox[0]; frame != nil {
		c.inbox[0], c.inbox = nil, c.inbox[1:]
	}
	return frame, true
}

// Next waits for the next event. It reports false once the socket has closed. It passes over Alive,
// which a slow test may get at any point, and which would keep a stuck one waiting for ever.
func (c *Client) Next() (wire.Event, bool) {
	c.t.Helper()
	for late := time.After(patience); ; {
		if frame, found := c.take(); frame != nil {
			if event := c.apply(frame); event.Type != wire.Alive {
				return event, true
			}
			continue
		} else if found {
			return wire.Event{}, false
		}
		select {
		case <-c.arrived:
		case <-late:
			c.t.Fatalf("no event came; the state is %s/%s", c.State.Phase, c.State.Reason)
		}
	}
}

// Drain returns the events that have arrived, without waiting. Like Next, it passes over Alive.
func (c *Client) Drain() []wire.Event {
	c.t.Helper()
	var events []wire.Event
	for frame, _ := c.take(); frame != nil; frame, _ = c.take() {
		if event := c.apply(frame); event.Type != wire.Alive {
			events = append(events, event)
		}
	}
	return events
}

// Until takes events up to the first that matches.
func (c *Client) Until(matches func(wire.Event) bool) wire.Event {
	c.t.Helper()
	for {
		event, open := c.Next()
		switch {
		case !open:
			c.t.Fatalf("the socket closed; the state is %s/%s", c.State.Phase, c.State.Reason)
		case matches(event):
			return event
		case event.Problem != nil:
			c.t.Fatalf("%s: %s", event.Type, event.Problem.Text)
		}
	}
}

// Await takes events up to the next of a type.
func (c *Client) Await(kind wire.EventType) wire.Event {
	c.t.Helper()
	return c.Until(func(e wire.Event) bool { return e.Type == kind })
}

// Reach takes events until one reports a phase. A proposal counts once it is complete.
func (c *Client) Reach(phase wire.Phase) {
	c.t.Helper()
	c.Until(func(e wire.Event) bool {
		return e.State != nil && e.State.Phase == phase && (e.State.Proposal == nil || e.State.Proposal.Complete)
	})
}

// Allow is the answer that allows every call of the proposal on show that asks.
func (c *Client) Allow(remember wire.Scope) wire.Request {
	c.t.Helper()
	p := c.State.Proposal
	if p == nil {
		c.t.Fatalf("there is no proposal; the state is %s/%s", c.State.Phase, c.State.Reason)
		return wire.Request{}
	}
	answer := wire.Request{Type: wire.Answer, ID: "allow", Proposal: p.ID, Digest: p.Digest}
	for _, call := range p.Calls {
		if !call.NoAnswer {
			answer.Verdicts = append(answer.Verdicts, wire.Verdict{Call: call.ID, Allow: true, Remember: remember})
		}
	}
	return answer
}

// Deny is the answer that denies the whole proposal on show.
func (c *Client) Deny(reason string) wire.Request {
	c.t.Helper()
	return wire.Request{Type: wire.Answer, ID: "deny", Proposal: c.Allow(wire.Once).Proposal, DenyAll: true, Reason: reason}
}

// Steps returns the transcript's calls.
func (c *Client) Steps() []wire.Step {
	var steps []wire.Step
	for _, entry := range c.Entries {
		if entry.Step != nil {
			steps = append(steps, *entry.Step)
		}
	}
	return steps
}

// Payload fetches the rest of a call's payload, and returns all of it.
func (c *Client) Payload(call wire.Call) []wire.Piece {
	c.t.Helper()
	pieces := slices.Clone(call.Payload)
	for len(pieces) < call.Pieces {
		c.Post(wire.Request{Type: wire.WantPayload, Call: call.ID, From: len(pieces)})
		part := c.Await(wire.Payload).Part
		if part.Digest != call.Digest || part.From != len(pieces) || len(part.Pieces) == 0 {
			c.t.Fatalf("asked for piece %d of %s, got %d from %d of %s", len(pieces), call.Digest, len(part.Pieces), part.From, part.Digest)
		}
		pieces = append(pieces, part.Pieces...)
	}
	return pieces
}

func (c *Client) apply(frame []byte) wire.Event {
	c.t.Helper()
	var e wire.Event
	if err := json.Unmarshal(frame, &e); err != nil {
		c.t.Fatalf("unreadable event %s: %v", frame, err)
	}
	switch e.Type {
	case wire.Snapshot:
		c.State, c.Entries, c.Permissions, c.Suggestions = *e.State, slices.Clone(e.Entries), e.Permissions, e.Suggestions
		c.seq = e.Seq
		return e
	case wire.StateChanged:
		c.State = *e.State
	case wire.PermissionsChanged:
		c.Permissions = e.Permissions
	case wire.EntriesChanged:
		for _, entry := range e.Entries {
			*c.entry(entry.N) = entry
		}
	case wire.TextAdded:
		reply := c.entry(e.Text.N)
		reply.Kind, reply.Text, reply.Unfinished = cmp.Or(reply.Kind, wire.ReplyEntry), reply.Text+e.Text.Delta, e.Text.Unfinished
		reply.Blocks = append(reply.Blocks[:e.Text.At], e.Text.Blocks...)
	default:
		return e
	}
	if c.seq++; e.Seq != c.seq {
		c.t.Fatalf("event %d came in place of %d", e.Seq, c.seq)
	}
	return e
}

func (c *Client) entry(n int) *wire.Entry {
	c.t.Helper()
	first := 0
	if len(c.Entries) > 0 {
		first = c.Entries[0].N
	}
	switch i := n - first; {
	case i < 0:
		return &wire.Entry{} // on an earlier page
	case i > len(c.Entries):
		c.t.Fatalf("entry %d came after entry %d", n, first+len(c.Entries)-1)
	case i == len(c.Entries):
		c.Entries = append(c.Entries, wire.Entry{N: n})
	}
	return &c.Entries[n-first]
}
