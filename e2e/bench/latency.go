package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strings"
	"time"
)

// withSlowSockets returns another address of a server, at which a WebSocket's handshake and each of its
// requests take a round trip's time. Chromium's network emulation gives that latency only to HTTP.
func withSlowSockets(server string, roundTrip time.Duration) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	go func() {
		for {
			browser, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(browser, strings.TrimPrefix(server, "http://"), roundTrip)
		}
	}()
	return "http://" + listener.Addr().String(), func() { _ = listener.Close() }, nil
}

// relay ends when either side does. A trial notices a connection that fails.
func relay(browser net.Conn, address string, roundTrip time.Duration) {
	defer browser.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		const handshake = "GET /ws "
		requests := bufio.NewReader(browser)
		if start, _ := requests.Peek(len(handshake)); string(start) != handshake {
			roundTrip = 0
		}
		copyLate(server, requests, roundTrip)
	}()
	_, _ = io.Copy(browser, server)
}

// copyLate writes what it reads, each piece after the same delay.
func copyLate(to io.Writer, from io.Reader, delay time.Duration) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			pieces <- piece{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data)
	}
}
