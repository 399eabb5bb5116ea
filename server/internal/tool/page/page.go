// Package page holds the tools that a web page declares and runs itself. A call passes the gate like
// any other, and then goes over the socket to the one tab that runs it.
package page

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// abortPatience is how long a page that was told to stop may take to say what came of its call.
const abortPatience = 3 * time.Second

// Tab is the page at the other end of one socket.
type Tab struct {
	origin  string
	deliver func(frame []byte)
	closed  chan struct{}

	mu      sync.Mutex
	offered []*tool.Tool
	results map[string]chan wire.Request // by the ID of each call that is running
}

// NewTab makes a tab that has no tools. origin is its socket's Origin header.
func NewTab(origin string, deliver func(frame []byte)) *Tab {
	return &Tab{origin: origin, deliver: deliver, closed: make(chan struct{}), results: map[string]chan wire.Request{}}
}

// Offer replaces the tools that the tab can run.
func (t *Tab) Offer(tools []*tool.Tool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.offered = tools
}

// Close means that the socket has gone. The outcome of a call that is running stays unknown.
func (t *Tab) Close() {
	t.Offer(nil)
	close(t.closed)
}

// Finish takes a Result, and reports whether this tab was running its call.
func (t *Tab) Finish(result wire.Request) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	waiting, running := t.results[result.Call]
	if delete(t.results, result.Call); running {
		waiting <- result
	}
	return running
}

// start sends a call to the page, unless the page has gone or has withdrawn the tool.
func (t *Tab) start(declared *tool.Tool, call tool.Invocation) (result <-chan wire.Request, started bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.offered, func(offered *tool.Tool) bool { return offered.Origin == declared.Origin }) {
		return nil, false
	}
	t.results[call.ID] = make(chan wire.Request, 1)
	t.deliver(wire.Marshal(wire.Event{
		Type: wire.RunCall, Call: &wire.PageCall{ID: call.ID, Tool: declared.Name, Arguments: string(call.Arguments)},
	}))
	return t.results[call.ID], true
}

func (t *Tab) runnerOf(declared *tool.Tool) func(context.Context, tool.Invocation) (string, error) {
	return func(ctx context.Context, call tool.Invocation) (string, error) {
		results, started := t.start(declared, call)
		if !started {
			return "", tool.NothingDone(words.New("page.gone"))
		}
		defer t.Finish(wire.Request{Call: call.ID}) // so that a late result finds nobody waiting
		result, came := t.await(ctx, results)
		if !came && ctx.Err() != nil {
			t.deliver(wire.Marshal(wire.Event{Type: wire.AbortCall, Call: &wire.PageCall{ID: call.ID}}))
			patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortPatience)
			defer cancel()
			// An error now is most likely the abort itself, and says nothing of what was done before it.
			if result, came = t.await(patience, results); !came || result.Failed {
				return "", ctx.Err()
			}
		}
		switch {
		case !came:
			return "", tool.OutcomeUnknown(words.New("page.lost"))
		case result.Failed && result.Text == "":
			return "", words.New("mcp.no_reason")
		case result.Failed:
			return "", errors.New(result.Text)
		case result.Text == "":
			return call.Result(words.New("mcp.no_output")), nil
		}
		return result.Text, nil
	}
}

// await waits for a result until ctx ends or the socket closes. One that has already come wins over both.
func (t *Tab) await(ctx context.Context, results <-chan wire.Request) (result wire.Request, came bool) {
	select {
	case result = <-results:
		return result, true
	case <-t.closed:
	case <-ctx.Done():
	}
	select {
	case result = <-results:
		return result, true
	default:
		return result, false
	}
}
