package socket

import (
	"context"
	"errors"
	"net/http"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/logs"
	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/web/signin"
)

// signInDown is the refusal that may pass, so that the widget tries again.
var signInDown = words.New("signin.unavailable")

// session is a socket whose user is known.
type session struct {
	tab  *runner.Tab
	user string
	// credentials are kept only if a sign-in service will be asked again.
	credentials signin.Credentials
}

// identify names a new socket's user. Its error is a words.Phrase.
func (s *Server) identify(r *http.Request, token string) (session, error) {
	if s.config.SignIn == nil {
		user, err := s.config.User(r, token)
		if err != nil {
			return session{}, words.New("gate.bad_token")
		}
		return session{user: user}, nil
	}
	credentials := signin.Credentials{Cookies: r.Header.Values("Cookie"), Token: token}
	user, err := s.signedIn(r.Context(), credentials)
	return session{user: user, credentials: credentials}, err
}

func (s *Server) signedIn(ctx context.Context, credentials signin.Credentials) (string, error) {
	user, err := s.config.SignIn.User(ctx, credentials)
	if errors.Is(err, signin.ErrSignedOut) {
		return "", words.New("signin.ended")
	} else if err != nil {
		s.config.Log.Error("cannot use the sign-in service", "error", logs.WithoutQuotes(err.Error()))
		return "", signInDown
	}
	return user, nil
}

// mustRecheck reports whether a request needs a sign-in that still holds. A no never does, and neither
// does declaring tools, or reading or keeping open the question that the socket was already given.
func (s *Server) mustRecheck(request wire.Request) bool {
	harmless := request.Type == wire.WantPayload || request.Type == wire.Extend || request.Type == wire.Register
	return s.config.SignIn != nil && !request.SaysNo() && !harmless
}

// recheck reports whether a socket's user is still signed in, and otherwise rejects the request. A
// socket whose sign-in has ended is closed, so that it is told no more and the widget connects with
// whatever cookies it has now.
func (s *Server) recheck(p *peer, current session, request string) bool {
	user, err := s.signedIn(context.Background(), current.credentials)
	if err == nil && user == current.user {
		return true
	}
	problem, _ := errors.AsType[words.Phrase](err)
	if problem.Key == signInDown.Key {
		p.send(runner.Rejection(request, problem))
		return false
	}
	p.send(runner.Rejection(request, words.New("signin.ended")))
	p.finish()
	return false
}
