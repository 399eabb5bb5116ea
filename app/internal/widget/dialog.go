package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// titleDetour is the longest that the detour through the title lasts. Deny must have focus within 150 ms.
const titleDetour = 60 * time.Millisecond

// dialog opens and closes the native modal, and moves focus within it.
type dialog struct {
	*env
	fields *fields
	focus  *focus
	status *status
	prose  *prose

	element ui.Value
	isOpen  bool // as far as the widget knows: a script can close the element
	opener  previousFocus
	// seen reports the headings and payload ends that come on screen, and resized a change of size.
	seen, resized ui.Value
	// readToEnd is the digest of the question that has been scrolled to its end.
	readToEnd string
}

func newDialog(e *env, c *controls, fields *fields, focus *focus, status *status, prose *prose) *dialog {
	d := &dialog{env: e, fields: fields, focus: focus, status: status, prose: prose, element: e.find("dialog")}
	d.listenForAnswers(c)
	d.watchLayout()
	fields.listen(d.element, func() bool { return d.isOpen })
	return d
}

func (d *dialog) open() {
	if !d.model.Machine.State.Modal() || d.isOpen {
		return // a later event of the same frame has closed it again
	}
	d.focus.settle() // the host's events for the last close must not wait until focus is on the next Deny
	d.opener = d.focus.save()
	d.status.moveTo(".yc-status-away")
	d.isOpen = true
	// What comes back from being inert is new to Chromium, and Orca would speak all of it again.
	d.prose.clear()
	d.element.Call("showModal")
	toDeny := func() { d.moveTo(machine.Focus{Control: machine.Deny}) }
	toDeny()
	deny := d.focused()
	d.focus.startDetour(d.find(".yc-title"), 0, titleDetour, toDeny)
	// An Orca that is far behind can miss the detour. It then looks for its place at the caret, which
	// must be past Deny. Any sooner, Chromium may report this move in place of the detour.
	d.after(afterFocusMove, func() {
		if deny.Truthy() && deny.Equal(d.focused()) {
			d.document.Call("getSelection").Call("collapse", deny, deny.Get("childNodes").Length())
		}
	})
}

func (d *dialog) close() {
	d.isOpen = false
	d.focus.cancelDetour()
	d.element.Call("close")
	d.releaseHeight()
	d.readToEnd = ""
	d.status.moveTo(".yc-status-home")
	d.focus.restore(d.opener)
	d.opener = previousFocus{}
}

// remove closes the dialog of a widget that is leaving the page, and gives the host its focus back.
func (d *dialog) remove() {
	if d.isOpen {
		d.focus.cancelDetour()
		d.element.Call("close")
		if d.opener.control != nil {
			d.focus.returnTo(d.opener)
		}
	}
	d.focus.endDetour()
}

// focusOn moves focus within the open dialog. If what had focus has just gone, as when Edit is left or
// a call folds, the way to a Deny is a detour through the text that heads it.
func (d *dialog) focusOn(e machine.Focus) {
	target := d.control(e)
	if !d.isOpen || !target.Truthy() || e.Control != machine.Deny || d.anyFocus() {
		d.moveTo(e)
		return
	}
	via := d.find(".yc-title")
	if call := target.Call("closest", ".yc-call"); call.Truthy() {
		via = call.Call("querySelector", ".yc-sentence")
		d.scrollToCall(call, target)
	} else if e.Call != "" {
		d.find(".yc-body").Set("scrollTop", 0) // the one call has come back from Edit, to be read again
	}
	d.focus.restOn(via, func() { d.moveTo(e) })
}

// control finds a Deny, a payload or a field of Edit.
func (d *dialog) control(e machine.Focus) ui.Value {
	ofCall := `[data-id="` + d.window.Get("CSS").Call("escape", e.Call).String() + `"]`
	switch e.Control {
	case machine.Payload:
		return d.find("dialog .yc-payload" + ofCall)
	case machine.Field:
		return d.fields.current()
	}
	if own := d.find("[data-do=deny]" + ofCall); own.Truthy() {
		return own
	}
	return d.find("[data-do=deny]")
}

// moveTo focuses a control at once, and brings its call into view.
func (d *dialog) moveTo(e machine.Focus) {
	target := d.control(e)
	if !target.Truthy() {
		return
	}
	d.focus.moveTo(target)
	if e.Control == machine.Field {
		target.Call("scrollIntoView", map[string]any{"block": "nearest"}) // with the error under it
	} else if call := target.Call("closest", ".yc-call"); call.Truthy() {
		d.scrollToCall(call, target)
	}
}
