// Package socket carries the wire protocol between widgets and a gate, over websockets.
package socket

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/runner"
	"github.com/yourcall/yourcall/server/internal/web/signin"
)

// The defaults of Config.
const (
	DefaultPing           = 20 * time.Second
	DefaultMaxConnections = 16384
	DefaultRequestRate    = 1000
)

const (
	helloBytes   = 32 << 10
	helloTimeout = 10 * time.Second
	// requestBurst is how many requests a socket may make before its rate counts.
	requestBurst = 5000
)

// Config says how sockets are served.
type Config struct {
	Gate *runner.Pool
	// User says whose socket it is, from the upgrade request and the Hello's token. An error
	// refuses it.
	User func(r *http.Request, token string) (string, error)
	// SignIn, if set, takes User's place. It is asked again before each request that can start anything.
	SignIn *signin.Service
	// Log gets the failures of SignIn. Nil means slog's default.
	Log            *slog.Logger
	Ping           time.Duration
	MaxConnections int
	RequestRate    rate.Limit // a second, for each socket
}

// Server is the handler of /ws. It checks neither Host nor Origin: put access.Policy.Sockets in front.
type Server struct {
	config   Config
	upgrader websocket.Upgrader
	large    chan struct{} // a slot for each large request that is in memory

	mu      sync.Mutex
	peers   map[*peer]place
	taken   int
	closed  bool
	serving sync.WaitGroup
}

// place is what a socket has joined, as far as that is known.
type place struct {
	conversation string
	tab          *runner.Tab
}

// New makes a server.
func New(config Config) *Server {
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Ping = cmp.Or(config.Ping, DefaultPing)
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	config.RequestRate = cmp.Or(config.RequestRate, DefaultRequestRate)
	return &Server{
		config: config, peers: map[*peer]place{}, large: make(chan struct{}, largeRequests),
		upgrader: websocket.Upgrader{
			HandshakeTimeout: helloTimeout, ReadBufferSize: 1024, WriteBufferSize: 16 << 10, WriteBufferPool: &sync.Pool{},
			CheckOrigin: func(*http.Request) bool { return true },
		},
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.admit() {
		w.Header().Set("Retry-After", "5")
		http.Error(w, "The server is shutting down, or has as many connections as it allows (--max-connections).",
			http.StatusServiceUnavailable)
		return
	}
	conn, err := s.upgrader.Upgrade(w, r, nil)
	if err != nil {
		s.forget(nil) // Upgrade has answered
		return
	}
	p := newPeer(conn)
	var current session
	defer func() { // also if User panics
		if current.tab == nil {
			p.finish()
			s.forget(p)
		}
	}()
	if s.track(p, place{}) {
		current = s.greet(p, r)
	}
	if current.tab != nil {
		// Returning lets net/http free the request and its buffers while the socket idles.
		go func() {
			s.serve(p, current)
			current.tab.Leave()
			p.finish()
			s.forget(p)
		}()
	}
}

func (s *Server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.taken >= s.config.MaxConnections {
		return false
	}
	s.taken++
	s.serving.Add(1)
	return true
}

// Count returns how many sockets are open.
func (s *Server) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken
}

// Limit returns how many may be.
func (s *Server) Limit() int { return s.config.MaxConnections }

func (s *Server) track(p *peer, at place) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers[p] = at
	return !s.closed
}

func (s *Server) forget(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
	s.taken--
	s.serving.Done()
}

// greet takes the Hello, and returns a session with no tab if the socket is to close.
func (s *Server) greet(p *peer, r *http.Request) session {
	p.conn.SetReadLimit(helloBytes)
	_ = p.conn.SetReadDeadline(time.Now().Add(helloTimeout))
	_, frame, err := p.conn.ReadMessage()
	if err != nil {
		return session{}
	}
	hello, err := Decode(frame)
	joined, err := s.join(p, r, hello, err)
	if problem, known := errors.AsType[words.Phrase](err); known {
		p.send(wire.Marshal(wire.Event{
			Type: wire.Refused, By: hello.ID, Problem: &problem, User: joined.user, Temporary: problem.Key == signInDown.Key || problem.Key == runner.JournalKey,
		}))
	}
	return joined
}

