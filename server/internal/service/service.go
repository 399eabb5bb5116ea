// Package service puts a gate and its sockets behind the routes that a widget needs.
package service

import (
	"errors"
	"net/http"
	"strings"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/web/assets"
	"github.com/yourcall/yourcall/server/internal/web/socket"
)

// Anonymous is the one identity that all users share where the server cannot tell them apart.
const Anonymous = "anonymous"

// Service serves /ws, /status and the widget's files. Several can run side by side, each with a
// journal of its own and under a path prefix.
type Service struct {
	Sockets *socket.Server

	gate       *gate.Gate
	policy     *access.Policy
	ws, widget http.Handler
}

// Open starts a gate and its sockets. With no sockets.User, anyone with the policy's token is
// Anonymous.
func Open(policy *access.Policy, config gate.Config, sockets socket.Config) (*Service, error) {
	g, err := gate.Open(config)
	if err != nil {
		return nil, err
	}
	sockets.Gate = g
	if sockets.User == nil {
		sockets.User = func(_ *http.Request, token string) (string, error) {
			if !policy.AdmitsToken(token) {
				return "", errors.New("wrong token")
			}
			return Anonymous, nil
		}
	}
	s := &Service{Sockets: socket.New(sockets), gate: g, policy: policy, widget: assets.Handler()}
	s.ws = policy.Sockets(s.Sockets)
	return s, nil
}

// Close stops the service, but not its journal. A waiting proposal stays waiting.
func (s *Service) Close() {
	// Sockets go first: a request that a closing gate rejected would not be sent again.
	s.Sockets.Close()
	s.gate.Close()
}

// Or serves the service's routes, and leaves every other path to next.
func (s *Service) Or(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/ws":
			s.ws.ServeHTTP(w, r)
		case path == "/status":
			s.policy.Status(w, r)
		case strings.HasPrefix(path, "/yourcall"):
			s.widget.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
