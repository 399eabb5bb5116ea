package server_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

type retitling struct {
	Title string `json:"title"`
}

// proposeRetitle leads to a question about a tool that changes a title from "Old" to "New".
func proposeRetitle(t *testing.T) (*wiretest.Client, *atomic.Value) {
	title := &atomic.Value{}
	title.Store("Old")
	tool := server.NewToolFrom("retitle", "", server.Changes, server.ToolFuncs[retitling]{
		Preview: func(_ context.Context, user string, in retitling) (server.Preview, error) {
			if in.Title == "" {
				return server.Preview{}, errors.New("a title cannot be empty")
			}
			old := title.Load().(string)
			return server.Preview{Details: []server.Detail{{Label: "Owner", Text: user}}, Before: old, After: in.Title, Seen: old}, nil
		},
		Run: func(_ context.Context, call server.Call, in retitling) (string, error) {
			if !title.CompareAndSwap(call.Seen, in.Title) {
				return "", server.ErrNothingDone
			}
			return "Done.", nil
		},
		Undo: func(_ context.Context, call server.Call, in retitling) error {
			if call.User != "ann" || !title.CompareAndSwap(in.Title, call.Seen) {
				return errors.New("the title has changed since")
			}
			return nil
		},
	})
	url := mount(t, server.Config{Agent: calling("retitle", `{"title":"New"}`), User: tokenIsUser, Tools: []server.Tool{tool}})
	return sendUntil(t, url, wire.AwaitingConfirm), title
}

func TestAPreviewIsShownAndItsCallCanBeUndone(t *testing.T) {
	chat, title := proposeRetitle(t)
	expectPreview := func(added string) {
		t.Helper()
		payload := chat.Payload(chat.State.Proposal.Calls[0])
		for _, want := range []wire.Piece{{Kind: wire.Value, Label: "Owner", Text: "ann"}, {Kind: wire.Removed, Text: "Old"}, {Kind: wire.Added, Text: added}} {
			if !slices.Contains(payload, want) {
				t.Errorf("the payload %+v lacks %+v", payload, want)
			}
		}
	}
	edit := func(arguments string) {
		p := chat.State.Proposal
		chat.Post(wire.Request{Type: wire.Edit, Proposal: p.ID, Digest: p.Digest, Call: p.Calls[0].ID, Arguments: arguments})
	}
	expectPreview("New")
	edit(`{"title":""}`)
	if problem := chat.Await(wire.Rejected).Problem; problem.Text != "a title cannot be empty" {
		t.Errorf("the edit is refused with %q", problem.Text)
	}
	edit(`{"title":"Newer"}`)
	chat.Reach(wire.AwaitingConfirm)
	expectPreview("Newer")

	chat.Post(chat.Allow(wire.Once))
	chat.Reach(wire.Idle)
	if title.Load() != "Newer" {
		t.Fatalf("after the Allow, the title is %q", title.Load())
	}
	chat.Post(wire.Request{Type: wire.Undo, Call: chat.Steps()[0].Call.ID})
	chat.Await(wire.EntriesChanged)
	if title.Load() != "Old" {
		t.Errorf("after the Undo, the title is %q", title.Load())
	}
}

func TestRunGetsTheStateThatWasShown(t *testing.T) {
	chat, title := proposeRetitle(t)
	title.Store("Someone else's")
	chat.Post(chat.Allow(wire.Once))
	chat.Reach(wire.Failed)
	if status := chat.Steps()[0].Status; status != wire.NotRun || title.Load() != "Someone else's" {
		t.Errorf("the call is %q, and the title %q", status, title.Load())
	}
}
