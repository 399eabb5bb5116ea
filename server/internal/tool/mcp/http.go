package mcp

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

const versionHeader, sessionHeader = "Mcp-Protocol-Version", "Mcp-Session-Id"

func (s *server) overHTTP(l *link) (mcp.Transport, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	// Requests outlast the link by a moment, so that the one that ends the session gets out.
	requestsCtx, cut := context.WithCancel(context.Background())
	pool := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	context.AfterFunc(l.lifetime, func() {
		time.AfterFunc(exitGrace, func() {
			cut()
			pool.CloseIdleConnections()
		})
	})
	// An error reaches the model and the journal, and the rest of an address may hold a key.
	l.explain = func(err error) error {
		var failed *url.Error
		if errors.As(err, &failed) {
			return words.New("mcp.cause.host", "host", address.Host).With("cause", words.Of(failed.Err))
		}
		if own := words.Of(err); own.Key != "" {
			return own
		}
		return errors.New(strings.NewReplacer(s.URL, address.Host, address.String(), address.Host).Replace(err.Error()))
	}
	return &mcp.StreamableClientTransport{
		Endpoint: s.URL, DisableStandaloneSSE: true,
		HTTPClient: &http.Client{
			Transport: &sender{pool, s.Headers, s.SendUser, &l.version, requestsCtx},
			CheckRedirect: func(next *http.Request, via []*http.Request) error {
				if next.URL.Host != address.Host || next.URL.Scheme != address.Scheme || len(via) > 3 {
					return words.New("mcp.cause.redirect")
				}
				return nil
			},
		},
	}, nil
}

// sender adds the file's headers to each request, and ends it with the link.
type sender struct {
	pool        http.RoundTripper
	headers     map[string]scalar
	sendUser    bool
	version     *atomic.Pointer[string]
	requestsCtx context.Context
}

func (s *sender) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(s.requestsCtx, cancel)
	context.AfterFunc(ctx, func() { stop() })
	request = request.Clone(ctx)
	for name, value := range s.headers {
		request.Header.Set(name, string(value))
	}
	// The SDK tells only a connection of its own what was agreed, and exactConnection is in between.
	if version := s.version.Load(); version != nil && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *version)
	}
	d, ofCall := ctx.Value(deliveryKey{}).(*delivery)
	if s.sendUser {
		// All users share the session, so the requests that belong to no call name nobody.
		if request.Header.Del(tool.UserHeader); ofCall {
			tool.SetUserHeader(request.Header, d.user)
		}
	}
	// Only a call's first request carries it. Later ones resume its reply, or cancel it.
	if ofCall && !d.begun.Swap(true) {
		return d.send(s.pool, request)
	}
	return s.pool.RoundTrip(request)
}

// delivery records what became of the request that carries a call. The SDK's errors do not tell a
// request that never arrived from one whose reply was lost.
type delivery struct {
	// user is whom the call is for.
	user  string
	begun atomic.Bool
	// refused means that no connection was made, or that the server answered with a 4xx status.
	refused atomic.Bool
	// sessionGone means that the server no longer knows the session, as after a restart.
	sessionGone atomic.Bool
	// taken means that the server began to answer.
	taken atomic.Bool
}

type deliveryKey struct{}

// watch returns the context in which to make the call.
func (d *delivery) watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, deliveryKey{}, d)
}

func (d *delivery) send(pool http.RoundTripper, request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := pool.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	status := 0
	if err == nil {
		status = response.StatusCode
	}
	d.refused.Store(!connected.Load() || status/100 == 4)
	d.sessionGone.Store(status == http.StatusNotFound && request.Header.Get(sessionHeader) != "")
	d.taken.Store(status/100 == 2)
	// After these redirects, the next request carries the call.
	d.begun.Store(status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect)
	return response, err
}
