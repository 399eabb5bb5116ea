// Package hook lets the QA tools reach inside a server.Handler without adding to the public API.
// The hooks travel in the context that is given to server.NewContext.
package hook

import (
	"context"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

// Hooks holds what a QA tool changes in one handler, and what it learns about that handler.
type Hooks struct {
	// Source, if set, takes the place of Config.Agent, with these Suggestions.
	Source      source.Source
	Suggestions []wire.Suggestion
	// NoPermissions makes every gated call ask: no Allow is remembered.
	NoPermissions bool

	// Disconnect is set by the server. It cuts a conversation's sockets, as a failing network would.
	Disconnect func(conversation string)
	// Scenario is set by the server, if its agent came from server.Replay.
	Scenario *replay.Scenario
}

type key struct{}

// With returns a context that carries hooks.
func With(ctx context.Context, hooks *Hooks) context.Context {
	return context.WithValue(ctx, key{}, hooks)
}

// From returns the hooks in a context, or empty ones.
func From(ctx context.Context) *Hooks {
	if hooks, ok := ctx.Value(key{}).(*Hooks); ok {
		return hooks
	}
	return &Hooks{}
}
