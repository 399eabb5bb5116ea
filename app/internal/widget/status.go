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

// utterance is a sentence for the status or, if prose is set, a part of a reply.
type utterance struct {
	machine.Say
	prose string
}

// status is the one role=status node. go-app does not know of it, so it can move freely. Prose waits
// in the same queue, since a screen reader hears two regions that change together in any order.
type status struct {
	*env
	blocked func() bool // focus is on a detour
	node    ui.Value
	prose   *prose
	waiting []utterance
	text    string
	// padded means that text is shown with a blank after it, and padNext that the next one must be.
	padded, padNext bool
	// transient means that all of text holds only in one state, and outdated that this state is over.
	transient, outdated bool
	// holdTimer runs while the text must not change. Unless strictHold is set, outdated text may.
	holdTimer  int
	strictHold bool
	// proseHold means that the hold keeps the next sentence behind prose that was just spoken.
	proseHold bool
}

func newStatus(e *env, prose *prose, blocked func() bool) *status {
	node := e.document.Call("createElement", "div")
	for name, value := range map[string]string{"role": "status", "class": "yc-status", "part": "status"} {
		node.Call("setAttribute", name, value)
	}
	e.find(".yc-status-home").Call("append", node)
	return &status{env: e, prose: prose, blocked: blocked, node: node}
}

func (s *status) queue(say machine.Say) {
	if !slices.ContainsFunc(s.waiting, func(other utterance) bool { return other.Phrase.Text == say.Phrase.Text && other.Transient }) {
		s.waiting = append(s.waiting, utterance{Say: say})
	}
}

func (s *status) queueProse(text string) { s.waiting = append(s.waiting, utterance{prose: text}) }

// stateChanged drops the sentences that a change of state has made untrue, and prose that it has cut off.
func (s *status) stateChanged(e machine.Transition) {
	replyEnded := e.To == machine.Failed || e.To == machine.Idle && e.Reason != machine.Cleared
	s.waiting = slices.DeleteFunc(s.waiting, func(u utterance) bool { return u.Transient || u.prose != "" && !replyEnded })
	s.outdated = s.transient
	if e.To == machine.Planning && s.proseHold { // planning may be over before the hold is
		s.strictHold, s.outdated = false, true
	}
	if e.To == machine.AwaitingReview {
		// Chromium reports a new status twice, and Orca drops the second report only if nothing else
		// in the page, such as the Review button, has come in between.
		s.hold(afterFocusMove, true)
	}
}

func (s *status) set(text string) {
	s.text, s.padded, s.padNext = text, s.padNext && text != "", false
	if s.padded {
		text += blank
	}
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
	s.strictHold, s.proseHold = strict, false
	s.holdTimer = s.after(wait, func() {
		s.holdTimer = 0
		s.flush()
	})
}

// flush speaks the prose or shows the sentences that are next, up to the first of the other kind.
func (s *status) flush() {
	if len(s.waiting) == 0 || s.blocked() || s.holdTimer != 0 && (s.strictHold || !s.outdated) {
		return
	}
	isProse := s.waiting[0].prose != ""
	count := slices.IndexFunc(s.waiting, func(u utterance) bool { return (u.prose != "") != isProse })
	if count < 0 {
		count = len(s.waiting)
	}
	if !isProse {
		s.show(s.waiting[:count])
	} else if s.holdTimer == 0 {
		for _, u := range s.waiting[:count] {
			s.prose.speak(u.prose)
		}
		s.waiting = s.waiting[count:]
		s.hold(minSentenceTime, true)
		s.proseHold = true
	}
}

// show joins the sentences at the head of the queue.
func (s *status) show(next []utterance) {
	var sentences []string
	transient := true
	for _, say := range next {
		if sentence := s.model.Catalogue.Say(say.Phrase); sentence != "" {
			sentences, transient = append(sentences, sentence), transient && say.Transient
		}
	}
	text := strings.Join(slices.Compact(sentences), " ") // several quick presses may each have queued the same one
	if text == s.text && text != "" {
		// The same text again is no change to a screen reader, so the node is emptied first.
		// Nothing may be put in meanwhile: an Orca that lags would read the sentence for that, too.
		wasPadded := s.padded
		s.set("")
		s.padNext = !wasPadded
		s.hold(minSentenceTime, true)
		return
	}
	if len(next) == 1 && next[0].Describes && s.speaksNewDescriptions() || transient && s.saidOnReturn() {
		s.setUnspoken(text)
	} else {
		s.set(text)
	}
	s.waiting, s.transient, s.outdated = s.waiting[len(next):], transient, false
	s.hold(minSentenceTime, false)
}

// speaksNewDescriptions reports whether this is Chromium on a Linux desktop. There Orca speaks a
// change of the focused field's description, and would say an edit's error again from the status.
func (s *status) speaksNewDescriptions() bool {
	browser := s.window.Get("navigator").Get("userAgent").String()
	return strings.Contains(browser, "X11; Linux") && strings.Contains(browser, "Chrome/")
}

// saidOnReturn reports whether a question waits in a hidden tab, and so will be said on the person's
// return. Chromium would then also report the status that it had held back, and Orca would say both.
func (s *status) saidOnReturn() bool {
	m := s.model.Machine
	return m.WaitingQuestion() != "" && m.Question.Warning == nil && s.document.Get("hidden").Truthy()
}

// setUnspoken shows a text for eyes only.
func (s *status) setUnspoken(text string) {
	span := s.document.Call("createElement", "span")
	span.Call("setAttribute", "aria-hidden", "true")
	span.Set("textContent", text)
	s.text = ""
	s.node.Call("replaceChildren", span)
}
