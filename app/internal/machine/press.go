package machine

import (
	"math"
	"time"
)

// repeatTime is how long a control ignores a repeat of the press that brought it.
const repeatTime = 500 * time.Millisecond

// Means is what a press is made with. A press can only repeat one that has the same means.
type Means int

// The means.
const (
	// Reader is a click that no key or pointer began, as some screen readers send.
	Reader Means = iota
	EnterKey
	SpaceKey
	// Mouse is also a screen reader's press that comes with pointer events.
	Mouse
	// Finger is a touch or a pen, which leaves the screen between presses.
	Finger
)

// slip is how far, in CSS pixels, a hand strays while it means to stay still. Controls are 44 wide.
var slip = map[Means]float64{Mouse: 16, Finger: 30}

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y float64 }

// Press is the start of a click, a tap, Enter or Space, anywhere in the page.
type Press struct {
	// Control tells controls apart, and one control's meanings. It is empty for the widget's plain text.
	Control string
	By      Means
	// At is the event's own time: a press that waited behind a busy page must not count as later.
	At    time.Duration
	Point // of a Mouse or a Finger
	// Host marks something of the host's. Two such presses running are none of the widget's business.
	Host bool
	// Repeatable marks a control that it is usual and harmless to press twice, such as a text field.
	Repeatable bool
	// FirstDeny marks the Deny that the dialog opens on.
	FirstDeny bool
	// Question is the ID of the question whose dialog the control is in, if it is in one.
	Question string
}

// Hand tells a person's next press from a repeat of their last one, so that one gesture is one
// answer. Like Machine it is pure, and its zero value takes any press.
type Hand struct {
	last Press // zero once the person has moved on
	// pointed and focused are the controls that have come to the hand since.
	pointed, focused arrival
}

// arrival is a control, and when it came under the pointer or got focus.
type arrival struct {
	control string
	at      time.Duration
}

// recent reports whether a press is on the control, and too soon to be meant for it.
func (a arrival) recent(p Press) bool { return p.Control == a.control && p.At-a.at < repeatTime }

// Press reports whether a press counts. One that does not must have no effect, and adds no wait.
func (h Hand) Press(p Press) (next Hand, counts bool) {
	if h.repeats(p) {
		return h, false
	}
	if p.Control == "" {
		return Hand{}, true
	}
	return Hand{last: p}, true
}

func (h Hand) repeats(p Press) bool {
	soon := p.At-h.last.At < repeatTime
	_, points := slip[p.By]
	inPlace := points && h.near(p.Point)
	switch {
	case !h.Still() || p.By != h.last.By || p.Host && h.last.Host:
		return false
	case p.FirstDeny && (inPlace || p.Host || p.Question != h.last.Question):
		// It waits only when focus has come back to it, so that Save changes, doubled, denies nothing.
		return false
	case p.Control == h.last.Control:
		return soon && !p.Repeatable && (inPlace || !points)
	case inPlace:
		return soon || h.pointed.recent(p)
	}
	// A mouse cannot get elsewhere without moving, so this is a screen reader, which follows focus.
	return p.By != Finger && h.focused.control != "" && h.focused.recent(p)
}

func (h Hand) near(p Point) bool {
	return math.Hypot(p.X-h.last.X, p.Y-h.last.Y) <= slip[h.last.By]
}

// Still reports whether the person has not moved since their last press.
func (h Hand) Still() bool { return h.last.Control != "" }

// Resting returns the place of the last press, if that had one and the person has not moved since.
func (h Hand) Resting() (Point, bool) {
	_, points := slip[h.last.By]
	return h.last.Point, points && h.Still()
}

// PointerAt takes a pointer's move. One that stays near the press is a tremor, or the browser's own
// report that the layout has shifted, and one after a key is a bumped desk: neither ends the wait.
func (h Hand) PointerAt(p Point) Hand {
	if _, resting := h.Resting(); resting && !h.near(p) {
		return Hand{}
	}
	return h
}

// Moved takes any other way of going on, such as Tab, typing or the wheel.
func (Hand) Moved() Hand { return Hand{} }

// Pointed notes which control is at the resting place. On a slow link it comes long after the press.
func (h Hand) Pointed(control string, at time.Duration) Hand {
	if control != h.pointed.control {
		h.pointed = arrival{control, at}
	}
	return h
}

// Focused notes that the widget, and not the person, has given a control focus.
func (h Hand) Focused(control string, at time.Duration) Hand {
	h.focused = arrival{control, at}
	return h
}
