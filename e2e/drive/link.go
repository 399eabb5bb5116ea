package drive

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

// Link is a proxy on loopback between the browser and a server. It records what the widget's
// sockets carry, and can hold their frames back or lose them. Pages and files always pass.
type Link struct {
	// URL is the server's address by way of the link. It has no final slash.
	URL string

	server *url.URL
	mu     sync.Mutex
	// released is signalled when held becomes false.
	released       *sync.Cond
	held, refusing bool
	sockets        []*linkSocket
	requests       []wire.Request
	events         []wire.Event
}

type linkSocket struct {
	page, server *websocket.Conn
	// A dead socket carries nothing, and a deaf one carries nothing to the widget.
	dead, deaf bool
}

// NewLink starts a link to a server, until the test ends.
func NewLink(t testing.TB, server *Server) *Link {
	t.Helper()
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{server: address}
	l.released = sync.NewCond(&l.mu)
	files := httputil.NewSingleHostReverseProxy(address)
	files.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	routes := http.NewServeMux()
	routes.Handle("/", files)
	routes.HandleFunc("/ws", l.connect)
	proxy := httptest.NewServer(routes)
	l.URL = proxy.URL
	t.Cleanup(func() {
		l.Refuse()
		l.Cut()
		l.Release()
		proxy.Close()
	})
	return l
}

func (l *Link) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// Hold keeps the widget's requests in the link until Release, as a slow network does.
func (l *Link) Hold() { l.locked(func() { l.held = true }) }

// Release delivers the requests that were held, in order.
func (l *Link) Release() {
	l.locked(func() { l.held = false })
	l.released.Broadcast()
}

// Deaden makes the sockets that are open now lose every frame, with no sign to either end.
func (l *Link) Deaden() {
	l.locked(func() {
		for _, s := range l.sockets {
			s.dead = true
		}
	})
}

// Deafen makes the sockets that are open now lose the server's events. Requests still arrive.
func (l *Link) Deafen() {
	l.locked(func() {
		for _, s := range l.sockets {
			s.deaf = true
		}
	})
}

// Cut closes the sockets that are open now.
func (l *Link) Cut() {
	l.locked(func() {
		for _, s := range l.sockets {
			s.dead = true
			s.page.Close()
			s.server.Close()
		}
		l.sockets = nil
	})
}

// Refuse turns new sockets away until Accept.
func (l *Link) Refuse() { l.locked(func() { l.refusing = true }) }

// Accept lets new sockets through again.
func (l *Link) Accept() { l.locked(func() { l.refusing = false }) }

// Requests returns all that the widget has sent, delivered or not.
func (l *Link) Requests() []wire.Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// Events returns all that has been passed on to the widget.
func (l *Link) Events() []wire.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

func (l *Link) connect(w http.ResponseWriter, r *http.Request) {
	s := l.open(w, r)
	if s == nil {
		return
	}
	// The default handler answers a close frame, which a dead socket would not.
	s.page.SetCloseHandler(func(int, string) error { return nil })
	// The queue lets requests be recorded while earlier ones are held.
	queue := make(chan []byte, 4096)
	defer close(queue)
	go l.passRequests(s, queue)
	go l.passEvents(s)
	for {
		var request wire.Request
		_, frame, err := s.page.ReadMessage()
		if err != nil || json.Unmarshal(frame, &request) != nil {
			return
		}
		l.locked(func() { l.requests = append(l.requests, request) })
		queue <- frame
	}
}

// open holds the lock throughout, so that no socket slips in between Refuse and Cut.
func (l *Link) open(w http.ResponseWriter, r *http.Request) *linkSocket {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusing {
		w.WriteHeader(http.StatusServiceUnavailable)
		return nil
	}
	server, response, err := new(websocket.Dialer).Dial("ws://"+l.server.Host+"/ws", nil)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return nil
	}
	response.Body.Close()
	page, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		server.Close()
		return nil
	}
	s := &linkSocket{page: page, server: server}
	l.sockets = append(l.sockets, s)
	return s
}

func (l *Link) passRequests(s *linkSocket, queue <-chan []byte) {
	defer l.hangUp(s, s.server)
	for frame := range queue {
		l.mu.Lock()
		for l.held {
			l.released.Wait()
		}
		dead := s.dead
		l.mu.Unlock()
		if !dead {
			_ = s.server.WriteMessage(websocket.TextMessage, frame) // passEvents notices a server that has gone
		}
	}
}

func (l *Link) passEvents(s *linkSocket) {
	defer l.hangUp(s, s.page)
	for {
		var event wire.Event
		_, frame, err := s.server.ReadMessage()
		if err != nil || json.Unmarshal(frame, &event) != nil {
			return
		}
		l.mu.Lock()
		lost := s.dead || s.deaf
		if !lost {
			l.events = append(l.events, event)
		}
		l.mu.Unlock()
		if !lost {
			_ = s.page.WriteMessage(websocket.TextMessage, frame) // connect notices a page that has gone
		}
	}
}

// hangUp tells one end that the other has gone, unless the socket is dead.
func (l *Link) hangUp(s *linkSocket, end *websocket.Conn) {
	l.locked(func() {
		if !s.dead {
			end.Close()
		}
	})
}
