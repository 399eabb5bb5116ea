//go:build real && linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

var commandName = regexp.MustCompile(`command-\d+`)

// commandingAgent answers a message with two commands, each of which writes its own name down, and their results with text.
func commandingAgent(t *testing.T) (url string) {
	var commands atomic.Int64
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Role string } }
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(delta, finish string) {
			fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%s}]}\n\n", delta, finish)
			w.(http.Flusher).Flush()
		}
		for range 3 {
			send(`{"content":"Some words. "}`, "null")
			time.Sleep(100 * time.Millisecond)
		}
		finish := `"stop"`
		for i := 0; i < 2 && request.Messages[len(request.Messages)-1].Role == "user"; i++ {
			n := commands.Add(1)
			send(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"c%d","type":"function","function":{"name":"run_command","arguments":%q}}]}`,
				i, n, fmt.Sprintf(`{"cmd":"echo command-%d >> ran; sleep 0.5"}`, n)), "null")
			finish = `"tool_calls"`
		}
		send("{}", finish)
		fmt.Fprint(w, "data: [DONE]\n\n")
	}))
	t.Cleanup(agent.Close)
	return agent.URL + "/v1"
}

// crowd is people who chat, with their own account of what they said and what was acknowledged.
type crowd struct {
	t     *testing.T
	url   string
	turns atomic.Int64

	mu                    sync.Mutex
	allowed, acknowledged map[string]bool // by the command's name
	people                []*person
}

// person does as the widget does: it reconnects, and sends again what was not acknowledged.
type person struct {
	*crowd
	id       string
	pending  *wire.Request
	about    []string // the commands that a pending answer is about
	sent     int
	answered string // the latest proposal that was answered
	taken    []string
}

func (c *crowd) messages() map[string][]string {
	all := map[string][]string{}
	for _, p := range c.people {
		all[p.id] = p.taken
	}
	return all
}

// chat goes on until ctx has ended and the chat is at rest.
func (c *crowd) chat(ctx context.Context, n int) {
	p := &person{crowd: c, id: fmt.Sprint("chat", n)}
	c.mu.Lock()
	c.people = append(c.people, p)
	c.mu.Unlock()
	for !p.visit(ctx) && !c.t.Failed() {
		time.Sleep(rand.N(time.Second))
	}
}

func (p *person) visit(ctx context.Context) (done bool) {
	const patience = 15 * time.Second
	conn, response, err := (&websocket.Dialer{HandshakeTimeout: patience / 3}).Dial(wiretest.SocketURL(p.url), nil)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = response.Body.Close()
	_ = conn.WriteJSON(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: p.id})
	chat := wiretest.New(p.t)
	for posted := false; ; {
		_ = conn.SetReadDeadline(time.Now().Add(patience))
		_, frame, err := conn.ReadMessage()
		if err != nil {
			return false
		}
		chat.Deliver(frame)
		for _, event := range chat.Drain() {
			if event.Type == wire.Refused || !p.settle(event) {
				return false
			}
		}
		if p.pending == nil {
			if posted = false; p.decide(ctx, chat) {
				return true
			}
		}
		if p.pending != nil && !posted {
			_, posted = conn.WriteJSON(p.pending), true
		}
	}
}

// settle notes what became of the pending request. It reports false if that must be sent again.
func (p *person) settle(event wire.Event) bool {
	request := p.pending
	if request == nil || event.By != request.ID || event.Type == wire.EntriesChanged {
		return true
	}
	if event.Problem != nil && event.Problem.Key != "gate.stale" {
		if key := event.Problem.Key; key != "gate.journal" && key != "gate.closing" {
			p.t.Errorf("%s: %s", p.id, event.Problem.Text)
		}
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending = nil; request.Type == wire.Send {
		p.taken = append(p.taken, request.Text)
	} else if event.State != nil && event.State.Phase != wire.Failed {
		for _, name := range p.about {
			p.acknowledged[name] = true
		}
	}
	return true
}

func (p *person) decide(ctx context.Context, chat *wiretest.Client) (done bool) {
	switch proposal, phase := chat.State.Proposal, chat.State.Phase; {
	case phase == wire.AwaitingConfirm && proposal.Complete && proposal.ID != p.answered:
		time.Sleep(rand.N(3 * time.Second))
		answer, allow := chat.Allow(wire.Once), rand.N(4) > 0
		answer.ID, answer.DenyAll = "answer "+proposal.ID, !allow
		p.pending, p.about, p.answered = &answer, nil, proposal.ID
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, call := range proposal.Calls {
			name := commandName.FindString(call.Payload[len(call.Payload)-1].Text)
			p.allowed[name], p.about = allow, append(p.about, name)
		}
	case phase == wire.Idle || phase == wire.Cancelled || phase == wire.Failed:
		if p.sent > 0 && phase == wire.Idle {
			p.turns.Add(1)
		}
		select {
		case <-ctx.Done():
			return true
		case <-time.After(rand.N(20 * time.Second)):
		}
		p.sent++
		text := fmt.Sprint("message ", p.sent, " of ", p.id)
		p.pending = &wire.Request{Type: wire.Send, ID: text, Text: text}
	}
	return false
}
