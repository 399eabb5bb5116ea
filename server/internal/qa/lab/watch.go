package lab

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxReportBytes = 1 << 20
	pingEvery      = 20 * time.Second
	patience       = 3 * pingEvery
	// frameGap batches a fast stream, so that the timeline costs the measured page little.
	frameGap = 50 * time.Millisecond
)

// frame goes to every window of a run, whenever the run changes.
type frame struct {
	Entries []entry `json:"entries,omitempty"`
	// From is the number to ask for after a lost socket.
	From   int    `json:"from"`
	Status status `json:"status"`
}

type status struct {
	Streaming bool `json:"streaming"`
	Paused    bool `json:"paused"`
	Stalled   bool `json:"stalled"`
	Offline   bool `json:"offline"`
	Held      bool `json:"held"`
	// Due names the chunk that is being kept back.
	Due string `json:"due"`
	// Chat means that a window shows the chat, and Device is that window's user agent.
	Chat   bool   `json:"chat"`
	Device string `json:"device"`
	// Ended says why the run is over, and Next is the run that took its place.
	Ended string `json:"ended"`
	Next  string `json:"next"`
}

// report comes from a window. Only the chat's own has anything but a Control to tell.
type report struct {
	Control *control `json:"control"`
	// Now is the window's clock as it sends, and each entry's At is by that clock.
	Now          float64 `json:"now"`
	Entries      []entry `json:"entries"`
	Conversation string  `json:"conversation"`
}

// The lab's routes have checked the Origin.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

// watch serves a window's socket. The query has the first entry that it lacks, and says whether
// it shows the chat.
func (r *run) watch(w http.ResponseWriter, request *http.Request) {
	from, _ := strconv.Atoi(request.URL.Query().Get("from")) // without one, from the start
	chats, admitted := 0, false
	if request.URL.Query().Has("chat") {
		chats = 1
	}
	r.change(func() {
		if admitted = r.windows < maxWindows; admitted {
			r.windows, r.chats = r.windows+1, r.chats+chats
		}
		if admitted && chats > 0 {
			r.device = clip(request.UserAgent(), maxText)
		}
	})
	if !admitted {
		http.Error(w, fmt.Sprintf("This run has ended, or has %d windows already.", maxWindows), http.StatusServiceUnavailable)
		return
	}
	defer r.change(func() { r.windows, r.chats, r.seen = r.windows-1, r.chats-chats, time.Now() })

	conn, err := upgrader.Upgrade(w, request, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer conn.Close()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		r.listen(conn, chats > 0)
	}()
	r.tell(conn, from, gone)
}

func (r *run) tell(conn *websocket.Conn, from int, gone <-chan struct{}) {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		f, changed := r.frame(from)
		_ = conn.SetWriteDeadline(time.Now().Add(patience))
		if conn.WriteJSON(f) != nil || f.Status.Ended != "" {
			return
		}
		from = f.From
		time.Sleep(frameGap)
		select {
		case <-changed:
		case <-ping.C:
			_ = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(patience)) // the next write fails too
		case <-gone:
			return
		}
	}
}

func (r *run) frame(from int) (f frame, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.Entries, f.From = r.timeline.since(from)
	f.Status = status{
		Streaming: r.current() != nil, Paused: r.paused, Stalled: r.stalls > 0, Offline: r.outages > 0,
		Chat: r.chats > 0, Device: r.device, Ended: r.ended, Next: r.next,
	}
	if p := r.current(); p != nil && p.due != nil {
		f.Status.Due, f.Status.Held = p.due.Name, p.held
	}
	return f, r.changed
}

func (r *run) listen(conn *websocket.Conn, showsChat bool) {
	conn.SetReadLimit(maxReportBytes)
	alive := func(string) error { return conn.SetReadDeadline(time.Now().Add(patience)) }
	conn.SetPongHandler(alive)
	window := newClock()
	for alive("") == nil {
		var told report
		if conn.ReadJSON(&told) != nil {
			return
		}
		r.change(func() {
			if showsChat {
				r.observe(told, &window)
			}
			if told.Control != nil {
				r.obey(*told.Control)
			}
		})
	}
}

func (r *run) observe(told report, window *clock) {
	if told.Conversation != "" {
		r.conversation = told.Conversation
	}
	now := r.now()
	window.offset = min(window.offset, now-told.Now)
	for _, e := range told.Entries {
		if slices.Contains([]kind{kindState, kindKey, kindFocus, kindSpeech}, e.Kind) {
			window.last = min(max(e.At+window.offset, window.last), now)
			r.timeline.add(entry{At: window.last, Kind: e.Kind, Text: e.Text, Detail: e.Detail, Focus: e.Focus})
		}
	}
}

// clock turns a window's times into the run's. Its offset is the least gap seen between a report
// being sent and arriving, so a time is late by the fastest trip and never early: what the page
// did about a chunk cannot be listed before that chunk.
type clock struct {
	offset float64
	last   float64 // keeps the window's entries in order when the offset improves
}

func newClock() clock { return clock{offset: math.Inf(1)} }
