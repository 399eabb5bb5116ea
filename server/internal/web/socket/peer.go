package socket

import (
	"bytes"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
)

const (
	// maxBacklog is how far a client may fall behind. Past it the socket is cut, and the
	// client starts again from a Snapshot.
	maxBacklog = 8 << 20
	// roomyBacklog is the backlog above which a request for more data waits.
	roomyBacklog = 512 << 10
	frameTimeout = time.Minute
	// A request above smallBytes waits for one of largeRequests slots, which bounds their memory.
	smallBytes    = 64 << 10
	largeRequests = 4
)

var alive = wire.Marshal(wire.Event{Type: wire.Alive})

// peer is one socket. It has a goroutine for writing only while there is something to write.
type peer struct {
	conn     *websocket.Conn
	patience time.Duration // for a sign of life
	gone     chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	queue   [][]byte
	backlog int
	writing bool
	closed  bool
	pinger  *time.Timer
}

func newPeer(conn *websocket.Conn) *peer {
	p := &peer{conn: conn, gone: make(chan struct{})}
	p.changed.L = &p.mu
	return p
}

// send queues a frame and never blocks.
func (p *peer) send(frame []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.backlog > maxBacklog {
		p.cutLocked()
	}
	if p.closed {
		return
	}
	p.queue = append(p.queue, frame)
	p.backlog += len(frame)
	if !p.writing {
		p.writing = true
		go p.write()
	}
}

func (p *peer) write() {
	for frame := p.next(); frame != nil; frame = p.next() {
		_ = p.conn.SetWriteDeadline(time.Now().Add(frameTimeout))
		if p.conn.WriteMessage(websocket.TextMessage, frame) != nil {
			p.cut()
		}
	}
}

func (p *peer) next() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	if len(p.queue) == 0 {
		p.queue, p.writing = nil, false
		return nil
	}
	frame := p.queue[0]
	p.queue[0], p.queue = nil, p.queue[1:]
	p.backlog -= len(frame)
	return frame
}

// awaitRoom lets a client ask for a long payload faster than it reads it.
func (p *peer) awaitRoom() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.backlog > roomyBacklog {
		p.changed.Wait()
	}
}

// keepAlive pings, so that proxies keep an idle socket and a dead one is found.
func (p *peer) keepAlive(interval time.Duration) {
	p.patience = 2*interval + frameTimeout
	p.conn.SetPongHandler(func(string) error { return p.conn.SetReadDeadline(time.Now().Add(p.patience)) })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pinger = time.AfterFunc(interval, func() {
		p.send(alive)
		_ = p.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(frameTimeout))
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.closed {
			p.pinger.Reset(interval)
		}
	})
}

// read returns the next frame, and what to call once it has been dealt with.
func (p *peer) read(slots chan struct{}) (frame []byte, release func(), err error) {
	_ = p.conn.SetReadDeadline(time.Now().Add(p.patience))
	_, reader, err := p.conn.NextReader()
	if err != nil {
		return nil, nil, err
	}
	if frame, err = io.ReadAll(io.LimitReader(reader, smallBytes)); err != nil || len(frame) < smallBytes {
		return frame, func() {}, err
	}
	select {
	case slots <- struct{}{}:
	case <-p.gone:
		return nil, nil, net.ErrClosed
	}
	// Pongs extend the read deadline, so it would not free the slot of a client that dawdles.
	limit := time.AfterFunc(frameTimeout, p.cut)
	defer limit.Stop()
	whole := bytes.NewBuffer(frame)
	if _, err := whole.ReadFrom(reader); err != nil {
		<-slots
		return nil, nil, err
	}
	return whole.Bytes(), func() { <-slots }, nil
}

// finish gives what is queued a moment to leave, and closes the socket.
func (p *peer) finish() {
	limit := time.AfterFunc(time.Second, p.cut)
	defer limit.Stop()
	p.mu.Lock()
	for p.writing {
		p.changed.Wait()
	}
	p.mu.Unlock()
	_ = p.conn.WriteControl(websocket.CloseMessage,
		websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
	p.cut()
}

func (p *peer) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cutLocked()
}

func (p *peer) cutLocked() {
	if p.pinger != nil {
		p.pinger.Stop()
	}
	if p.closed {
		return
	}
	p.closed, p.queue, p.backlog = true, nil, 0
	close(p.gone)
	p.changed.Broadcast()
	// Closing a TLS connection writes to it, which can block; this may be under a conversation's lock.
	go func() { _ = p.conn.Close() }()
}
