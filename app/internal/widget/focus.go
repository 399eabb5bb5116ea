package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

const (
	// markerLifetime is how long the element of a detour is kept for a screen reader that lags.
	markerLifetime = 10 * time.Second
	// firefoxPause lengthens the detour on the way out of the dialog. A busy Firefox reports nothing for
	// several frames, and then only the last move of focus, which Orca does not announce.
	firefoxPause = 200 * time.Millisecond
	// restPause keeps a move of the caret apart from the move of focus that follows it. Orca can take
	// two events that come within a few milliseconds in either order.
	restPause = 50 * time.Millisecond
)

// focus moves focus in a way that screen readers follow.
type focus struct {
	*env
	status   *status
	events   *hostEvents
	gestures *gestures

	detour *detour // the one under way, or nil
	onKey  ui.Func // listens for keys during a detour that a key may end
}

// detour is a pause of one frame in another element, on the way into or out of the dialog. When what
// had focus goes, Orca silently picks a new place, and if focus then lands on that very place it says
// nothing. A detour gives it another place to pick.
type detour struct {
	on     ui.Value // what has focus meanwhile
	arrive func()
}

// previousFocus is the host's control that had focus when the dialog opened, if one did.
type previousFocus struct {
	control ui.Value
	// caret is the selection in a rich-text editor. Unlike a field's, it is the document's one
	// selection, and so does not survive a detour.
	caret []any
}

func newFocus(e *env, status *status, events *hostEvents, gestures *gestures) *focus {
	f := &focus{env: e, status: status, events: events, gestures: gestures}
	// A key ends the detour, and so lands in the field that it was meant for. The key that answered
	// the question, held or pressed twice, was not meant for the field.
	f.onKey = e.callback(func(event ui.Value) {
		if !event.Get("repeat").Truthy() && event.Get("key").String() != "Enter" {
			f.settle()
		}
	})
	return f
}

// moveTo focuses an element, if there is one.
func (f *focus) moveTo(element ui.Value) {
	if element.Truthy() {
		element.Call("focus")
		f.gestures.noteFocused()
	}
}

// startDetour puts the caret in an element for a frame, and then calls arrive. Focus alone would not
// do: an Orca that is behind skips every focus event but the last, and it skips no move of the caret.
// The limit ends a detour for which no frame is drawn, as in a hidden tab.
func (f *focus) startDetour(via ui.Value, pauseInFirefox, limit time.Duration, arrive func()) {
	// Firefox reports focus before the caret, so there focus must make the detour too.
	var pause time.Duration
	if firefox := !f.window.Get("mozInnerScreenX").IsUndefined(); firefox {
		via.Call("focus", map[string]any{"preventScroll": true})
		pause = pauseInFirefox
	}
	f.holdCaret(via, pause, limit, arrive)
}

// restOn is a detour of both focus and caret in every browser, for when nothing has focus. Orca with
// Chromium would otherwise find its old place gone, adopt the newly focused control, and say nothing.
func (f *focus) restOn(via ui.Value, arrive func()) {
	via.Call("focus", map[string]any{"preventScroll": true})
	f.holdCaret(via, restPause, afterFocusMove, arrive)
	f.window.Call("addEventListener", "keydown", f.onKey, true)
}

func (f *focus) holdCaret(via ui.Value, pause, limit time.Duration, arrive func()) {
	f.document.Call("getSelection").Call("collapse", via, 0)
	this := &detour{f.deepFocus(), arrive}
	f.detour = this
	end := func() {
		if f.detour == this {
			f.settle()
		}
	}
	// Browsers send accessibility events at the end of a frame, and a timer that is set in one runs
	// after that.
	f.onFrame(func() { f.after(pause, end) })
	f.after(limit, end)
}

// endDetour ends a detour, if there is one. Focus that has been moved meanwhile stays where it is.
func (f *focus) endDetour() {
	f.window.Call("removeEventListener", "keydown", f.onKey, true)
	if ended := f.detour; ended != nil {
		if f.detour = nil; !f.anyFocus() || ended.on.Equal(f.deepFocus()) {
			ended.arrive()
		}
		// The status waits from when focus has arrived, however long the dialog took to draw.
		f.status.waitForFocus()
	}
}

// cancelDetour forgets a detour whose destination is going away.
func (f *focus) cancelDetour() { f.detour = nil }

// settle ends any detour, and fires the host's events that were waiting for that.
func (f *focus) settle() {
	f.endDetour()
	f.events.flush()
}

// save returns the host's control that has focus now, if one does.
func (f *focus) save() (p previousFocus) {
	if !f.anyFocus() || f.focused().Truthy() {
		return p
	}
	p.control = f.deepFocus()
	if s := f.document.Call("getSelection"); p.control.Get("isContentEditable").Truthy() && p.control.Call("contains", s.Get("anchorNode")).Bool() {
		p.caret = []any{s.Get("anchorNode"), s.Get("anchorOffset"), s.Get("focusNode"), s.Get("focusOffset")}
	}
	return p
}

// restore moves focus to the host's control, or else to the composer. A text field needs a detour:
// Orca looks for its new place at the caret, and on finding the field there it stays in browse mode
// and takes what is typed for commands.
func (f *focus) restore(to previousFocus) {
	arrive := func() {
		if !f.returnTo(to) && !f.model.DialogOnly {
			f.find(".yc-draft").Call("focus")
		}
		f.gestures.noteFocused()
	}
	if arrive(); !f.anyFocus() || !f.deepFocus().Call("matches", "textarea, :read-write").Bool() {
		return
	}
	// Orca follows the caret only into an element that has text.
	marker := f.document.Call("createElement", "div")
	marker.Set("className", "yc-hidden")
	marker.Set("textContent", blank)
	marker.Set("tabIndex", -1)
	f.find(".yc-status-home").Call("append", marker)
	f.after(markerLifetime, func() { marker.Call("remove") })
	f.startDetour(marker, firefoxPause, firefoxPause+afterFocusMove, arrive)
	f.window.Call("addEventListener", "keydown", f.onKey, true)
}

// returnTo focuses the host's control at once, and reports whether that has taken focus.
func (f *focus) returnTo(p previousFocus) bool {
	// In Chromium, a text field that has focus after close() or a detour has no caret and takes no
	// typing, and focus() does nothing for an element that has focus.
	if f.anyFocus() {
		f.deepFocus().Call("blur")
	}
	if p.control == nil {
		return false
	}
	p.control.Call("focus")
	if p.caret != nil {
		// It throws if the host has shortened the text meanwhile.
		attempt(func() { f.document.Call("getSelection").Call("setBaseAndExtent", p.caret...) })
	}
	return p.control.Equal(f.deepFocus())
}
