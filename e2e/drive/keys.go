package drive

import (
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Key is a key that is pressed through the browser's own input path.
type Key struct {
	key, code, text string
	keyCode         int64
	shift           bool
}

// The keys.
var (
	Enter      = Key{key: "Enter", code: "Enter", text: "\r", keyCode: 13}
	ShiftEnter = Key{key: "Enter", code: "Enter", text: "\r", keyCode: 13, shift: true}
	Space      = Key{key: " ", code: "Space", text: " ", keyCode: 32}
	Escape     = Key{key: "Escape", code: "Escape", keyCode: 27}
	TabKey     = Key{key: "Tab", code: "Tab", keyCode: 9}
	ShiftTab   = Key{key: "Tab", code: "Tab", keyCode: 9, shift: true}
	Home       = Key{key: "Home", code: "Home", keyCode: 36}
	End        = Key{key: "End", code: "End", keyCode: 35}
	PageDown   = Key{key: "PageDown", code: "PageDown", keyCode: 34}
	PageUp     = Key{key: "PageUp", code: "PageUp", keyCode: 33}
	DownArrow  = Key{key: "ArrowDown", code: "ArrowDown", keyCode: 40}
	Left       = Key{key: "ArrowLeft", code: "ArrowLeft", keyCode: 37}
	Backspace  = Key{key: "Backspace", code: "Backspace", keyCode: 8}
	F13        = Key{key: "F13", code: "F13", keyCode: 124} // does nothing in a page
)

// InComposition is the key as Safari reports it when it belongs to an input method.
func (k Key) InComposition() Key { return Key{key: k.key, code: k.code, keyCode: 229} }

// event describes the key going down or up. With no time, the browser dates it on arrival.
func (k Key) event(kind input.DispatchKeyEventType, repeat bool, at input.TimeSinceEpoch) input.DispatchKeyEventParams {
	params := input.DispatchKeyEventParams{Type: kind, Key: k.key, Code: k.code, WindowsVirtualKeyCode: k.keyCode, AutoRepeat: &repeat, Timestamp: at}
	if kind == input.DispatchKeyEventTypeKeyDown {
		params.Text = k.text
	}
	if k.shift {
		params.Modifiers = 8
	}
	return params
}

func (c *Chat) dispatch(event input.DispatchKeyEventParams) {
	c.t.Helper()
	_, err := chromedp.Call(c.Context, input.DispatchKeyEvent, event)
	c.must(err)
}

func (c *Chat) key(kind input.DispatchKeyEventType, k Key, repeat bool) {
	c.t.Helper()
	c.dispatch(k.event(kind, repeat, 0))
}

// Down puts a key down.
func (c *Chat) Down(k Key) { c.t.Helper(); c.key(input.DispatchKeyEventTypeKeyDown, k, false) }

// Repeat is one repetition of a key that is being held.
func (c *Chat) Repeat(k Key) { c.t.Helper(); c.key(input.DispatchKeyEventTypeKeyDown, k, true) }

// Up lets a key go.
func (c *Chat) Up(k Key) { c.t.Helper(); c.key(input.DispatchKeyEventTypeKeyUp, k, false) }

// Press presses and releases each key.
func (c *Chat) Press(keys ...Key) {
	c.t.Helper()
	for _, k := range keys {
		c.Down(k)
		c.Up(k)
	}
}

// Type types text, a key at a time.
func (c *Chat) Type(text string) { c.t.Helper(); c.Do(chromedp.KeyEvent(text)) }

// Replace selects all in the focused field and types over it.
func (c *Chat) Replace(text string) {
	c.t.Helper()
	c.Run(`probe.focused().select()`)
	c.Type(text)
}

// Send types a message where focus is, and presses Enter.
func (c *Chat) Send(text string) {
	c.t.Helper()
	c.Type(text)
	c.Press(Enter)
}

// Walk presses a key until focus is on a control with a name. A name that ends in … is a prefix.
func (c *Chat) Walk(k Key, name string) {
	c.t.Helper()
	var passed []string
	for range 80 {
		focus := c.Look().Focus
		if matches(focus, name) {
			return
		}
		passed = append(passed, focus)
		c.Press(k)
	}
	c.t.Fatalf("%s never reached %q; it passed %q", k.key, name, passed)
}

// TabTo tabs forward to a control.
func (c *Chat) TabTo(name string) { c.t.Helper(); c.Walk(TabKey, name) }

// Choose tabs to a control and presses Enter.
func (c *Chat) Choose(name string) {
	c.t.Helper()
	c.TabTo(name)
	c.Press(Enter)
}

// ChooseAbove is Choose for a control that comes before the one with focus.
func (c *Chat) ChooseAbove(name string) {
	c.t.Helper()
	c.Walk(ShiftTab, name)
	c.Press(Enter)
}

// Allow waits until Allow takes presses, tabs through the payloads to the named one, and presses it.
func (c *Chat) Allow(name string) {
	c.t.Helper()
	c.Expect(Armed)
	c.Choose(name)
}

// Click scrolls the widget's element that a selector names into view, and clicks it with the mouse.
func (c *Chat) Click(selector string) {
	c.t.Helper()
	c.Run(fmt.Sprintf(`root.querySelector(%q).scrollIntoView({block: "nearest"})`, selector))
	c.Frames()
	at := Eval[[2]float64](c, fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2])(root.querySelector(%q).getBoundingClientRect())`, selector))
	c.Do(chromedp.MouseClickXY(at[0], at[1]))
}

func matches(name, pattern string) bool {
	prefix, open := strings.CutSuffix(pattern, "…")
	return name == pattern || open && strings.HasPrefix(name, prefix)
}
