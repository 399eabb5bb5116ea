package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// markLife is how long the element that the caret rested in is kept for a screen reader that lags.
const markLife = 10 * time.Second

// firefoxRest lengthens the stop on the way out. After one frame alone, Orca with Firefox now and then
// does not announce the field.
const firefoxRest = 80 * time.Millisecond

// stop is a rest of one frame on the way into or out of the dialog. When what had focus goes, Orca
// silently picks a new place, and if focus then lands on that very place it says nothing. A stop
// gives it another place to pick.
type stop struct {
	on   ui.Value // what has focus meanwhile
	next func()
}

// stopIn puts the caret in an element for a frame. Focus alone would not do: an Orca that is behind
// skips every focus event but the last, however long the stop, and it skips no move of the caret.
// The limit ends a stop for which no frame is drawn, as in a hidden tab.
func (w *Widget) stopIn(element ui.Value, limit time.Duration, next func()) {
	// Firefox reports focus before the caret, so there focus must stop too and arrive a frame later.
	var rest time.Duration
	if firefox := !w.window.Get("mozInnerScreenX").IsUndefined(); firefox {
		element.Call("focus", map[string]any{"preventScroll": true})
		if !w.stage.open {
			rest = firefoxRest
		}
	}
	w.document.Call("getSelection").Call("collapse", element, 0)
	this := &stop{w.deepFocus(), next}
	w.stage.stop = this
	end := func() {
		if w.stage.stop == this {
			w.goOn()
			w.flushEvents()
		}
	}
	// Browsers send accessibility events at the end of a frame, and a timer that is set in one runs
	// after that.
	w.onFrame(func() { w.after(rest, end) })
	w.after(limit, end)
}

// goOn ends a stop, if there is one. Focus that has been moved meanwhile stays where it is.
func (w *Widget) goOn() {
	w.window.Call("removeEventListener", "keydown", w.stage.hurry, true)
	if stopped := w.stage.stop; stopped != nil {
		if w.stage.stop = nil; !w.anyFocus() || stopped.on.Equal(w.deepFocus()) {
			stopped.next()
		}
		// The status waits from when focus has arrived, however long the dialog took to draw.
		w.holdStatus(quiet, true)
	}
}

// hurry ends a stop for a key, which then lands in the field that it was meant for. The key that
// answered the question, held or pressed twice, was not meant for the field.
func (w *Widget) hurry(event ui.Value) {
	if !event.Get("repeat").Truthy() && event.Get("key").String() != "Enter" {
		w.goOn()
		w.flushEvents()
	}
}

// giveBack moves focus to the opener, or else to the composer. A text field needs a stop: Orca looks
// for its new place at the caret, and on finding the field there it stays in browse mode and takes
// what is typed for commands.
func (w *Widget) giveBack(to opener) {
	arrive := func() {
		if !w.returnTo(to) && !w.Model.Alone {
			w.find(".yc-draft").Call("focus")
		}
		w.noteFocused()
	}
	if arrive(); !w.anyFocus() || !w.deepFocus().Call("matches", "textarea, :read-write").Bool() {
		return
	}
	// Orca follows the caret only into an element that has text.
	mark := w.document.Call("createElement", "div")
	mark.Set("className", "yc-hidden")
	mark.Set("textContent", blank)
	mark.Set("tabIndex", -1)
	w.find(".yc-status-home").Call("append", mark)
	w.after(markLife, func() { mark.Call("remove") })
	w.stopIn(mark, quiet, arrive)
	w.window.Call("addEventListener", "keydown", w.stage.hurry, true)
}

// opener is the host's control that had focus when the dialog opened, if one did.
type opener struct {
	control ui.Value
	// caret is the selection in a rich-text editor. Unlike a field's, it is the document's one
	// selection, and so does not survive a stop.
	caret []any
}

func (w *Widget) noteOpener() (o opener) {
	if !w.anyFocus() || w.focused().Truthy() {
		return o
	}
	o.control = w.deepFocus()
	if s := w.document.Call("getSelection"); o.control.Get("isContentEditable").Truthy() && o.control.Call("contains", s.Get("anchorNode")).Bool() {
		o.caret = []any{s.Get("anchorNode"), s.Get("anchorOffset"), s.Get("focusNode"), s.Get("focusOffset")}
	}
	return o
}

// returnTo reports whether the opener has taken focus back.
func (w *Widget) returnTo(o opener) bool {
	// In Chromium, a text field that has focus after close() or a stop has no caret and takes no
	// typing, and focus() does nothing for an element that has focus.
	if w.anyFocus() {
		w.deepFocus().Call("blur")
	}
	if o.control == nil {
		return false
	}
	o.control.Call("focus")
	if o.caret != nil {
		// It throws if the host has shortened the text meanwhile.
		attempt(func() { w.document.Call("getSelection").Call("setBaseAndExtent", o.caret...) })
	}
	return o.control.Equal(w.deepFocus())
}
