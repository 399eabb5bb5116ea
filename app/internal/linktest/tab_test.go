//go:build !js

package linktest

import (
	"fmt"
	"time"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// These match the widget's timing for its socket.
const (
	firstRetry, lastRetry = 200 * ms, 3 * time.Second
	silence               = 50 * time.Second
)

// tab does for a machine what the widget does in a browser.
type tab struct {
	w            *world
	name         string
	latency      time.Duration
	offlineUntil time.Duration
	loads        int

	// These two are in sessionStorage, and so outlive a reload.
	chat    string
	storage []byte

	// visibleTurn is the turn that the person last saw going on in this chat.
	visibleTurn string

	*page
	socket *socket
}

// page is all that a reload loses.
type page struct {
	machine     machine.Machine
	transcript  transcript.Transcript
	permissions []wire.Permission
	loaded      time.Duration
	failures    int
	dials       int
	typing      bool
	repeatGuard repeatGuard
	pageHistory
}

func (t *tab) String() string { return t.name }

// clock is the page's own, which starts when it loads.
func (t *tab) clock() time.Duration { return t.w.now() - t.loaded }

// later runs a timer of the page's.
func (t *tab) later(wait time.Duration, do func()) {
	p := t.page
	t.w.after(wait, func() {
		if t.page == p {
			do()
		}
	})
}

func (t *tab) load() {
	t.loads++
	t.page = &page{machine: machine.New(fmt.Sprint(t.name, t.loads), machine.Options{}), loaded: t.w.now(), pageHistory: newPageHistory()}
	t.restore()
	t.dial()
}

func (t *tab) switchTo(chat string) {
	t.chat, t.visibleTurn, t.permissions, t.pageHistory = chat, "", nil, newPageHistory()
	t.transcript.Apply(wire.Event{Type: wire.Snapshot})
	t.post(switched(chat))
	t.dial()
}

// post runs an event through the machine, and carries out the effects.
func (t *tab) post(event machine.Event) {
	w, before := t.w, t.machine.Question.ID
	var effects []machine.Effect
	t.machine, effects = t.machine.Update(event)
	w.noteShownCalls(t)
	for _, effect := range effects {
		switch effect := effect.(type) {
		case machine.Request:
			w.noteRequest(t, effect.Request)
			if s := t.socket; s != nil && s.synced {
				w.noteWritten(s, effect.Request)
				s.write(effect.Request)
			}
		case machine.After:
			t.later(effect.Wait, func() { t.post(effect.Event) })
		case machine.AwaitFrame:
			t.later(10*ms, func() { t.post(machine.Shown{Epoch: effect.Epoch, At: t.clock()}) })
		case machine.Say:
			w.noteStatus(t, effect.Phrase, before)
		default:
			t.perform(effect)
		}
	}
}

func (t *tab) leaveSocket() {
	t.dials++
	if t.socket != nil {
		t.socket.hangUp()
		t.socket = nil
	}
}

func (t *tab) dial() {
	t.leaveSocket()
	t.w.sockets++
	s := &socket{tab: t, number: t.w.sockets, conversation: t.chat}
	t.socket = s
	s.travel(&s.up, s.connect)
	s.watchForSilence()
}

func (t *tab) redial() {
	t.w.logf("%s replaces its socket", t)
	t.leaveSocket()
	t.post(machine.Reconnecting{})
	t.dial()
}

func (t *tab) dropped() {
	t.leaveSocket()
	wait, dials := min(firstRetry<<min(t.failures, 8), lastRetry), t.dials
	t.failures++
	t.later(t.w.between(wait/2, wait), func() {
		if t.dials == dials {
			t.dial()
		}
	})
	t.post(machine.Lost{Why: words.New("link.offline")})
}

// watchForSilence replaces a socket that has gone silent.
func (s *socket) watchForSilence() {
	s.later(silence, func() {
		switch {
		case s.socket != s:
		case s.heard:
			s.heard = false
			s.watchForSilence()
		case s.synced:
			s.redial()
		default:
			s.dropped()
		}
	})
}

// receive takes an event, which the server sent during a turn.
func (s *socket) receive(event wire.Event, during *turn) {
	t, w := s.tab, s.w
	s.heard = true
	switch {
	case event.Type == wire.Alive:
		return
	case event.Type == wire.Snapshot:
		s.synced, t.failures, s.seq = true, 0, event.Seq
	case event.Type == wire.Refused, event.Seq != 0 && event.Seq != s.seq+1:
		w.violate(serverHasNoErrors, "socket %d got %s after event %d", s.number, eventText(event), s.seq)
		return
	case event.Seq != 0:
		s.seq = event.Seq
	}
	t.transcript.Apply(event)
	if event.Type == wire.Snapshot || event.Type == wire.PermissionsChanged {
		t.permissions = event.Permissions
	}
	w.noteReceived(s, event, during)
	t.post(machine.Received{Event: event, Typing: t.typing})
}

// lines returns the calls in the transcript.
func (t *tab) lines() (steps []wire.Step) {
	for n, end := t.transcript.Bounds(); n < end; n++ {
		if step := t.transcript.At(n).Step; step != nil {
			steps = append(steps, *step)
		}
	}
	return steps
}

func (t *tab) lastReply() string {
	for first, n := t.transcript.Bounds(); n > first; n-- {
		if entry := t.transcript.At(n - 1); entry.Kind == wire.ReplyEntry {
			return entry.Markdown()
		}
	}
	return ""
}
