package widget

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const (
	firstRetry, lastRetry = 200 * time.Millisecond, 3 * time.Second
	// maxSilence is how long a socket may say nothing, pings included, before it is replaced. A page is
	// not told when a connection dies without closing.
	maxSilence = 50 * time.Second
	// openTime is how long a socket may take to open, at first. A proxy may have given it to a frozen server.
	openTime = 6 * time.Second
)

// socket keeps one conversation connected until it is closed or refused.
type socket struct {
	*page
	server, token, conversation string
	// deliver takes the server's events, and post the news that the connection is lost or replaced.
	deliver func(wire.Event)
	post    func(machine.Event)

	// onHello is called when a Hello has left.
	onHello func()
	// noteUser sees each event first, and reports whether it has replaced this socket.
	noteUser func(wire.Event) bool
	// onConnect gets each connection's first snapshot, in place of deliver. onDisconnect follows when that
	// connection ends.
	onConnect    func(*socket, wire.Event)
	onDisconnect func()

	// answers has, by request ID, what to call with the answers that are not for the machine.
	answers map[string]func(wire.Event)
	// holding keeps back each request but a no, in held, until release.
	holding bool
	held    []wire.Request

	conn     ui.Value
	handlers []ui.Func
	seq      int64
	synced   bool // this connection has had its snapshot
	active   bool // a frame has come since the last check for silence
	closed   bool
	failures int
	timer    int // the next attempt, or the check for silence
}

func (s *socket) base() string { return strings.TrimRight(s.server, "/") }

// openSocket returns nil if the server's address cannot be used.
func openSocket(document ui.Value, server string) (conn ui.Value) {
	window, page := document.Get("defaultView"), document.Get("baseURI")
	attempt(func() {
		// Checked as given: without its slashes, a bare "http://" would mean the page's own origin.
		window.Get("URL").New(server, page)
		address := window.Get("URL").New(strings.TrimRight(server, "/")+"/ws", page)
		address.Set("protocol", strings.Replace(address.Get("protocol").String(), "http", "ws", 1))
		conn = window.Get("WebSocket").New(address.Get("href"))
	})
	return conn
}

func (s *socket) dial() {
	if s.conn == nil { // the first may have been opened early
		s.conn = openSocket(s.document, s.server)
	}
	if s.conn == nil {
		s.fail(words.New("link.address", "server", s.server), true)
		return
	}
	s.handle("onopen", func(ui.Value) {
		s.cancel(s.timer)
		s.watchForSilence()
		s.write(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: s.conversation, Token: s.token, Pages: true})
		s.onHello()
	})
	s.handle("onmessage", func(event ui.Value) { s.receive(event.Get("data").String()) })
	s.handle("onclose", func(ui.Value) { s.dropped() })
	s.active = false
	s.timer = s.after(min(openTime*time.Duration(1+s.failures), maxSilence), s.dropped)
}

func (s *socket) handle(name string, run func(event ui.Value)) {
	f := ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
		run(args[0])
		return nil
	})
	s.conn.Set(name, f)
	s.handlers = append(s.handlers, f)
}

func (s *socket) watchForSilence() {
	s.timer = s.after(maxSilence, func() {
		if s.active {
			s.active = false
			s.watchForSilence()
		} else if s.synced {
			s.resync()
		} else {
			s.dropped()
		}
	})
}

func (s *socket) receive(frame string) {
	var event wire.Event
	err := json.Unmarshal([]byte(frame), &event)
	s.active = true
	switch {
	case err != nil:
		s.dropped()
		return
	case s.noteUser(event):
		return
	case event.Type == wire.Refused && event.Problem != nil:
		s.fail(*event.Problem, !event.Temporary)
		return
	case event.Type == wire.Snapshot && !s.synced:
		s.synced, s.failures, s.seq, s.answers = true, 0, event.Seq, map[string]func(wire.Event){}
		s.onConnect(s, event)
		return
	case event.Type == wire.Snapshot:
		s.seq = event.Seq
	case event.Seq == 0 && s.answers[event.By] != nil:
		answer := s.answers[event.By]
		delete(s.answers, event.By)
		answer(event)
		return
	case event.Seq == 0:
	case event.Seq <= s.seq:
		return
	case event.Seq > s.seq+1:
		s.resync()
		return
	default:
		s.seq = event.Seq
	}
	s.deliver(event)
}

// resync gets a new snapshot, over a new connection.
func (s *socket) resync() {
	s.post(machine.Reconnecting{})
	s.redial()
}

func (s *socket) redial() {
	s.disconnect()
	s.dial()
}

// dropped finds out why a socket closed. A page cannot see the 403 that a foreign origin gets, so
// it asks the server's /status.
func (s *socket) dropped() {
	synced := s.synced
	s.disconnect()
	if synced || s.failures > 0 {
		s.fail(words.New("link.offline"), false)
		return
	}
	unreachable := func() { s.fail(words.New("link.unreachable", "server", s.server), false) }
	options := map[string]any{"signal": s.window.Get("AbortSignal").Call("timeout", lastRetry.Milliseconds())}
	s.await(s.window.Call("fetch", s.base()+"/status", options), func(response ui.Value, ok bool) {
		if !ok {
			unreachable()
			return
		}
		s.await(response.Call("json"), func(status ui.Value, ok bool) {
			if ok && status.Type() == ui.TypeObject && status.Get("originAllowed").Equal(ui.ValueOf(false)) {
				s.fail(words.New("link.origin", "origin", s.window.Get("origin").String()), true)
			} else {
				unreachable()
			}
		})
	})
}

// fail reports a lost connection and, unless that is final, tries again after a wait.
func (s *socket) fail(why words.Phrase, final bool) {
	if s.closed {
		return
	}
	s.disconnect()
	if !final {
		wait := min(firstRetry<<min(s.failures, 8), lastRetry)
		s.failures++
		s.timer = s.after(wait/2+rand.N(wait/2), s.dial)
	}
	s.post(machine.Lost{Why: why, Final: final})
}

func (s *socket) send(request wire.Request) {
	if s.holding && !request.SaysNo() {
		s.held = append(s.held, request)
	} else if s.synced {
		s.write(request)
	}
}

func (s *socket) release() {
	for _, request := range s.held {
		s.write(request)
	}
	s.holding, s.held = false, nil
}

// call sends a request that the machine does not know of. If the connection ends first, no answer comes.
func (s *socket) call(request wire.Request, answer func(wire.Event)) {
	if s.synced {
		request.ID = randomID(8)
		s.answers[request.ID] = answer
		s.write(request)
	}
}

func (s *socket) write(request wire.Request) {
	if frame, err := json.Marshal(request); err == nil {
		s.conn.Call("send", string(frame))
	}
}

func (s *socket) disconnect() {
	s.cancel(s.timer)
	if s.conn == nil {
		return
	}
	for _, name := range []string{"onopen", "onmessage", "onclose"} {
		s.conn.Set(name, nil)
	}
	for _, f := range s.handlers {
		f.Release()
	}
	s.conn.Call("close")
	synced := s.synced
	if s.conn, s.handlers, s.synced, s.holding, s.held = nil, nil, false, false, nil; synced {
		s.onDisconnect()
	}
}

func (s *socket) close() {
	s.closed = true
	s.disconnect()
}
