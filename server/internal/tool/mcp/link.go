package mcp

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/words"
)

const (
	// exitGrace is how long a server has to end by itself.
	exitGrace = time.Second
	// maxTools also ends a list whose pages go on for ever.
	maxTools = 10_000
)

// minStartTimeout leaves npx time to fetch a server whose calls have a short time-out.
var minStartTimeout = 30 * time.Second

// link is one run of a server, or one session with it.
type link struct {
	session *mcp.ClientSession
	tools   []*mcp.Tool
	// version is the protocol version that the server named when the session began.
	version atomic.Pointer[string]
	// lifetime ends when the link is dropped, which frees its process or connections.
	lifetime context.Context
	drop     context.CancelFunc
	// explain adds what the transport knows about a failure, once lifetime has ended.
	explain func(error) error
}

// timeoutError means that a server gave no answer in time.
type timeoutError struct{ words.Phrase }

func (e timeoutError) Unwrap() error { return e.Phrase }

// abandon ends the link, and says why it failed.
func (l *link) abandon(err error) error {
	l.drop()
	if errors.As(err, new(timeoutError)) {
		return err
	}
	return l.explain(err)
}

// withTimeout returns on time even if do does not: a write to a server that has stopped reading
// ignores its context, and ends only with the link.
func withTimeout[T any](ctx context.Context, limit time.Duration, do func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeoutError{words.New("mcp.cause.timeout", "time", limit.String())})
	defer cancel()
	var value, none T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = do(ctx)
	}()
	select {
	case <-done:
		if err == nil || ctx.Err() == nil {
			return value, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}

func (s *server) connect(ctx context.Context) (*link, error) {
	l := &link{}
	l.lifetime, l.drop = context.WithCancel(s.lifetime)
	open := s.overHTTP
	if s.Command != "" {
		open = s.overStdio
	}
	transport, err := open(l)
	if err != nil {
		l.drop()
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "yourcall", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		// Left on, the SDK answers a request for input by sending the call again.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	s.running.Add(1)
	l.tools, err = withTimeout(ctx, max(s.timeout, minStartTimeout), func(ctx context.Context) (_ []*mcp.Tool, err error) {
		defer s.running.Done()
		if l.session, err = client.Connect(ctx, exactTransport{transport, l}, nil); err != nil {
			return nil, err
		}
		s.running.Go(func() {
			_ = l.session.Wait()
			l.drop()
		})
		s.running.Go(func() {
			<-l.lifetime.Done()
			_ = l.session.Close()
		})
		return list(ctx, l.session)
	})
	if err != nil {
		return nil, l.abandon(err)
	}
	return l, nil
}

func list(ctx context.Context, session *mcp.ClientSession) ([]*mcp.Tool, error) {
	if capabilities := session.InitializeResult().Capabilities; capabilities != nil && capabilities.Tools == nil {
		return nil, nil
	}
	var all []*mcp.Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if all = append(all, tool); len(all) > maxTools {
			return nil, words.New("mcp.cause.too_many", "limit", strconv.Itoa(maxTools))
		}
	}
	return all, nil
}
