//go:build !js

package linktest

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// buffer is one direction of a pipe. A write never blocks, so no goroutine waits while it holds a
// mutex, which would stop synctest's clock.
type buffer struct {
	mu       sync.Mutex
	data     bytes.Buffer
	closed   bool
	deadline time.Time
	changed  chan struct{}
}

func (b *buffer) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// pipe is one end of a buffered connection in memory.
type pipe struct{ in, out *buffer }

func newPipe() (a, b pipe) {
	there, back := &buffer{changed: make(chan struct{}, 1)}, &buffer{changed: make(chan struct{}, 1)}
	return pipe{back, there}, pipe{there, back}
}

func (p pipe) Read(into []byte) (int, error) {
	for b := p.in; ; {
		b.mu.Lock()
		n, _ := b.data.Read(into)
		closed, deadline := b.closed, b.deadline
		b.mu.Unlock()
		switch {
		case n > 0:
			return n, nil
		case closed:
			return 0, io.EOF
		case deadline.IsZero():
			<-b.changed
		case !time.Now().Before(deadline):
			return 0, os.ErrDeadlineExceeded
		default:
			select {
			case <-b.changed:
			case <-time.After(time.Until(deadline)):
			}
		}
	}
}

func (p pipe) Write(data []byte) (n int, err error) {
	p.out.change(func() {
		if p.out.closed {
			err = io.ErrClosedPipe
		} else {
			n, err = p.out.data.Write(data)
		}
	})
	return n, err
}

func (p pipe) closeWrite() { p.out.change(func() { p.out.closed = true }) }

func (p pipe) Close() error {
	p.closeWrite()
	p.in.change(func() { p.in.closed = true })
	return nil
}

func (p pipe) SetReadDeadline(at time.Time) error {
	p.in.change(func() { p.in.deadline = at })
	return nil
}

func (p pipe) SetDeadline(at time.Time) error { return p.SetReadDeadline(at) }
func (pipe) SetWriteDeadline(time.Time) error { return nil }
func (pipe) LocalAddr() net.Addr              { return loopback }
func (pipe) RemoteAddr() net.Addr             { return loopback }

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 80}

// listener hands pipes to an http.Server.
type listener chan net.Conn

func (l listener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l listener) Close() error { close(l); return nil }
func (listener) Addr() net.Addr { return loopback }
