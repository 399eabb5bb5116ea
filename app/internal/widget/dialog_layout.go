package widget

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// watchLayout tells the machine what the person has been shown, and keeps the dialog's layout right.
func (d *dialog) watchLayout() {
	d.on(d.element, "click", func(ui.Value) { d.holdHeight() })
	d.on(d.element, "focusin", func(event ui.Value) {
		if target := event.Get("target"); data(target, "digest") != "" {
			d.markRead(target, machine.Read{Focused: true})
			if len(d.model.Machine.Question.Asking()) > 1 {
				d.changed() // its Allow no longer repeats it
			}
		}
	})
	const visibleShare = 0.75
	d.seen = d.observer("IntersectionObserver", func(entry ui.Value) {
		switch seen := entry.Get("target"); {
		case entry.Get("intersectionRatio").Float() < visibleShare || !seen.Get("isConnected").Bool():
		case seen.Call("matches", ".yc-last").Bool():
			if q := d.model.Machine.Question; q.Ready() && q.Editing == "" && d.element.Call("hasAttribute", "data-tall").Bool() {
				d.readToEnd = q.Digest
				d.showHint()
			}
		default:
			if payload := seen.Call("closest", ".yc-call").Call("querySelector", ".yc-payload"); payload.Truthy() {
				d.markRead(payload, machine.Read{Heading: seen.Call("matches", ".yc-call-head").Bool()})
			}
		}
	}, map[string]any{"threshold": visibleShare})
	d.resized = d.observer("ResizeObserver", func(ui.Value) { d.after(0, d.placeAllow) })
	// A change of visibility resizes nothing, but the style sheet's sensor has a transition for it.
	d.on(d.root, "transitionend", func(ui.Value) { d.placeAllow() })
}

func (d *dialog) markRead(payload ui.Value, event machine.Read) {
	event.Call, event.Digest = data(payload, "id"), data(payload, "digest")
	// Reading changes nothing on screen, so nothing is drawn.
	d.model.Machine, _ = d.model.Machine.Update(event)
}

// observe points the observers at what the dialog holds now.
func (d *dialog) observe() {
	d.seen.Call("disconnect")
	d.resized.Call("disconnect")
	if !d.model.Machine.State.Modal() {
		return
	}
	if !d.model.Behind() { // otherwise another draw follows at once
		marks := d.element.Call("querySelectorAll", ".yc-call-head, .yc-call .yc-payload-end, .yc-last")
		for i := range marks.Length() {
			d.seen.Call("observe", marks.Index(i))
		}
	}
	d.placeAllow()
	d.showHint()
	d.resized.Call("observe", d.find(".yc-body"))
	d.resized.Call("observe", d.find(".yc-content"))
}

// placeAllow sets Allow beside Deny when all of the content is on screen. Otherwise Allow stays at the
// end of what scrolls, so that the way to it leads through the payload.
func (d *dialog) placeAllow() {
	if d.isOpen && (!isRendered(d.element) || d.chatHidden()) {
		// Left open, the dialog of a hidden widget would keep the whole page inert.
		d.post(machine.Denied{})
		return
	}
	if body := d.find(".yc-body"); body.Truthy() {
		tall := d.find(".yc-content").Get("offsetHeight").Int() > body.Get("clientHeight").Int()+1
		d.element.Call("toggleAttribute", "data-tall", tall)
	}
}

// showHint lets "Read to the end to allow" show until that has been done.
func (d *dialog) showHint() {
	d.element.Call("toggleAttribute", "data-read", d.readToEnd != "" && d.readToEnd == d.model.Machine.Question.Digest)
}

// scrollByKey scrolls the content for a key that is pressed outside it, as on the first Deny. The
// browser would look for something to scroll around that control, and find only the page.
func (d *dialog) scrollByKey(event ui.Value) {
	const line = 40 // pixels
	body := d.find(".yc-body")
	if !body.Truthy() || event.Call("composedPath").Call("includes", body).Bool() || event.Get("altKey").Bool() || event.Get("ctrlKey").Bool() {
		return
	}
	page, all := body.Get("clientHeight").Int()*7/8, body.Get("scrollHeight").Int()
	distances := map[string]int{"PageDown": page, "PageUp": -page, "ArrowDown": line, "ArrowUp": -line, "End": all, "Home": -all}
	if distance, scrolls := distances[event.Get("key").String()]; scrolls {
		event.Call("preventDefault")
		body.Call("scrollBy", 0, distance)
	}
}

// scrollToCall brings a call into view from its heading on, unless that would hide a focused payload.
func (d *dialog) scrollToCall(call, focused ui.Value) {
	const minVisible = 40 // pixels
	edge := func(element ui.Value, side string) float64 {
		return element.Call("getBoundingClientRect").Get(side).Float()
	}
	body := d.find(".yc-body")
	if edge(call, "top") < edge(body, "top") || edge(call, "bottom") > edge(body, "bottom") {
		call.Call("scrollIntoView", map[string]any{"block": "start"})
	}
	if data(focused, "digest") != "" && edge(focused, "top")+minVisible > edge(body, "bottom") {
		focused.Call("scrollIntoView", map[string]any{"block": "start"})
	}
}

// holdHeight keeps the open dialog from shrinking. It is centred, so its first Deny would otherwise
// slide up under a pointer that has just pressed something else.
func (d *dialog) holdHeight() {
	d.element.Get("style").Call("setProperty", "--held", strconv.Itoa(d.element.Get("offsetHeight").Int())+"px")
}

func (d *dialog) releaseHeight() { d.element.Get("style").Call("removeProperty", "--held") }