func (s *Server) join(p *peer, r *http.Request, hello wire.Request, unreadable error) (session, error) {
	switch {
	case unreadable != nil || hello.Type != wire.Hello:
		return session{}, words.New("gate.bad_request")
	case hello.Version < 1 || hello.Version > wire.Version:
		return session{}, words.New("gate.bad_version", "version", strconv.Itoa(hello.Version))
	}
	joined, err := s.identify(r, hello.Token)
	if err == nil {
		s.track(p, place{conversation: hello.Conversation})
		joined.tab, err = s.config.Gate.Join(joined.user, r.Header.Get("Origin"), hello.Conversation, p.send, runner.InPages(hello.Pages))
		s.track(p, place{hello.Conversation, joined.tab})
	}
	return joined, err
}

func (s *Server) serve(p *peer, current session) {
	tab := current.tab
	p.conn.SetReadLimit(MaxFrameBytes)
	p.keepAlive(s.config.Ping)
	limiter := rate.NewLimiter(s.config.RequestRate, requestBurst)
	slow := newQueue()
	defer slow.drain()
	turnQueued := false // a request that would begin a turn is in the queue
	for {
		frame, release, err := p.read(s.large)
		if err != nil {
			return
		}
		request, err := Decode(frame)
		reads := request.Type == wire.WantPayload || request.Type == wire.WantEarlier || request.Type == wire.WantConversations
		queued := slow.busy()
		turnQueued = turnQueued && queued
		switch {
		case err != nil:
			p.send(runner.Rejection(request.ID, words.New("gate.bad_request")))
		case s.config.SignIn != nil && request.LetsAgentGoOn(): // the no counts at once, and only the rest waits
			tab.HandleHeld(request)
			slow.add(0, func() {
				if s.recheck(p, current, "") {
					tab.GoOn(request.ID)
				}
			})
		case request.SaysNo(): // neither the rate nor a slow request holds it up
			tab.Handle(request)
			if turnQueued && request.Type == wire.Stop && request.Turn == "" { // it is meant for that turn too
				slow.add(0, func() { tab.Handle(wire.Request{Type: wire.Stop, ID: request.ID}) })
			}
		case request.Type == wire.Result: // the call has run, so its result must not be lost
			tab.Handle(request)
		case !limiter.Allow():
			p.send(runner.Rejection(request.ID, words.New("gate.rate")))
		case request.ReadsReply():
			slow.add(len(frame), func() {
				defer release()
				if !s.mustRecheck(request) || s.recheck(p, current, request.ID) {
					tab.ReadReply(request, p.awaitRoom)
				}
			})
			continue
		case queued || reads || s.mustRecheck(request) || request.Type == wire.Edit || request.Type == wire.Undo || request.Type == wire.Register:
			turnQueued = turnQueued || request.Type == wire.Send || request.Type == wire.Retry
			slow.add(len(frame), func() {
				defer release()
				if reads {
					p.awaitRoom()
				}
				if !s.mustRecheck(request) || s.recheck(p, current, request.ID) {
					tab.Handle(request)
				}
			})
			continue
		default:
			tab.Handle(request)
		}
		release()
	}
}

// Disconnect cuts a conversation's sockets, as a failing network would.
func (s *Server) Disconnect(conversation string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p, joined := range s.peers {
		if joined.conversation == conversation {
			p.cut()
		}
	}
}

// Shed takes no more sockets, and cuts those that can go on at another server: all but the ones whose
// page has tools for a turn that is under way here.
func (s *Server) Shed() {
	s.mu.Lock()
	s.closed = true
	all := maps.Clone(s.peers)
	s.mu.Unlock()
	for p, joined := range all {
		if joined.tab == nil || !joined.tab.Needed() {
			p.cut()
		}
	}
}

// Close ends every socket and refuses new ones. Waiting questions stay unanswered.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	for p := range s.peers {
		p.cut()
	}
	s.mu.Unlock()
	s.serving.Wait()
}
