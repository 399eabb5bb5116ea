// Package server puts the yourcall gate and widget in your own net/http server.
//
//	chat, err := server.New(server.Config{Data: "data", Agent: agent, Tools: tools, User: whoIs})
//	mux.Handle("/chat/", http.StripPrefix("/chat", chat))
//
// A page then needs two lines:
//
//	<script type="module" src="/chat/yourcall.js"></script>
//	<yourcall-chat server="/chat"></yourcall-chat>
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/hook"
	"github.com/yourcall/yourcall/server/internal/logs"
	"github.com/yourcall/yourcall/server/internal/metrics"
	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/web/assets"
	"github.com/yourcall/yourcall/server/internal/web/signin"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

// Handler serves /ws, /status, /healthz, /yourcall.js and the files beside it. Mount it under a prefix with
// http.StripPrefix.
type Handler struct {
	ws, status, widget http.Handler

	journal  journal
	gate     *runner.Pool
	sockets  *socket.Server
	metrics  *metrics.Metrics
	stopping atomic.Bool
	close    func() error
}

// closers holds what to close, in the order in which it was opened.
type closers []func() error

func (c *closers) add(closer func() error) { *c = append(*c, closer) }

func (c *closers) closeAll() (err error) {
	for _, closer := range slices.Backward(*c) {
		err = errors.Join(err, closer())
	}
	return err
}

// New opens the journal and the tools, and starts the gate.
func New(config Config) (*Handler, error) { return NewContext(context.Background(), config) }

// NewContext is New, except that it stops waiting for MCP servers to start when ctx ends. Once it
// has returned, ctx has no effect on the Handler.
func NewContext(ctx context.Context, config Config) (*Handler, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	policy, err := config.accessPolicy()
	if err != nil {
		return nil, err
	}
	config.Log = logs.Redacting(cmp.Or(config.Log, slog.Default()))
	opened, hooks, measured := &closers{}, hook.From(ctx), metrics.New()
	var signIn *signin.Service
	if config.SignInURL != "" {
		if signIn, err = signin.New(config.SignInURL); err != nil {
			return nil, fmt.Errorf("server: Config.SignInURL: %w", err)
		}
		opened.add(signIn.Close)
	}
	g, book, err := openGate(ctx, config, hooks, measured, opened)
	if err != nil {
		return nil, errors.Join(err, opened.closeAll())
	}
	// The sockets close before the gate: a request that a closing gate rejected would not be sent again.
	sockets := socket.New(socket.Config{
		Gate: g, User: config.namedUser, SignIn: signIn, Log: config.Log, Ping: config.Ping, MaxConnections: config.MaxConnections,
	})
	opened.add(func() error { sockets.Close(); return nil })
	hooks.Disconnect, hooks.Scenario = sockets.Disconnect, config.Agent.scenario
	h := &Handler{
		ws: policy.Sockets(sockets), status: http.HandlerFunc(policy.Status), widget: assets.Handler(),
		journal: book, gate: g, sockets: sockets, metrics: measured, close: sync.OnceValue(opened.closeAll),
	}
	h.addGauges()
	return h, nil
}

// openGate opens the journal, the tools and the gate. It adds each to opened, even if it then fails.
func openGate(ctx context.Context, config Config, hooks *hook.Hooks, measured *metrics.Metrics, opened *closers) (_ *runner.Pool, book journal, err error) {
	profile, err := jitter.Parse(config.Jitter)
	if err != nil {
		return nil, book, fmt.Errorf("server: Config.Jitter: %w", err)
	}
	agent, suggestions := hooks.Source, hooks.Suggestions
	if agent == nil {
		if config.Agent.source == nil {
			return nil, book, errors.New("server: Config.Agent is not set; use Live, Replay, or NewAgent with a function")
		}
		agent, suggestions = config.Agent.source(profile, config.Seed), config.Agent.suggestions
	}

	// The journal comes before the tools, so that a second server on its folder starts no MCP servers.
	if book, err = openJournal(ctx, config); err != nil {
		return nil, book, err
	}
	opened.add(book.Close)
	tools, err := openTools(ctx, config, opened)
	if err != nil {
		return nil, book, err
	}
	g, err := runner.Open(runner.Config{Store: measured.Store(book.Store), Shared: book.shared, Source: measured.Source(agent), Log: config.Log,
		Limits: config.Limits.ofRunner(), Keep: config.Limits.Keep, Config: gate.Config{
			Tools: tools.all, Settings: tools.settings, Suggestions: suggestions, Descriptions: config.descriptions(),
			AgentName: config.Agent.name, SkipConsent: config.Agent.skipConsent,
			HasSystemPrompt: config.Agent.hasSystemPrompt, SendsUser: config.Agent.sendsUser, OffersOnlyPageTools: config.Agent.offersOnlyPageTools,
			Expire: config.Expire, MaxSteps: config.MaxSteps, ContinueOnToolError: config.ContinueOnToolError, NoPermissions: hooks.NoPermissions,
			MoreTools: tools.awaited(),
		}})
	if err != nil {
		return nil, book, err
	}
	opened.add(func() error { g.Close(); return nil })
	tools.sendLateTo(g)
	return g, book, nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == "/ws":
		h.ws.ServeHTTP(w, r)
	case path == "/status":
		h.status.ServeHTTP(w, r)
	case path == "/healthz":
		h.health(w, r)
	case strings.HasPrefix(path, "/yourcall"):
		h.widget.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}
