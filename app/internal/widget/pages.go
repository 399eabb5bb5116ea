package widget

import (
	"math"
	"strconv"
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/internal/view"
	"github.com/yourcall/yourcall/app/wire"
)

// growingPause is the time between two requests for a page that is still arriving.
const growingPause = 300 * time.Millisecond

// pages fetches and turns the pages of long replies.
type pages struct {
	*env
	scroller *scroller
	status   *status
	redraw   func()

	// asking means that a page is on its way.
	asking bool
	// slow is the timer that says so, if the page that the reader turned to is late.
	slow int
	// turned is the N of the reply whose next page is to be announced, or -1.
	turned int
	// readOn is the button at a page's end that has asked for the next, and place what then gets focus.
	readOn, place ui.Value
}

func (p *pages) listen(c *controls) {
	c.handle("turn", func(press press) {
		entry := p.leaveByButton(press.button)
		p.turn(entry, map[string]int{"previous": entry.Wanted - 1, "next": entry.Wanted + 1, "last": entry.Pages}[press.id])
	})
	c.handle("read-on", func(press press) {
		entry := p.leaveByButton(press.button)
		p.turn(entry, entry.Page+1)
		p.readOn = press.button
	})
	p.on(p.find(".yc-log"), "change", func(event ui.Value) {
		field := event.Get("target")
		if typed := field.Get("valueAsNumber").Float(); !math.IsNaN(typed) {
			entry := entryAround(p.env, field)
			number := int(min(max(typed, 1), float64(entry.Pages)))
			field.Set("value", number)
			p.turn(entry, number-1)
		}
	})
}

// leaveByButton empties the field that may still name the page being left, and returns the button's reply.
func (p *pages) leaveByButton(button ui.Value) *transcript.Entry {
	button.Call("closest", ".yc-entry").Call("querySelector", ".yc-pager input").Set("value", "")
	return entryAround(p.env, button)
}

// entryAround returns the reply, or the reasoning, that an element is in.
func entryAround(e *env, element ui.Value) *transcript.Entry {
	n, _ := strconv.Atoi(data(element.Call("closest", ".yc-entry"), "n"))
	return e.model.Transcript.At(n)
}

func (p *pages) turn(entry *transcript.Entry, page int) {
	if p.model.Machine.Link != machine.Online {
		p.announce("status.unavailable")
		return
	}
	entry.Turn(page)
	p.turned, p.readOn = entry.N, nil
	p.cancel(p.slow)
	p.slow = p.after(machine.SlowTime, func() {
		if p.turned == entry.N && p.model.Machine.Link == machine.Online {
			p.announce("status.slow")
		}
	})
	p.fetch()
}

// announcePage tells the reader of the page that they turned to. From the end of the page before, it takes
// them to its start.
func (p *pages) announcePage(entry *transcript.Entry) {
	p.turned = -1
	p.scroller.hold()
	// Safari gives no focus to a button that is clicked.
	if p.readOn != nil && p.readOn.Get("isConnected").Bool() && (p.readOn.Equal(p.focused()) || !p.anyFocus() || p.scroller.element.Equal(p.focused())) {
		p.place = p.readOn.Call("closest", ".yc-entry").Call("querySelector", ".yc-place")
		p.post(machine.Announced{}) // the status may name an earlier page
		p.changed()
	} else {
		p.status.waitForFocus() // until the screen reader has been told of the new page's elements
		p.post(machine.Announced{Phrase: view.PagePlace(entry)})
	}
}

func (p *pages) connected() { p.asking, p.turned = false, -1 }

// drawn follows each draw.
func (p *pages) drawn() {
	if p.place != nil {
		p.place.Call("focus")
		p.scroller.scrollToTop(p.place)
		p.place = nil
	}
	if !p.model.Transcript.Waiting() {
		p.fetch()
	}
}

// fetch asks for one page at a time.
func (p *pages) fetch() {
	if p.asking || p.socket == nil || !p.socket.synced {
		return
	}
	if request, needed := p.model.Transcript.NextRequest(); needed {
		p.asking = true
		asked := p.socket
		asked.call(request, func(answer wire.Event) {
			p.after(0, func() { // decoding a page is enough for one task
				if p.socket == asked {
					p.show(request.Entry, answer)
				}
			})
		})
	}
}

func (p *pages) show(n int, answer wire.Event) {
	var pause time.Duration
	switch entry, page := p.model.Transcript.At(n), answer.Page; {
	case entry == nil:
	case answer.Problem != nil:
		entry.Wanted, p.turned = entry.Page, -1
		p.post(machine.Announced{Phrase: *answer.Problem})
	case page == nil || !p.model.Transcript.ShowPage(*page):
	case p.turned == n:
		p.announcePage(entry)
	default:
		if p.redraw(); page.Index == page.Count-1 {
			pause = growingPause
		}
	}
	p.after(pause, func() {
		p.asking = false
		p.drawn()
	})
}
