package mcp

import (
	"context"
	"errors"
	"log"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// server is an entry of the file, connected when a call needs it.
type server struct {
	*entry
	logger  *log.Logger
	offered []*mcp.Tool // at the first start

	lifetime context.Context
	end      context.CancelFunc
	linkLock chan struct{} // a lock whose wait can be cancelled; held while link is read or replaced
	link     *link
	running  sync.WaitGroup // links that are not wholly gone
}

func newServer(e *entry, logger *log.Logger) *server {
	s := &server{entry: e, logger: logger, linkLock: make(chan struct{}, 1)}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

func (s *server) close() {
	s.end()
	s.linkLock <- struct{}{} // no start is under way, and none can follow
	<-s.linkLock
	s.running.Wait()
}

// connected returns a link that was alive a moment ago, and starts the server if need be.
func (s *server) connected(ctx context.Context) (*link, error) {
	select {
	case s.linkLock <- struct{}{}:
		defer func() { <-s.linkLock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.lifetime.Err() != nil {
		return nil, s.say("mcp.shut_down")
	}
	if s.link == nil || s.link.lifetime.Err() != nil {
		link, err := s.connect(ctx)
		if err != nil {
			return nil, s.failure("mcp.not_started", err)
		}
		s.link = link
	}
	return s.link, nil
}

// call sends a call. It goes again only to a new session, once, after the server has said that it does
// not know the old one, and so cannot have run it.
func (s *server) call(ctx context.Context, offer *mcp.Tool, call tool.Invocation) (string, error) {
	first := delivery{user: call.User}
	result, err := s.send(ctx, offer, call, &first)
	if first.sessionGone.Load() && errors.Is(err, tool.ErrNothingDone) {
		return s.send(ctx, offer, call, &delivery{user: call.User})
	}
	return result, err
}

// send sends a call once. Its error says whether the call was never taken, or has no reply; any other
// is the server's own answer.
func (s *server) send(ctx context.Context, offer *mcp.Tool, call tool.Invocation, sent *delivery) (string, error) {
	link, err := s.connected(ctx)
	switch {
	case ctx.Err() != nil:
		return "", tool.Stopped(ctx)
	case err != nil:
		return "", tool.NothingDone(err)
	case !slices.ContainsFunc(link.tools, func(now *mcp.Tool) bool { return sameDeclaration(now, offer) }):
		return "", tool.NothingDone(s.say("mcp.changed", "name", offer.Name))
	}
	result, err := withTimeout(sent.watch(ctx), s.timeout, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return link.session.CallTool(ctx, &mcp.CallToolParams{Name: offer.Name, Arguments: call.Arguments})
	})
	var answer *jsonrpc.Error
	switch {
	case err == nil:
		output, err := read(result)
		return call.Result(output), err
	case ctx.Err() != nil:
		return "", tool.Interrupted(ctx)
	case sent.refused.Load():
		return "", tool.NothingDone(s.failure("mcp.not_taken", link.abandon(err)))
	case sent.taken.Load() && errors.Is(err, &jsonrpc.Error{Code: undelivered}):
		// The reply broke off, and the error is about the request that tried to take it up again.
	case errors.As(err, &answer) && answer.Code != undelivered:
		return "", tool.Failure(s.say("mcp.answered", "message", answer.Message))
	}
	return "", tool.OutcomeUnknown(s.failure("mcp.failed", link.abandon(err)))
}

// undelivered is the code that the SDK gives its own error when a request fails in transport.
const undelivered = -32005

func sameDeclaration(a, b *mcp.Tool) bool {
	return a.Name == b.Name && reflect.DeepEqual(a.InputSchema, b.InputSchema) && reflect.DeepEqual(a.Annotations, b.Annotations)
}

// say makes a sentence that names the server.
func (s *server) say(key string, pairs ...string) words.Phrase {
	return words.New(key, append(pairs, "server", strconv.Quote(s.name))...)
}

// failure makes an error that names the server and gives a cause.
func (s *server) failure(key string, cause error) error {
	return tool.Failure(s.say(key).With("cause", words.Of(cause)))
}
