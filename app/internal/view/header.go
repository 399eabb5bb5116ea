package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

func (m *Model) header() ui.UI {
	// A panel follows its button, so that Tab leads straight into it.
	toggle := func(action, key string, panel func() ui.UI, more ...string) ui.UI {
		return div("yc-slot", m.iconButton(action, key, append(more, "class", "yc-quiet", "aria-expanded", boolean(m.Panel == action))...), when(m.Panel == action, panel))
	}
	count := len(m.Permissions)
	return el("div", attrs{"class", "yc-header", "part", "header"},
		toggle("chats", "chats", m.chats),
		div("yc-bar",
			text("div", "yc-name", m.agent("agent")),
			when(m.Machine.Link >= machine.Offline, func() ui.UI { return text("span", "yc-badge", m.Say("chat.offline")) })),
		toggle("settings", "settings", m.settings),
		toggle("permissions", "permissions", m.permissions, "data-count", textIf(count > 0, strconv.Itoa(count))),
		m.iconButton("new", "chat.new", "class", "yc-quiet"),
		toggle("delete", "chat.delete", m.deletion),
	)
}

// Chat is an item in the Chats panel.
type Chat struct{ ID, Title, When string }

func (m *Model) chats() ui.UI {
	if len(m.Chats) == 0 {
		return div("yc-panel", text("p", "yc-muted", m.Catalogue.Say(m.ChatsNote)))
	}
	var items []ui.UI
	for _, chat := range m.Chats {
		items = append(items, el("li", nil, el("button", attrs{"type", "button", "tabindex", "0", "class", "yc-button", "data-do", "open", "data-id", chat.ID,
			"aria-current", textIf(chat.ID == m.Conversation, "true")},
			el("span", attrs{"dir", "auto"}, ui.Text(chat.Title)), ui.Text(" "), text("span", "yc-muted", chat.When))))
	}
	return div("yc-panel yc-chats", el("ul", attrs{"aria-label", m.Say("chats")}, items...))
}

func (m *Model) permissions() ui.UI {
	if len(m.Permissions) == 0 {
		return div("yc-panel", text("p", "yc-muted", m.Say("permissions.none")))
	}
	var items []ui.UI
	for _, permission := range m.Permissions {
		items = append(items, m.memo(permission.ID+permission.Covers.Text, m.Version, func() ui.UI {
			covers, revoke := m.Catalogue.Say(permission.Covers), m.Say("permissions.revoke")
			return el("li", nil,
				div("yc-grow", el("div", nil, m.markedPhrase(permission.Covers)...), text("div", "yc-muted", m.Say("permissions."+string(permission.Scope)))),
				button("revoke", revoke, "data-id", permission.ID, "aria-label", m.Say("dialog.answer", "answer", revoke, "sentence", covers)),
			)
		}))
	}
	return div("yc-panel", el("ul", attrs{"aria-label", m.Say("permissions")}, items...))
}

func (m *Model) deletion() ui.UI {
	return el("div", attrs{"class", "yc-panel", "role", "group", "aria-labelledby", m.id("deletion")},
		el("p", attrs{"id", m.id("deletion")}, ui.Text(m.Say("chat.delete.question"))),
		div("yc-actions", button("keep", m.Say("chat.delete.keep")), button("erase", m.Say("chat.delete.confirm"), "class", "yc-danger")),
	)
}
