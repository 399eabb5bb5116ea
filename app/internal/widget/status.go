package widget

import (
	"slices"
	"strings"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

const (
	// afterFocusMove is how long the status waits after the dialog opens or closes. Set any sooner it
	// is cut off by the focus move, and Firefox loses one that is set in the same task as close().
	afterFocusMove = 250 * time.Millisecond
	// minSentenceTime is how long a sentence stays before another replaces it. Browsers batch
	// accessibility events, so one that is replaced sooner may never be spoken.
	minSentenceTime = 200 * time.Millisecond
	// blank is silent, but tells one insertion from another. Orca takes an insertion into a live
	// region for an echo, and drops it, if its text is that of the last one in any live region.
	blank = "\u00a0"
)

// status is the one role=status node. go-app does not know of it, so it can move freely.
type status struct {
	*env
	blocked func() bool // focus is on a detour
	node    ui.Value
	waiting []machine.Say
	text    string
	// transient means that all of text holds only in one state, and outdated that this state is over.
	transient, outdated bool
	// holdTimer runs while the text must not change. Unless strictHold is set, outdated text may.
	holdTimer  int
	strictHold bool
}

func newStatus(e *env, blocked func() bool) *status {
	node := e.document.Call("createElement", "div")
	for name, value := range map[string]string{"role": "status", "class": "yc-status", "part": "status"} {
		node.Call("setAttribute", name, value)
	}
	e.find(".yc-status-home").Call("append", node)
	return &status{env: e, blocked: blocked, node: node}
}

func (s *status) queue(say machine.Say) {
	if !slices.ContainsFunc(s.waiting, func(other machine.Say) bool { return other.Phrase.Text == say.Phrase.Text && other.Transient }) {
		s.waiting = append(s.waiting, say)
	}
}

// dropOutdated drops the sentences that a change of state has made untrue.
func (s *status) dropOutdated() {
	s.waiting = slices.DeleteFunc(s.waiting, func(say machine.Say) bool { return say.Transient })
	s.outdated = s.transient
}

func (s *status) set(text string) {
	s.text = text
	s.node.Set("textContent", text)
}

// moveTo takes the node in or out of the dialog: outside a modal dialog it is inert and unheard.
func (s *status) moveTo(parent string) {
	s.set("")
	s.find(parent).Call("append", s.node)
	s.waitForFocus()
}

// waitForFocus holds the next sentence back while a screen reader announces a move of focus.
func (s *status) waitForFocus() { s.hold(afterFocusMove, true) }

func (s *status) hold(wait time.Duration, strict bool) {
	s.cancel(s.holdTimer)
	s.strictHold = strict
	s.holdTimer = s.after(wait, func() {
		s.holdTimer = 0
		s.flush()
	})
}

// flush shows the waiting sentences, joined.
func (s *status) flush() {
	if len(s.waiting) == 0 || s.blocked() || s.holdTimer != 0 && (s.strictHold || !s.outdated) {
		return
	}
	var sentences []string
	transient := true
	for _, say := range s.waiting {
		if sentence := s.model.Catalogue.Say(say.Phrase); sentence != "" {
			sentences, transient = append(sentences, sentence), transient && say.Transient
		}
	}
	text := strings.Join(sentences, " ")
	if text == s.text && text != "" {
		// The same text again is no change to a screen reader, so the node is emptied first.
		s.set(blank)
		s.hold(minSentenceTime, true)
		return
	}
	s.set(text)
	s.waiting, s.transient, s.outdated = nil, transient, false
	s.hold(minSentenceTime, false)
}
