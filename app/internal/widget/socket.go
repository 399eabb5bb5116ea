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
	// silence is how long a socket may say nothing, pings included, before it is replaced. A page is
	// not told when a connection dies without closing.
	silence = 50 * time.Second
)

// socket keeps one conversation connected until it is closed or refused.
type socket struct {
	w        *Widget
	conn     ui.Value
	handlers []ui.Func
	seq      int64
	// synced means that this connection has had its snapshot, and heard that it is not silent.
	synced, heard bool
	closed        bool
	failures      int
	timer         int // the next attempt, or the check for silence
}

func (s *socket) base() string { return strings.TrimRight(s.w.config.Server, "/") }

func (s *socket) dial() {
	w := s.w
	opened := attempt(func() {
		// Checked as given: without its slashes, a bare "http://" would mean the page's own origin.
		w.window.Get("URL").New(w.config.Server, w.document.Get("baseURI"))
		address := w.window.Get("URL").New(s.base()+"/ws", w.document.Get("baseURI"))
		address.Set("protocol", strings.Replace(address.Get("protocol").String(), "http", "ws", 1))
		s.conn = w.window.Get("WebSocket").New(address.Get("href"))
	})
	if !opened {
		s.lose(words.New("link.address", "server", w.config.Server), true)
		return
	}
	s.handle("onopen", func(ui.Value) {
		s.write(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: w.conversation, Token: w.config.Token})
	})
	s.handle("onmessage", func(event ui.Value) { s.receive(event.Get("data").String()) })
	s.handle("onclose", func(ui.Value) { s.dropped() })
	s.heard = false
	s.listen()
}

func (s *socket) handle(name string, run func(event ui.Value)) {
	f := ui.FuncOf(func(_ ui.Value, args []ui.Value) any {
		run(args[0])
		return nil
	})
	s.conn.Set(name, f)
	s.handlers = append(s.handlers, f)
}

func (s *socket) listen() {
	s.timer = s.w.after(silence, func() {
		if s.heard {
			s.heard = false
			s.listen()
		} else if s.synced {
			s.startOver()
		} else {
			s.dropped()
		}
	})
}

func (s *socket) receive(frame string) {
	var event wire.Event
	err := json.Unmarshal([]byte(frame), &event)
	s.heard = true
	switch {
	case err != nil:
		s.dropped()
		return
	case event.Type == wire.Refused && event.Problem != nil:
		s.lose(*event.Problem, true)
		return
	case event.Type == wire.Snapshot:
		s.synced, s.failures, s.seq = true, 0, event.Seq
	case event.Seq == 0:
	case event.Seq <= s.seq:
		return
	case event.Seq > s.seq+1:
		s.startOver()
		return
	default:
		s.seq = event.Seq
	}
	s.w.receive(event)
}

// startOver gets a new snapshot, over a new connection.
func (s *socket) startOver() {
	s.w.post(machine.Reconnecting{})
	s.redial()
}

func (s *socket) redial() {
	s.hangUp()
	s.dial()
}

// dropped finds out why a socket closed. A page cannot see the 403 that a foreign origin gets, so
// it asks the server's /status.
func (s *socket) dropped() {
	w, synced := s.w, s.synced
	s.hangUp()
	if synced || s.failures > 0 {
		s.lose(words.New("link.offline"), false)
		return
	}
	unreachable := func() { s.lose(words.New("link.unreachable", "server", w.config.Server), false) }
	options := map[string]any{"signal": w.window.Get("AbortSignal").Call("timeout", lastRetry.Milliseconds())}
	w.await(w.window.Call("fetch", s.base()+"/status", options), func(response ui.Value, ok bool) {
		if !ok {
			unreachable()
			return
		}
		w.await(response.Call("json"), func(status ui.Value, ok bool) {
			if ok && status.Type() == ui.TypeObject && status.Get("originAllowed").Equal(ui.ValueOf(false)) {
				s.lose(words.New("link.origin", "origin", w.window.Get("origin").String()), true)
			} else {
				unreachable()
			}
		})
	})
}

func (s *socket) lose(why words.Phrase, final bool) {
	if s.closed {
		return
	}
	s.hangUp()
	if !final {
		wait := min(firstRetry<<min(s.failures, 8), lastRetry)
		s.failures++
		s.timer = s.w.after(wait/2+rand.N(wait/2), s.dial)
	}
	s.w.post(machine.Lost{Why: why, Final: final})
}

func (s *socket) send(request wire.Request) {
	if s.synced {
		s.write(request)
	}
}

func (s *socket) write(request wire.Request) {
	if frame, err := json.Marshal(request); err == nil {
		s.conn.Call("send", string(frame))
	}
}

func (s *socket) hangUp() {
	s.w.cancel(s.timer)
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
	s.conn, s.handlers, s.synced = nil, nil, false
}

func (s *socket) close() {
	s.closed = true
	s.hangUp()
}
