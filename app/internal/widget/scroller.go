package widget

import (
	"slices"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// scroller scrolls the transcript, and loads and drops its entries. It follows the stream while the
// reader is at the end, and otherwise holds still.
type scroller struct {
	*env
	send func(wire.Request)

	element   ui.Value
	following bool
	top       float64 // where the widget last scrolled to
	// holding keeps following off while a page that the reader has turned to is drawn from its start.
	holding bool
}

// nearEnd is the slack, in pixels, that still counts as the end.
const nearEnd = 4

func (s *scroller) listen(c *controls) {
	c.handle("earlier", func(press) { s.showEarlier() })
	c.handle("latest", func(press) { s.jumpToLatest() })

	s.element, s.following = s.find(".yc-log"), true
	s.observer("IntersectionObserver", func(entry ui.Value) {
		s.notePosition()
		if scrolledUp := !entry.Get("isIntersecting").Bool() && !s.following; scrolledUp != s.model.ScrolledUp {
			s.model.ScrolledUp = scrolledUp
			s.changed()
		}
	}, map[string]any{"root": s.element, "rootMargin": "40px"}).Call("observe", s.find(".yc-end"))
	s.observer("ResizeObserver", func(ui.Value) {
		s.notePosition()
		s.follow()
	}).Call("observe", s.element)
	s.onCapture(s.element, "toggle", func(event ui.Value) {
		if details := event.Get("target"); details.Get("open").Bool() {
			// What the reader opened must not be scrolled out of sight.
			s.following = false
			s.fetchPayload(data(details, "id"))
		}
	})
}

// notePosition runs before each draw, while layout is clean and costs nothing to read. Any scroll
// upwards ends following, however small: a smooth one is only a pixel along after its first frame.
func (s *scroller) notePosition() {
	if s.element == nil || s.holding {
		return
	}
	top := s.element.Get("scrollTop").Float()
	if s.following && top >= s.top {
		return
	}
	left := s.element.Get("scrollHeight").Float() - s.element.Get("clientHeight").Float() - top
	s.following = left <= 1 || left <= nearEnd && top > s.top
	s.top = top
}

func (s *scroller) hold() { s.following, s.holding = false, true }

// scrollToTop puts an element at the top of the transcript. Unlike scrollIntoView it leaves the host's page still.
func (s *scroller) scrollToTop(element ui.Value) {
	const margin = 12 // pixels
	top := func(of ui.Value) float64 { return of.Call("getBoundingClientRect").Get("top").Float() }
	s.element.Call("scrollBy", 0, top(element)-top(s.element)-margin)
}

func (s *scroller) follow() {
	s.holding = s.holding && s.model.Transcript.Waiting()
	if _, end := s.model.Transcript.Bounds(); s.following && end > 0 {
		s.element.Set("scrollTop", 1e9)
		s.top = s.element.Get("scrollTop").Float()
	}
}

// resume follows the stream again, from the next draw on.
func (s *scroller) resume() {
	s.following, s.model.ScrolledUp, s.top = true, false, 0
}

func (s *scroller) jumpToLatest() {
	s.resume()
	s.follow()
	s.changed()
}

// trim drops old entries when the person sends a message, since they are not reading them then.
func (s *scroller) trim(entries []wire.Entry) {
	if !slices.ContainsFunc(entries, func(e wire.Entry) bool { return e.Kind == wire.UserEntry }) {
		return
	}
	if s.notePosition(); s.following && !s.element.Call("matches", ":focus-within").Bool() {
		s.model.Transcript.Trim()
		s.model.EarlierAsked = false
	}
}

func (s *scroller) showEarlier() {
	if first, _ := s.model.Transcript.Bounds(); first > 0 {
		s.model.EarlierAsked, s.following = true, false
		s.post(machine.SideRequest{Request: wire.Request{Type: wire.WantEarlier, Before: first}})
	}
}

// fetchPayload asks for more of the payload of a call in the transcript, if there is more.
func (s *scroller) fetchPayload(id string) {
	step := s.model.Transcript.Step(id)
	if step != nil && len(step.Call.Payload) < step.Call.Pieces && s.model.Machine.Link == machine.Online {
		s.send(wire.Request{Type: wire.WantPayload, Call: id, From: len(step.Call.Payload)})
	}
}
