package widget

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// handleHeader handles the controls of the header, and of the panels that open under it.
func handleHeader(e *env, c *controls, settings *settings, chats *chats, open func(view.Chat)) {
	show := func(panel string) {
		settings.load()
		e.model.Panel, e.model.Chats, e.model.ChatsNote = panel, nil, words.New("chats.loading")
		if e.changed(); panel == "chats" {
			chats.load()
		}
	}
	for _, panel := range []string{"chats", "settings", "permissions", "delete"} {
		c.handle(panel, func(press) {
			if e.model.Panel == panel {
				show("")
			} else {
				show(panel)
			}
		})
	}
	e.on(e.root, "keydown", func(event ui.Value) {
		if e.model.Panel == "" || event.Get("key").String() != "Escape" || composing(event) {
			return
		}
		// The key must not also close a dialog of the host's that the chat is in.
		event.Call("preventDefault")
		event.Call("stopPropagation")
		if event.Get("target").Call("closest", ".yc-panel").Truthy() {
			e.find("[data-do=" + e.model.Panel + "]").Call("focus")
		}
		show("")
	})
	c.handle("new", func(press) { open(view.Chat{}) })
	c.handle("open", func(p press) {
		for _, chat := range e.model.Chats {
			if chat.ID == p.id && p.id != e.model.Conversation {
				open(chat)
				return
			}
		}
		show("")
	})
	c.handle("keep", func(press) { show("") })
	c.handle("erase", func(press) {
		e.model.Panel = ""
		e.post(machine.SideRequest{Request: wire.Request{Type: wire.Delete}, Done: "status.deleted"})
	})
	c.handle("revoke", func(p press) {
		e.post(machine.SideRequest{Request: wire.Request{Type: wire.Revoke, Permission: p.id}, Done: "status.revoked"})
	})
}
