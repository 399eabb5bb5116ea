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
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/service"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

// Config describes a Handler. Data, Agent and User are required.
type Config struct {
	// Data is the folder of the journal. It is made if need be, and serves one Handler at a time.
	Data  string
	Agent Agent
	Tools []Tool

	// User names the person behind a socket, from its upgrade request (cookies, headers, context)
	// and the element's token attribute. An error or an empty name refuses the socket. A
	// conversation, and every permission granted in it, belongs to the user who began it.
	//
	// It must rest on a credential, or be LocalUser: the Handler answers to any Host, so a func
	// that admits everyone also admits a site that points its own name at your server.
	User func(r *http.Request, token string) (string, error)
	// AllowOrigins lists the origins, besides the server's own, whose pages may connect.
	AllowOrigins []string

	// Expire is how long a proposal waits for its answer. Zero means 5 minutes.
	Expire time.Duration
	// MaxSteps caps the agent's responses in one turn. Zero means 25.
	MaxSteps int
	// Log gets failures of the journal and panics of tools. Nil means slog's default.
	Log *slog.Logger
}

// LocalUser is a Config.User for a server that only its own machine uses. It admits loopback
// clients that name a loopback host, all as one user. Behind a reverse proxy on the same
// machine, every client can look like that.
func LocalUser(r *http.Request, _ string) (string, error) {
	if !access.IsLoopback(r.RemoteAddr) || !access.IsLoopback(r.Host) {
		return "", errors.New("the client is not on this machine")
	}
	return service.Anonymous, nil
}

// Handler serves /ws, /status, /yourcall.js and the widget's wasm. Mount it under a prefix with
// http.StripPrefix.
type Handler struct {
	routes http.Handler
	close  func() error
}

// New opens the journal and starts the gate.
func New(config Config) (*Handler, error) {
	switch {
	case config.Data == "":
		return nil, errors.New("server: Config.Data is empty; name a folder for the journal")
	case config.Agent.source == nil:
		return nil, errors.New("server: Config.Agent is not set; use Live or Replay")
	case config.User == nil:
		return nil, errors.New("server: Config.User is nil; say who the user is, or use LocalUser")
	}
	policy := &access.Policy{AnyHost: true}
	for _, origin := range config.AllowOrigins {
		if err := policy.AllowOrigin(origin); err != nil {
			return nil, err
		}
	}
	settings := gate.Config{
		Source: config.Agent.source, Suggestions: config.Agent.suggestions, HasSystemPrompt: config.Agent.hasSystemPrompt,
		Expire: config.Expire, MaxSteps: config.MaxSteps, Log: config.Log,
	}
	for _, tool := range config.Tools {
		declared, err := tool.declare()
		if err != nil {
			return nil, err
		}
		settings.Tools = append(settings.Tools, declared)
	}

	book, err := journal.Open(config.Data)
	if err != nil {
		return nil, err
	}
	settings.Journal = book
	chat, err := service.Open(policy, settings, socket.Config{User: func(r *http.Request, token string) (string, error) {
		user, err := config.User(r, token)
		if err == nil && user == "" {
			err = errors.New("the user has no name")
		}
		return user, err
	}})
	if err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return &Handler{chat.Or(http.NotFoundHandler()), sync.OnceValue(func() error {
		chat.Close()
		return book.Close()
	})}, nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.routes.ServeHTTP(w, r) }

// Close cuts the sockets, stops running tools and closes the journal. It answers nothing: a
// waiting proposal is there again for the next Handler with the same Data.
func (h *Handler) Close() error { return h.close() }
