//go:build !js

package linktest

import (
	"encoding/json"
	"net"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

// socket is a websocket to the server, with a failing link between it and its tab. Like TCP, the
// link keeps frames in order and leaves no gaps: once a direction loses a frame, it loses the rest.
type socket struct {
	*tab
	number       int
	conversation string
	up, down     direction
	pipe         pipe
	conn         *websocket.Conn

	// What the page knows of it.
	synced, heard bool
	seq           int64
	written       []*request
}

// direction is one direction of a link.
type direction struct {
	dead bool
	busy time.Duration // until when earlier frames, or a stall, hold the next one up
}

func (s *socket) travel(l *direction, arrive func()) {
	w := s.w
	l.busy = max(l.busy, w.now()+w.between(s.latency/2, s.latency)) + w.between(time.Microsecond, ms)
	w.after(l.busy-w.now(), func() {
		if !l.dead {
			arrive()
		}
	})
}

// toPage delivers to the page, unless it has left this socket by then.
func (s *socket) toPage(arrive func()) {
	s.travel(&s.down, func() {
		if s.socket == s {
			arrive()
		}
	})
}

func (s *socket) connect() {
	w := s.w
	if w.host.handler == nil || w.now() < s.offlineUntil {
		s.toPage(s.dropped)
		return
	}
	near, far := newPipe()
	w.host.listener <- far
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return near, nil }}
	conn, response, err := dialer.Dial("ws://127.0.0.1/ws", nil)
	w.must(err)
	w.must(response.Body.Close())
	s.pipe, s.conn = near, conn
	w.host.sockets = append(w.host.sockets, s)
	conn.SetPingHandler(func(data string) error {
		w.report(s.number, func() {
			s.travel(&s.down, func() {
				s.travel(&s.up, func() { _ = conn.WriteMessage(websocket.PongMessage, []byte(data)) })
			})
		})
		return nil
	})
	conn.SetCloseHandler(func(int, string) error { return nil })
	go s.read()
	s.toPage(func() { s.write(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: s.conversation}) })
}

func (s *socket) read() {
	w := s.w
	for {
		_, frame, err := s.conn.ReadMessage()
		if err != nil {
			w.report(s.number, func() { s.toPage(s.dropped) })
			return
		}
		w.report(s.number, func() {
			var event wire.Event
			w.must(json.Unmarshal(frame, &event))
			w.noteServerEvent(s, event)
			turn := w.latestTurn(s.conversation)
			s.toPage(func() { s.receive(event, turn) })
		})
	}
}

func (s *socket) write(request wire.Request) {
	s.travel(&s.up, func() {
		if s.conn.WriteJSON(request) == nil {
			s.w.noteArrival(s, request)
		}
	})
}

// hangUp closes the page's end. The frames that it has written still travel.
func (s *socket) hangUp() { s.travel(&s.up, s.closeServerEnd) }

func (s *socket) closeServerEnd() {
	if s.conn != nil {
		_ = s.pipe.Close()
	}
}

// cut loses all that is on its way, and both ends notice.
func (s *socket) cut() {
	s.up.dead, s.down.dead = true, true
	s.closeServerEnd()
	s.w.after(s.w.between(ms, 50*ms), func() {
		if s.socket == s {
			s.dropped()
		}
	})
}

// failLink does one of the things that networks do to a tab's socket.
func (t *tab) failLink() {
	w, s := t.w, t.socket
	if s == nil || s.conn == nil {
		return
	}
	stall := w.now() + pick(w, w.between(300*ms, 3*time.Second), w.between(3*time.Second, 30*time.Second))
	failure := pick(w, linkCut, linkOffline, linkDeadUp, linkDeadDown, linkDead, linkHalfClosed, linkStallsUp, linkStallsUp, linkStallsDown)
	switch failure {
	case linkCut:
		s.cut()
	case linkOffline:
		t.offlineUntil = stall
		s.cut()
	case linkDeadUp:
		s.up.dead = true
	case linkDeadDown:
		s.down.dead = true
	case linkDead:
		s.up.dead, s.down.dead = true, true
	case linkHalfClosed:
		s.up.dead = true
		w.after(stall-w.now(), s.pipe.closeWrite)
	case linkStallsUp:
		s.up.busy = max(s.up.busy, stall)
	case linkStallsDown:
		s.down.busy = max(s.down.busy, stall)
	}
	w.count(failure)
	w.logf("%s: %s (socket %d)", t, failure, s.number)
}
