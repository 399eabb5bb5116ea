package server_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// tokenIsUser lets a test be whoever it says.
func tokenIsUser(_ *http.Request, token string) (string, error) { return token, nil }

// sendUntil opens Ann's chat, sends a message and waits for a phase.
func sendUntil(t *testing.T, url string, phase wire.Phase) *wiretest.Client {
	t.Helper()
	chat := wiretest.Dial(t, url, nil, "chat", "ann")
	chat.Await(wire.Snapshot)
	chat.Post(wire.Request{Type: wire.Send, Text: "go"})
	chat.Reach(phase)
	return chat
}

// calling is an agent that answers each message with one call.
func calling(name, arguments string) server.Agent {
	return server.NewAgent("", func(_ context.Context, request server.Request, response *server.Response) error {
		if request.History[len(request.History)-1].FromUser {
			response.Call(name, arguments)
		}
		return nil
	})
}

func TestAnOwnAgentIsToldWhatBecameOfItsCalls(t *testing.T) {
	requests := make(chan server.Request, 2)
	agent := server.NewAgent("", func(_ context.Context, request server.Request, response *server.Response) error {
		requests <- request
		if len(request.History) == 1 {
			for _, b := range []byte("Grüße 😀\xff") {
				response.Text(string([]byte{b}))
			}
			response.Call("give", `{"to":"team","count":2}`)
			response.Call("give", `{"to":"all"}`)
			response.State = []byte("signed\xff")
		}
		return nil
	})
	url := mount(t, server.Config{Agent: agent, User: tokenIsUser, Tools: []server.Tool{server.NewTool("give", "Give a gift.", server.Sends, give)}})
	chat := sendUntil(t, url, wire.AwaitingConfirm)
	first := <-requests
	if first.User != "ann" || first.Conversation != "chat" || first.History[0].Text != "go" ||
		first.Tools[0].Description != "Give a gift." || !strings.Contains(string(first.Tools[0].Schema), `"count"`) {
		t.Errorf("the first request is %+v", first)
	}
	answer := chat.Allow(wire.Once)
	answer.Verdicts[1].Allow = false
	chat.Post(answer)
	chat.Reach(wire.Idle)

	said := (<-requests).History[1]
	if said.FromUser || said.Text != "Grüße 😀\uFFFD" || string(said.State) != "signed\xff" || len(said.Calls) != 2 {
		t.Fatalf("the response comes back as %+v", said)
	}
	if ran := said.Calls[0]; !ran.Succeeded || ran.Denied || ran.Result != "ann gave team 2" || ran.ID != answer.Verdicts[0].Call {
		t.Errorf("the allowed call is %+v", ran)
	}
	if denied := said.Calls[1]; denied.Succeeded || !denied.Denied || denied.Result == "" || denied.Arguments != `{"to":"all"}` {
		t.Errorf("the denied call is %+v", denied)
	}
}

func TestAnOwnAgentThatFailsRunsNothing(t *testing.T) {
	for want, fail := range map[string]func() error{
		"out of credit": func() error { return errors.New("out of credit") },
		"crashed":       func() error { panic("a bug") },
	} {
		responses := make(chan *server.Response, 1)
		agent := server.NewAgent("", func(_ context.Context, _ server.Request, response *server.Response) error {
			responses <- response
			response.Call("look", "")
			return fail()
		})
		look := server.NewTool("look", "", server.Reads, func(context.Context, server.Call, struct{}) (string, error) {
			t.Error("the tool ran")
			return "", nil
		})
		url := mount(t, server.Config{Agent: agent, User: tokenIsUser, Tools: []server.Tool{look}, Log: slog.New(slog.DiscardHandler)})
		if problem := sendUntil(t, url, wire.Failed).State.Detail; !strings.Contains(problem.Text, want) {
			t.Errorf("the problem is %q, want %q", problem.Text, want)
		}
		late := <-responses
		late.Text("too late")
		late.Call("look", "")
	}
}

func TestAnOwnAgentWithAHostWaitsForConsent(t *testing.T) {
	agent := server.NewAgent("api.example.com", func(context.Context, server.Request, *server.Response) error {
		t.Error("a message was sent")
		return nil
	})
	chat := sendUntil(t, mount(t, server.Config{Agent: agent, User: tokenIsUser}), wire.AwaitingConsent)
	if host := chat.State.Consent.Host; host != "api.example.com" {
		t.Errorf("the question names %q", host)
	}
}
