package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

func (m *Model) header() ui.UI {
	toggle := func(action, label string, more ...string) ui.UI {
		return button(action, label, append(more, "class", "yc-quiet", "aria-expanded", boolean(m.Panel == action))...)
	}
	count := len(m.Permissions)
	return el("div", attrs{"class", "yc-header", "part", "header"},
		div("yc-bar",
			text("span", "yc-name", m.agent("agent")),
			when(m.Machine.Link >= machine.Offline, func() ui.UI { return text("span", "yc-badge", m.Say("chat.offline")) }),
			div("yc-tools",
				toggle("settings", m.Say("settings")),
				toggle("permissions", m.Say("permissions"), "data-count", textIf(count > 0, strconv.Itoa(count))),
				button("new", m.Say("chat.new"), "class", "yc-quiet"),
				toggle("delete", m.Say("chat.delete")),
			),
		),
		when(m.Panel == "settings", m.settings),
		when(m.Panel == "permissions", m.permissions),
		when(m.Panel == "delete", m.deletion),
	)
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
				div("yc-grow", el("div", nil, marked(covers)...), text("div", "yc-muted", m.Say("permissions."+string(permission.Scope)))),
				button("revoke", revoke, "data-id", permission.ID, "aria-label", m.Say("dialog.answer", "answer", revoke, "sentence", covers)),
			)
		}))
	}
	return div("yc-panel", el("ul", attrs{"class", "yc-permissions", "aria-label", m.Say("permissions")}, items...))
}

func (m *Model) deletion() ui.UI {
	return el("div", attrs{"class", "yc-panel", "role", "group", "aria-labelledby", m.id("deletion")},
		el("p", attrs{"id", m.id("deletion")}, ui.Text(m.Say("chat.delete.question"))),
		div("yc-actions", button("keep", m.Say("chat.delete.keep")), button("erase", m.Say("chat.delete.confirm"))),
	)
}
