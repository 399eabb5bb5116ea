package mcptools

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s *server) overHTTP(l *link) (mcp.Transport, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	// Requests outlast the link by a moment, so that the one that ends the session gets out.
	cutOff, cut := context.WithCancel(context.Background())
	pool := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	context.AfterFunc(l.life, func() {
		time.AfterFunc(grace, func() {
			cut()
			pool.CloseIdleConnections()
		})
	})
	// An error reaches the model and the journal, and the rest of an address may hold a key.
	l.explain = func(err error) error {
		var failed *url.Error
		if errors.As(err, &failed) {
			return errors.New(address.Host + ": " + failed.Err.Error())
		}
		return errors.New(strings.NewReplacer(s.URL, address.Host, address.String(), address.Host).Replace(err.Error()))
	}
	return &mcp.StreamableClientTransport{
		Endpoint: s.URL, DisableStandaloneSSE: true,
		HTTPClient: &http.Client{
			Transport: &sender{pool, s.Headers, cutOff},
			CheckRedirect: func(next *http.Request, via []*http.Request) error {
				if next.URL.Host != address.Host || next.URL.Scheme != address.Scheme || len(via) > 3 {
					return errors.New("it redirects elsewhere; put that address in the file")
				}
				return nil
			},
		},
	}, nil
}

// sender adds the file's headers to each request, and ends it with the link.
type sender struct {
	pool    http.RoundTripper
	headers map[string]string
	cutOff  context.Context
}

func (s *sender) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(s.cutOff, cancel)
	context.AfterFunc(ctx, func() { stop() })
	request = request.Clone(ctx)
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	return s.pool.RoundTrip(request)
}
