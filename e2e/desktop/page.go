package desktop

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/e2e/drive"
)

// Page is what a browser shows for one test. An uncaught exception in it fails the test.
type Page struct {
	*Browser
	t testing.TB
}

// Eval returns the value of a JavaScript expression, in which `host` is the widget's element and
// `root` holds its DOM. A promise is awaited.
func Eval[T any](p *Page, expression string) (value T) {
	p.t.Helper()
	var answer struct {
		Value  json.RawMessage
		Errors []string
	}
	err := p.socket.SetReadDeadline(time.Now().Add(Patience))
	if err == nil {
		err = p.socket.WriteMessage(websocket.TextMessage, []byte(expression))
	}
	if err == nil {
		err = p.socket.ReadJSON(&answer)
	}
	if err == nil && answer.Value != nil {
		err = json.Unmarshal(answer.Value, &value)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	if len(answer.Errors) > 0 {
		p.t.Fatalf("in the page: %q", answer.Errors)
	}
	return value
}

// Do is Eval for its effect alone.
func (p *Page) Do(expression string) {
	p.t.Helper()
	Eval[any](p, expression)
}

// Look returns what there is to see now.
func (p *Page) Look() drive.Look {
	p.t.Helper()
	return Eval[drive.Look](p, "probe.look(0)")
}

// See waits for the widget to look a certain way.
func (p *Page) See(want string, holds func(drive.Look) bool) {
	p.t.Helper()
	var look drive.Look
	if !Wait(func() bool { look = p.Look(); return holds(look) }) {
		p.t.Fatalf("waited in vain for %s\nstate %s, focus on %q, draft %q, title %q\nsaid %q", want, look.State, look.Focus, look.Draft, look.Title, look.Said)
	}
}

// Until waits for an expression to be truthy.
func (p *Page) Until(expression string) {
	p.t.Helper()
	p.See(expression, func(drive.Look) bool { return Eval[bool](p, "!!("+expression+")") })
}

// Expect waits for a state, with focus on the control of a name.
func (p *Page) Expect(state, focus string) {
	p.t.Helper()
	p.See(state+" with focus on "+focus, func(l drive.Look) bool { return l.State == state && l.Focus == focus })
}

// Armed waits until Allow takes presses.
func (p *Page) Armed() {
	p.t.Helper()
	p.See("Allow to be available", func(l drive.Look) bool { return l.Armed })
}

// Key presses a key, named as xdotool names it: Return, Escape, shift+Tab.
func (p *Page) Key(key string) {
	p.t.Helper()
	p.Run(p.t, "xdotool", "key", key)
}

// Type types at the end of the focused field, and waits until the field has gained just that text.
func (p *Page) Type(text string) {
	p.t.Helper()
	value := func() string { return Eval[string](p, `probe.focused().value`) }
	want := value() + text
	p.Run(p.t, "xdotool", "type", "--", text)
	p.See("the field to hold "+want, func(drive.Look) bool { return value() == want })
}

// Step presses a key that moves focus, and returns the name of what has it next.
func (p *Page) Step(key string) string {
	p.t.Helper()
	p.Do(`void (window.stepFrom = probe.focused())`)
	p.Key(key)
	p.Until(`probe.focused() !== stepFrom`)
	return p.Look().Focus
}

// Walk presses a key until focus is on a control whose name has a prefix.
func (p *Page) Walk(key, name string) {
	p.t.Helper()
	var passed []string
	for focus := p.Look().Focus; !strings.HasPrefix(focus, name); focus = p.Step(key) {
		if passed = append(passed, focus); len(passed) > 40 {
			p.t.Fatalf("%s never reached %q; it passed %q", key, name, passed)
		}
	}
}
