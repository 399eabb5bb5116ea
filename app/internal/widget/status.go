package widget

import (
	"slices"
	"strings"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

const (
	// dwell is how long a sentence stays before another replaces it. Browsers batch accessibility
	// events, so one that is replaced sooner may never be spoken.
	dwell = 200 * time.Millisecond
	// proseLife is how long spoken prose stays in its region, where browse mode would find it again.
	proseLife  = 20 * time.Second
	proseNodes = 100
	// blank is silent, but tells one insertion from another. Orca takes an insertion into a live
	// region for an echo, and drops it, if its text is that of the last one in any live region.
	blank = "\u00a0"
)

// status is the one role=status node. go-app does not know of it, so it can move freely.
type status struct {
	node    ui.Value
	waiting []machine.Say
	text    string
	passing bool // all of text is passing
	stale   bool // and the state has changed since
	// hold is the timer until which the text must not change; moved says that a move started it.
	hold  int
	moved bool
	sweep int // the timer that empties the prose region
	lines int // how many that region has been given
}

func (w *Widget) makeStatus() {
	node := w.document.Call("createElement", "div")
	for name, value := range map[string]string{"role": "status", "class": "yc-status", "part": "status"} {
		node.Call("setAttribute", name, value)
	}
	w.stage.status.node = node
	w.find(".yc-status-home").Call("append", node)
}

func (s *status) queue(say machine.Say) {
	if !slices.ContainsFunc(s.waiting, func(other machine.Say) bool { return other.Phrase.Text == say.Phrase.Text && other.Passing }) {
		s.waiting = append(s.waiting, say)
	}
}

// outdate drops the sentences that a change of state has made untrue.
func (s *status) outdate() {
	s.waiting = slices.DeleteFunc(s.waiting, func(say machine.Say) bool { return say.Passing })
	s.stale = s.passing
}

func (s *status) set(text string) {
	s.text = text
	s.node.Set("textContent", text)
}

// moveStatus takes the node in or out of the dialog: outside a modal dialog it is inert and unheard.
func (w *Widget) moveStatus(home string) {
	s := &w.stage.status
	s.set("")
	w.find(home).Call("append", s.node)
	w.holdStatus(quiet, true)
}

func (w *Widget) holdStatus(wait time.Duration, moved bool) {
	s := &w.stage.status
	w.cancel(s.hold)
	s.moved = moved
	s.hold = w.after(wait, func() {
		s.hold = 0
		w.flushStatus()
	})
}

// flushStatus shows the waiting sentences, joined.
func (w *Widget) flushStatus() {
	s := &w.stage.status
	if len(s.waiting) == 0 || w.stage.stop != nil || s.hold != 0 && (s.moved || !s.stale) {
		return
	}
	var sentences []string
	passing := true
	for _, say := range s.waiting {
		if sentence := w.Model.Catalogue.Say(say.Phrase); sentence != "" {
			sentences, passing = append(sentences, sentence), passing && say.Passing
		}
	}
	text := strings.Join(sentences, " ")
	if text == s.text && text != "" {
		// The same text again is no change to a screen reader, so the node is emptied first.
		s.set(blank)
		w.holdStatus(dwell, true)
		return
	}
	s.set(text)
	s.waiting, s.passing, s.stale = nil, passing, false
	w.holdStatus(dwell, false)
}

// speak appends to the polite region.
func (w *Widget) speak(text string) {
	region, line := w.find(".yc-prose"), w.document.Call("createElement", "div")
	s := &w.stage.status
	s.lines++
	line.Set("textContent", text+strings.Repeat(blank, 1+s.lines%2))
	region.Call("append", line)
	if region.Get("childElementCount").Int() > proseNodes {
		region.Get("firstChild").Call("remove")
	}
	w.cancel(s.sweep)
	s.sweep = w.after(proseLife, w.clearProse)
}

func (w *Widget) clearProse() {
	if region := w.find(".yc-prose"); region.Truthy() {
		region.Call("replaceChildren")
	}
}
