package widget

import (
	"math"
	"slices"
	"strconv"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

const (
	pressable  = `button, a[href], summary, label, input, textarea, select, [role=button]`
	repeatable = `summary, [aria-expanded], [data-do=earlier], [data-do=turn], textarea, input:not([type=checkbox]), :checked`
	// clickLag is the longest that a tap's click comes after the finger has lifted.
	clickLag = 350 * time.Millisecond
)

// gestures reports presses and moves to a machine.RepeatGuard, and swallows the presses that do not count.
// It listens to the whole page, since a second click can fall through a closing dialog.
type gestures struct {
	*env
	dialogOpen, focusMoving func() bool

	guard machine.RepeatGuard
	// begun is the last press of a key or pointer, until it has had its click.
	begun machine.Press
	// ignoreUntil is when the last event of a press that does not count can come.
	ignoreUntil time.Duration
	// lastFocused is the control that the widget last gave focus to.
	lastFocused string
	numbers     ui.Value // a WeakMap that numbers the elements
	count       int
}

func newGestures(e *env, dialogOpen, focusMoving func() bool) *gestures {
	g := &gestures{env: e, dialogOpen: dialogOpen, focusMoving: focusMoving, numbers: e.window.Get("WeakMap").New()}
	on := func(run func(event ui.Value), names ...string) {
		for _, name := range names {
			g.onCapture(g.window, name, func(event ui.Value) {
				if event.Get("isTrusted").Truthy() {
					run(event)
				}
			})
		}
	}
	on(func(event ui.Value) { g.guard = g.guard.PointerAt(pointOf(event)) }, "pointermove")
	on(func(ui.Value) { g.guard = g.guard.Moved() }, "wheel")
	on(g.pointerDown, "pointerdown")
	on(g.keyDown, "keydown")
	on(g.clicked, "click")
	on(func(event ui.Value) { g.swallow(event) }, "mousedown", "mouseup", "dblclick", "touchend")
	on(func(event ui.Value) {
		if g.swallow(event) {
			g.ignoreUntil = timeOf(event) + clickLag
		}
	}, "pointerup", "pointercancel")
	on(func(event ui.Value) {
		if activates(event) && g.swallow(event) {
			g.ignoreUntil = 0
		}
	}, "keyup")
	return g
}

func timeOf(event ui.Value) time.Duration { return millis(event.Get("timeStamp")) }

func pointOf(event ui.Value) machine.Point {
	return machine.Point{X: event.Get("clientX").Float(), Y: event.Get("clientY").Float()}
}

// origin is an event's target, through open shadow roots.
func origin(event ui.Value) ui.Value { return event.Call("composedPath").Index(0) }

// swallow stops an event if it is part of a press that does not count, and reports whether it is.
func (g *gestures) swallow(event ui.Value) bool {
	ignored := timeOf(event) < g.ignoreUntil
	if ignored {
		event.Call("stopImmediatePropagation")
		if event.Get("cancelable").Bool() {
			event.Call("preventDefault")
		}
	}
	return ignored
}

// begin asks the guard whether a press counts, at the event that starts it.
func (g *gestures) begin(press machine.Press, event ui.Value) {
	var counts bool
	press.At, g.ignoreUntil = timeOf(event), 0
	if g.guard, counts = g.guard.Press(press); !counts {
		g.ignoreUntil = math.MaxInt64
	}
	g.begun = press
	g.swallow(event)
}

func (g *gestures) pointerDown(event ui.Value) {
	if event.Get("button").Int() != 0 {
		g.ignoreUntil = 0
		return
	}
	press := g.pressOn(origin(event))
	press.By, press.Point = machine.Mouse, pointOf(event)
	if kind := event.Get("pointerType").String(); kind == "touch" || kind == "pen" {
		press.By = machine.Finger
	}
	g.begin(press, event)
}

func (g *gestures) keyDown(event ui.Value) {
	key := event.Get("key").String()
	if !activates(event) || composing(event) {
		if !slices.Contains([]string{"Shift", "Control", "Alt", "Meta"}, key) {
			g.guard, g.ignoreUntil = g.guard.Moved(), 0
		}
		return
	}
	press := g.pressOn(origin(event))
	if g.focusMoving() && !g.dialogOpen() {
		press.Control = g.lastFocused // the key will land where focus is going
	}
	if press.By = machine.SpaceKey; key == "Enter" {
		press.By = machine.EnterKey
	}
	if !event.Get("repeat").Truthy() {
		g.begin(press, event)
		return
	}
	if press.Control != g.begun.Control && (!press.Host || !g.begun.Host) {
		g.ignoreUntil = math.MaxInt64 // the key is still held from a press on something else
	}
	g.swallow(event)
}

func (g *gestures) clicked(event ui.Value) {
	target := origin(event)
	press, pointed := g.pressOn(target), event.Get("detail").Truthy()
	switch {
	case pointed && g.swallow(event):
	case g.begun.By != machine.ScreenReader && press.Control == g.begun.Control:
		g.swallow(event)
	default:
		// Nothing began this click, or another control has come in between.
		if pointed && g.begun.By >= machine.Mouse {
			press.By, press.Point = g.begun.By, pointOf(event)
		}
		g.begin(press, event)
		g.ignoreUntil = min(g.ignoreUntil, timeOf(event)+time.Millisecond)
	}
	// A label passes its click on to its field, as a second click of the same press.
	if !target.Get("closest").Truthy() || !target.Call("matches", "label, label :not(input, textarea)").Bool() {
		g.begun.By = machine.ScreenReader
	} else if g.begun.By == machine.ScreenReader {
		g.begun.By = machine.Mouse
	}
}

// pressOn describes the control that an element is, or is in.
func (g *gestures) pressOn(element ui.Value) machine.Press {
	if !element.Truthy() || !element.Get("closest").Truthy() {
		return machine.Press{Host: true}
	}
	press := machine.Press{Host: !g.root.Call("contains", element).Bool()}
	if found := element.Call("closest", pressable); found.Truthy() {
		element = found
	} else if !press.Host {
		return press // whereas any element of the host's may act on a click
	}
	if field := element.Get("control"); element.Call("matches", "label").Bool() && field.Truthy() {
		element = field
	}
	if !g.numbers.Call("has", element).Bool() {
		g.count++
		g.numbers.Call("set", element, g.count)
	}
	// go-app may give an element that stays a new meaning.
	press.Control = strconv.Itoa(g.numbers.Call("get", element).Int()) + " " + data(element, "do") + " " + data(element, "id")
	press.Repeatable = element.Call("matches", repeatable).Bool()
	press.FirstDeny = element.Call("matches", ".yc-first > button").Bool()
	if g.dialogOpen() && !press.Host {
		press.Question = g.model.Machine.Question.ID
	}
	return press
}

// notePointed tells the guard what a draw has put under a pointer that has not moved.
func (g *gestures) notePointed() {
	at, resting := g.guard.RestingPoint()
	if !resting {
		return
	}
	element := g.document.Call("elementFromPoint", at.X, at.Y)
	for element.Truthy() && element.Get("shadowRoot").Truthy() {
		inner := element.Get("shadowRoot").Call("elementFromPoint", at.X, at.Y)
		if !inner.Truthy() || inner.Equal(element) {
			break
		}
		element = inner
	}
	g.guard = g.guard.Pointed(g.pressOn(element).Control, g.now())
}

// noteFocused tells the guard that the widget has just moved focus.
func (g *gestures) noteFocused() {
	g.lastFocused = g.pressOn(g.deepFocus()).Control
	g.guard = g.guard.Focused(g.lastFocused, g.now())
}
