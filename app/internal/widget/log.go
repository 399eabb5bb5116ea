package widget

import (
	"slices"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// log follows the stream while the reader is at the transcript's end, and otherwise holds still.
type log struct {
	element   ui.Value
	following bool
	top       float64 // where the widget last scrolled to
}

// nearEnd is the slack, in pixels, that still counts as the end.
const nearEnd = 4

func (w *Widget) watchLog() {
	l := &w.log
	l.element, l.following = w.find(".yc-log"), true
	w.observer("IntersectionObserver", func(entry ui.Value) {
		w.noteScroll()
		if away := !entry.Get("isIntersecting").Bool() && !l.following; away != w.Model.Away {
			w.Model.Away = away
			w.changed()
		}
	}, map[string]any{"root": l.element, "rootMargin": "40px"}).Call("observe", w.find(".yc-end"))
	w.observer("ResizeObserver", func(ui.Value) {
		w.noteScroll()
		w.followLog()
	}).Call("observe", l.element)
	w.onCapture(l.element, "toggle", func(event ui.Value) {
		if details := event.Get("target"); details.Get("open").Bool() {
			// What the reader opened must not be scrolled out of sight.
			l.following = false
			w.fetchStep(data(details, "id"))
		}
	})
}

// noteScroll runs before each draw, while layout is clean and costs nothing to read. Any scroll
// upwards ends following, however small: a smooth one is only a pixel along after its first frame.
func (w *Widget) noteScroll() {
	l := &w.log
	if l.element == nil {
		return
	}
	top := l.element.Get("scrollTop").Float()
	if l.following && top >= l.top {
		return
	}
	left := l.element.Get("scrollHeight").Float() - l.element.Get("clientHeight").Float() - top
	l.following = left <= 1 || left <= nearEnd && top > l.top
	l.top = top
}

func (w *Widget) followLog() {
	if _, end := w.Model.Transcript.Bounds(); w.log.following && end > 0 {
		w.log.element.Set("scrollTop", 1e9)
		w.log.top = w.log.element.Get("scrollTop").Float()
	}
}

func (w *Widget) jumpToLatest() {
	w.log.following, w.Model.Away = true, false
	w.followLog()
	w.changed()
}

// trimLog drops old entries when the person sends a message, since they are not reading them then.
func (w *Widget) trimLog(entries []wire.Entry) {
	if !slices.ContainsFunc(entries, func(e wire.Entry) bool { return e.Kind == wire.UserEntry }) {
		return
	}
	if w.noteScroll(); w.focused().Equal(w.draft) {
		w.log.following, w.Model.Away = true, false
	}
	if w.log.following && !w.log.element.Call("matches", ":focus-within").Bool() {
		w.Model.Transcript.Trim()
		w.Model.Paged = false
	}
}

func (w *Widget) showEarlier() {
	if first, _ := w.Model.Transcript.Bounds(); first > 0 {
		w.Model.Paged, w.log.following = true, false
		w.post(machine.Errand{Request: wire.Request{Type: wire.WantEarlier, Before: first}})
	}
}

// fetchStep asks for more of the payload of a call in the transcript, if there is more.
func (w *Widget) fetchStep(id string) {
	step := w.Model.Transcript.Step(id)
	if step != nil && len(step.Call.Payload) < step.Call.Pieces && w.Model.Machine.Link == machine.Online {
		w.link.send(wire.Request{Type: wire.WantPayload, Call: id, From: len(step.Call.Payload)})
	}
}
