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
	repeatable = `summary, [aria-expanded], [data-do=earlier], textarea, input:not([type=checkbox]), :checked`
	// clickLag is the longest that a tap's click comes after the finger has lifted.
	clickLag = 350 * time.Millisecond
)

// gesture reports presses and moves to a machine.Hand, and swallows the presses that do not count.
// It listens to the whole page, since a second click can fall through a closing dialog.
type gesture struct {
	hand machine.Hand
	// begun is the last press of a key or pointer, until it has had its click.
	begun machine.Press
	// ignoreUntil is when the last event of a press that does not count can come.
	ignoreUntil time.Duration
	// given is the control that the widget last gave focus to.
	given   string
	numbers ui.Value // a WeakMap that numbers the elements
	count   int
}

func (w *Widget) listenToGestures() {
	g := &w.gesture
	g.numbers = w.window.Get("WeakMap").New()
	on := func(run func(event ui.Value), names ...string) {
		for _, name := range names {
			w.onCapture(w.window, name, func(event ui.Value) {
				if event.Get("isTrusted").Truthy() {
					run(event)
				}
			})
		}
	}
	on(func(event ui.Value) { g.hand = g.hand.PointerAt(pointOf(event)) }, "pointermove")
	on(func(ui.Value) { g.hand = g.hand.Moved() }, "wheel")
	on(w.pointerDown, "pointerdown")
	on(w.keyDown, "keydown")
	on(w.clicked, "click")
	on(func(event ui.Value) { g.follow(event) }, "mousedown", "mouseup", "dblclick", "touchend")
	on(func(event ui.Value) {
		if g.follow(event) {
			g.ignoreUntil = timeOf(event) + clickLag
		}
	}, "pointerup", "pointercancel")
	on(func(event ui.Value) {
		if activates(event) && g.follow(event) {
			g.ignoreUntil = 0
		}
	}, "keyup")
}

func timeOf(event ui.Value) time.Duration { return millis(event.Get("timeStamp")) }

func pointOf(event ui.Value) machine.Point {
	return machine.Point{X: event.Get("clientX").Float(), Y: event.Get("clientY").Float()}
}

// origin is an event's target, through open shadow roots.
func origin(event ui.Value) ui.Value { return event.Call("composedPath").Index(0) }

// follow swallows an event if it is part of a press that does not count, and reports whether it is.
func (g *gesture) follow(event ui.Value) bool {
	ignored := timeOf(event) < g.ignoreUntil
	if ignored {
		event.Call("stopImmediatePropagation")
		if event.Get("cancelable").Bool() {
			event.Call("preventDefault")
		}
	}
	return ignored
}

// begin has a press judged, from the event that starts it.
func (g *gesture) begin(press machine.Press, event ui.Value) {
	var counts bool
	press.At, g.ignoreUntil = timeOf(event), 0
	if g.hand, counts = g.hand.Press(press); !counts {
		g.ignoreUntil = math.MaxInt64
	}
	g.begun = press
	g.follow(event)
}

func (w *Widget) pointerDown(event ui.Value) {
	if event.Get("button").Int() != 0 {
		w.gesture.ignoreUntil = 0
		return
	}
	press := w.pressOn(origin(event))
	press.By, press.Point = machine.Mouse, pointOf(event)
	if kind := event.Get("pointerType").String(); kind == "touch" || kind == "pen" {
		press.By = machine.Finger
	}
	w.gesture.begin(press, event)
}

func (w *Widget) keyDown(event ui.Value) {
	g, key := &w.gesture, event.Get("key").String()
	if !activates(event) || composing(event) {
		if !slices.Contains([]string{"Shift", "Control", "Alt", "Meta"}, key) {
			g.hand, g.ignoreUntil = g.hand.Moved(), 0
		}
		return
	}
	press := w.pressOn(origin(event))
	if w.stage.stop != nil && !w.stage.open {
		press.Control = g.given // the key will land where focus is going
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
	g.follow(event)
}

func (w *Widget) clicked(event ui.Value) {
	g, target := &w.gesture, origin(event)
	press, pointed := w.pressOn(target), event.Get("detail").Truthy()
	switch {
	case pointed && g.follow(event):
	case g.begun.By != machine.Reader && press.Control == g.begun.Control:
		g.follow(event)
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
		g.begun.By = machine.Reader
	} else if g.begun.By == machine.Reader {
		g.begun.By = machine.Mouse
	}
}

// pressOn describes the control that an element is, or is in.
func (w *Widget) pressOn(element ui.Value) machine.Press {
	if !element.Truthy() || !element.Get("closest").Truthy() {
		return machine.Press{Host: true}
	}
	press := machine.Press{Host: !w.root.Call("contains", element).Bool()}
	if found := element.Call("closest", pressable); found.Truthy() {
		element = found
	} else if !press.Host {
		return press // whereas any element of the host's may act on a click
	}
	if field := element.Get("control"); element.Call("matches", "label").Bool() && field.Truthy() {
		element = field
	}
	g := &w.gesture
	if !g.numbers.Call("has", element).Bool() {
		g.count++
		g.numbers.Call("set", element, g.count)
	}
	// go-app may give an element that stays a new meaning.
	press.Control = strconv.Itoa(g.numbers.Call("get", element).Int()) + " " + data(element, "do") + " " + data(element, "id")
	press.Repeatable = element.Call("matches", repeatable).Bool()
	press.FirstDeny = element.Call("matches", ".yc-first > button").Bool()
	if w.stage.open && !press.Host {
		press.Question = w.Model.Machine.Question.ID
	}
	return press
}

// notePointed tells the hand what a draw has put under a pointer that has not moved.
func (w *Widget) notePointed() {
	at, resting := w.gesture.hand.Resting()
	if !resting {
		return
	}
	element := w.document.Call("elementFromPoint", at.X, at.Y)
	for element.Truthy() && element.Get("shadowRoot").Truthy() {
		inner := element.Get("shadowRoot").Call("elementFromPoint", at.X, at.Y)
		if !inner.Truthy() || inner.Equal(element) {
			break
		}
		element = inner
	}
	w.gesture.hand = w.gesture.hand.Pointed(w.pressOn(element).Control, w.now())
}

// noteFocused tells the hand that the widget has just moved focus.
func (w *Widget) noteFocused() {
	g := &w.gesture
	g.given = w.pressOn(w.deepFocus()).Control
	g.hand = g.hand.Focused(g.given, w.now())
}

// holdHeight keeps the open dialog from shrinking. It is centred, so its first Deny would otherwise
// slide up under a pointer that has just pressed something else.
func (w *Widget) holdHeight() {
	dialog := w.stage.dialog
	dialog.Get("style").Call("setProperty", "--held", strconv.Itoa(dialog.Get("offsetHeight").Int())+"px")
}
