package widget

import (
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// handleHeader handles the controls of the header, and of the panels that open under it.
func handleHeader(e *env, c *controls, newChat func()) {
	show := func(panel string) {
		e.model.Panel = panel
		e.changed()
	}
	for _, panel := range []string{"permissions", "delete"} {
		c.handle(panel, func(press) {
			if e.model.Panel == panel {
				show("")
			} else {
				show(panel)
			}
		})
	}
	c.handle("new", func(press) { newChat() })
	c.handle("keep", func(press) { show("") })
	c.handle("erase", func(press) {
		e.model.Panel = ""
		e.post(machine.SideRequest{Request: wire.Request{Type: wire.Delete}, Done: "status.deleted"})
	})
	c.handle("revoke", func(p press) {
		e.post(machine.SideRequest{Request: wire.Request{Type: wire.Revoke, Permission: p.id}, Done: "status.revoked"})
	})
}
