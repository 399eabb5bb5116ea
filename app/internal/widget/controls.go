package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// controls passes each click on a control to the part that handles the action in its data-do.
type controls struct {
	handlers map[string]func(press)
	// down is the control on which a key or pointer last went down afresh, and downAt is when.
	down   ui.Value
	downAt time.Duration
	byKey  bool
}

// press is a click on a control.
type press struct {
	button ui.Value
	id     string // the control's data-id
	// at is when the key or pointer went down.
	at    time.Duration
	byKey bool
	// trusted is false for a script's click(). A screen reader's is trusted.
	trusted bool
}

func newControls(e *env) *controls {
	c := &controls{handlers: map[string]func(press){}, down: ui.Null()}
	e.on(e.root, "pointerdown", func(event ui.Value) { c.noteDown(event, false) })
	// Keys are heard on the way down, since the dialog keeps them from bubbling to the host.
	e.onCapture(e.root, "keydown", func(event ui.Value) {
		switch held := event.Get("repeat").Truthy(); {
		case !held && activates(event):
			c.noteDown(event, true)
		case held && (event.Get("key").String() == "Escape" || activates(event) && event.Get("target").Call("matches", "button, summary, [type=checkbox]").Bool()):
			// A key that was held as focus arrived was meant for something else.
			event.Call("preventDefault")
		}
	})
	e.onCapture(e.root, "keyup", func(event ui.Value) {
		// Space presses a button as it comes up, in some browsers wherever it went down.
		if button := controlOf(event); activates(event) && button.Truthy() && !button.Equal(c.down) {
			event.Call("preventDefault")
		}
	})
	e.on(e.root, "click", func(event ui.Value) {
		// What a host slots into the dialog is not ours, whatever attributes it has.
		if button := controlOf(event); button.Truthy() && e.root.Call("contains", button).Bool() {
			c.click(button, event)
		}
		c.down = ui.Null()
	})
	return c
}

// handle names the function for the controls whose data-do is action.
func (c *controls) handle(action string, handler func(press)) { c.handlers[action] = handler }

func (c *controls) noteDown(event ui.Value, byKey bool) {
	c.down, c.downAt, c.byKey = controlOf(event), timeOf(event), byKey
}

func (c *controls) click(button, event ui.Value) {
	p := press{button: button, id: data(button, "id"), at: timeOf(event), trusted: event.Get("isTrusted").Bool()}
	if button.Equal(c.down) {
		p.at, p.byKey = c.downAt, c.byKey
	}
	if handler := c.handlers[data(button, "do")]; handler != nil {
		handler(p)
	}
}

func controlOf(event ui.Value) ui.Value { return event.Get("target").Call("closest", "[data-do]") }

// activates reports whether a key is one that presses a button.
func activates(event ui.Value) bool {
	key := event.Get("key").String()
	return key == "Enter" || key == " "
}

// composing reports whether a key belongs to an input method. Safari ends the composition before
// the keydown, and marks the key only by this keyCode.
func composing(event ui.Value) bool {
	return event.Get("isComposing").Truthy() || event.Get("keyCode").Equal(ui.ValueOf(229))
}
