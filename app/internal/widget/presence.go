package widget

import (
	"time"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// afterReturn is how long the status waits once the page has focus again. A screen reader first
// announces the window and the focused control, and each of those cuts off what it was saying.
const afterReturn = 750 * time.Millisecond

// presence knows whether the person is in another window or tab, and tells the machine of their return.
type presence struct {
	*env
	left bool // and has not returned since
	// returned is called after each return.
	returned func()
}

func newPresence(e *env, status *status) *presence {
	p := &presence{env: e}
	// A return to a tab fires both focus and visibilitychange, in either order.
	arrive := func(ui.Value) {
		if p.document.Get("hidden").Truthy() {
			p.left = true
		} else if p.left && p.document.Call("hasFocus").Bool() {
			if p.left = false; p.model.Machine.WaitingQuestion() != "" {
				status.hold(afterReturn, true)
				p.post(machine.Returned{})
			}
			p.returned()
		}
	}
	e.on(e.window, "focus", arrive)
	e.on(e.document, "visibilitychange", arrive)
	e.on(e.window, "blur", func(ui.Value) {
		// The window also loses focus to a frame of its own page.
		active := p.deepFocus()
		p.left = p.left || !active.Truthy() || !active.Call("matches", "iframe").Bool()
	})
	return p
}

// away also covers a page that loaded in the background, and so never had a blur.
func (p *presence) away() bool {
	p.left = p.left || p.document.Get("hidden").Truthy() || !p.document.Call("hasFocus").Bool()
	return p.left
}
