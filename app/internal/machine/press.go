package machine

import (
	"math"
	"time"
)

// repeatTime is how long a control ignores a repeat of the press that brought it.
const repeatTime = 500 * time.Millisecond

// Device is what a press is made with. A press can only repeat one from the same device.
type Device int

// The devices.
const (
	// ScreenReader is a click that no key or pointer began, as some screen readers send.
	ScreenReader Device = iota
	EnterKey
	SpaceKey
	// Mouse is also a screen reader's press that comes with pointer events.
	Mouse
	// Finger is a touch or a pen, which leaves the screen between presses.
	Finger
)

// maxDrift is how far, in CSS pixels, a pointer moves while it is meant to stay still. Controls are 44 wide.
var maxDrift = map[Device]float64{Mouse: 16, Finger: 30}

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y float64 }

// Press is the start of a click, a tap, Enter or Space, anywhere in the page.
type Press struct {
	// Control tells controls apart, and one control's meanings. It is empty for the widget's plain text.
	Control string
	By      Device
	// At is the event's own time: a press that waited behind a busy page must not count as later.
	At    time.Duration
	Point // of a Mouse or a Finger
	// Host marks something of the host's. Two such presses in a row are never blocked.
	Host bool
	// Repeatable marks a control that it is usual and harmless to press twice, such as a text field.
	Repeatable bool
	// FirstDeny marks the Deny that the dialog opens on.
	FirstDeny bool
	// Question is the ID of the question whose dialog the control is in, if it is in one.
	Question string
}

// RepeatGuard tells a person's next press from a repeat of their last one, so that one gesture is one
// answer. Like Machine it is pure, and its zero value takes any press.
type RepeatGuard struct {
	last Press // zero once the person has moved on
	// pointed and focused are the controls that have come under the pointer or got focus since.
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
func (g RepeatGuard) Press(p Press) (next RepeatGuard, counts bool) {
	if g.repeats(p) {
		return g, false
	}
	if p.Control == "" {
		return RepeatGuard{}, true
	}
	return RepeatGuard{last: p}, true
}

func (g RepeatGuard) repeats(p Press) bool {
	soon := p.At-g.last.At < repeatTime
	_, points := maxDrift[p.By]
	inPlace := points && g.near(p.Point)
	switch {
	case !g.Unmoved() || p.By != g.last.By || p.Host && g.last.Host:
		return false
	case p.FirstDeny && (inPlace || p.Host || p.Question != g.last.Question):
		// It waits only when focus has come back to it, so that Save changes, doubled, denies nothing.
		return false
	case p.Control == g.last.Control:
		return soon && !p.Repeatable && (inPlace || !points)
	case inPlace:
		return soon || g.pointed.recent(p)
	}
	// A mouse cannot get elsewhere without moving, so this is a screen reader, which follows focus.
	return p.By != Finger && g.focused.control != "" && g.focused.recent(p)
}

func (g RepeatGuard) near(p Point) bool {
	return math.Hypot(p.X-g.last.X, p.Y-g.last.Y) <= maxDrift[g.last.By]
}

// Unmoved reports whether the person has not moved since their last press.
func (g RepeatGuard) Unmoved() bool { return g.last.Control != "" }

// RestingPoint returns the place of the last press, if that had one and the person has not moved since.
func (g RepeatGuard) RestingPoint() (Point, bool) {
	_, points := maxDrift[g.last.By]
	return g.last.Point, points && g.Unmoved()
}

// PointerAt notes a pointer's move. One that stays near the press is a tremor, or the browser's own
// report that the layout has shifted, and one after a key is accidental: neither ends the wait.
func (g RepeatGuard) PointerAt(p Point) RepeatGuard {
	if _, resting := g.RestingPoint(); resting && !g.near(p) {
		return RepeatGuard{}
	}
	return g
}

// Moved notes any other sign that the person has moved on, such as Tab, typing or the wheel.
func (RepeatGuard) Moved() RepeatGuard { return RepeatGuard{} }

// Pointed notes which control is at the resting place. On a slow link it comes long after the press.
func (g RepeatGuard) Pointed(control string, at time.Duration) RepeatGuard {
	if control != g.pointed.control {
		g.pointed = arrival{control, at}
	}
	return g
}

// Focused notes that the widget, and not the person, has given a control focus.
func (g RepeatGuard) Focused(control string, at time.Duration) RepeatGuard {
	g.focused = arrival{control, at}
	return g
}
