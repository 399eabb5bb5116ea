package server_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync"

	"github.com/yourcall/yourcall/server"
)

// These stand in for the program around the examples.
var (
	mux    = http.NewServeMux()
	notes  sync.Map // each user's note, a string, from the time they sign up
	invite func(ctx context.Context, user, email, note string) error
	userOf func(r *http.Request) (string, error)
)

func Example() {
	type invitation struct {
		Email string `json:"email" jsonschema:"who is invited"`
		Note  string `json:"note,omitempty"`
	}
	tool := server.NewTool("invite", "Invite someone to the team.", server.Sends,
		func(ctx context.Context, call server.Call, in invitation) (string, error) {
			if err := invite(ctx, call.User, in.Email, in.Note); err != nil {
				return "", err
			}
			return "Invited.", nil
		})
	tool.Sentence, tool.Target = "Invite {email}", "email"

	agent, err := server.Live(server.Provider{Kind: "openai", URL: "http://localhost:11434/v1", Model: "qwen3"})
	if err != nil {
		log.Fatal(err)
	}
	chat, err := server.New(server.Config{
		Data:  "data",
		Agent: agent,
		Tools: []server.Tool{tool},
		User:  func(r *http.Request, _ string) (string, error) { return userOf(r) }, // your own sessions
	})
	if err != nil {
		log.Fatal(err)
	}
	defer chat.Close()
	mux.Handle("/chat/", http.StripPrefix("/chat", chat))
}

func ExampleNewAgent() {
	agent := server.NewAgent("", func(_ context.Context, request server.Request, response *server.Response) error {
		last := request.History[len(request.History)-1]
		if last.FromUser {
			response.Text("I will look that up.")
			response.Call("search_docs", `{"query": "refunds"}`)
		} else {
			response.Text(last.Calls[0].Result)
		}
		return nil
	})
	_ = server.Config{Agent: agent, Workspace: &server.Workspace{}}
}

func ExampleNewToolFrom() {
	type note struct {
		Text string `json:"text"`
	}
	tool := server.NewToolFrom("set_note", "Replace the user's note.", server.Changes, server.ToolFuncs[note]{
		Preview: func(_ context.Context, user string, in note) (server.Preview, error) {
			old, _ := notes.Load(user)
			return server.Preview{Before: old.(string), After: in.Text, Seen: old.(string)}, nil
		},
		Run: func(_ context.Context, call server.Call, in note) (string, error) {
			if !notes.CompareAndSwap(call.User, call.Seen, in.Text) {
				return "", fmt.Errorf("the note changed after it was shown, so %w", server.ErrNothingDone)
			}
			return "Saved.", nil
		},
		Undo: func(_ context.Context, call server.Call, in note) error {
			if !notes.CompareAndSwap(call.User, in.Text, call.Seen) {
				return errors.New("the note has changed since")
			}
			return nil
		},
	})
	_ = server.Config{Tools: []server.Tool{tool}}
}

func ExampleWorkspace() {
	chat, err := server.New(server.Config{
		Data:      "data",
		Agent:     server.ReplayBuiltin(),
		Workspace: &server.Workspace{Dir: "project"},
		MCP:       "mcp.json",
		User:      server.TokenUser(os.Getenv("CHAT_TOKEN")),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer chat.Close()
}
