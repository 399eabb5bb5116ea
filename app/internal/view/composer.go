package view

import (
	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// footer leaves the status node and the prose region's content to the widget, which moves and
// fills them at the times that screen readers need.
func (m *Model) footer() ui.UI {
	return div("yc-footer",
		when(m.ScrolledUp, func() ui.UI { return m.iconButton("latest", "transcript.latest", "class", "yc-latest") }),
		div("yc-status-home"),
		m.composer(),
		el("div", attrs{"class", "yc-prose yc-hidden", "aria-live", "polite", "aria-atomic", "false"}),
	)
}

func (m *Model) composer() ui.UI {
	state, readOnly := m.Machine.State, m.Machine.ReadOnly()
	// Orca with Chromium speaks each change of the focused field's description, so one text serves
	// for all the busy states. The status tells them apart.
	description := textIf(state.Busy(), m.id("busy")) + textIf(state == machine.AwaitingReview, m.id("review"))
	only := func(shown bool, action, key string, more ...string) ui.UI {
		return when(shown, func() ui.UI { return button(action, m.Say(key), append(more, "part", "button "+action)...) })
	}
	// The field has no bound text: go-app would move the caret, and cannot clear it.
	return el("div", attrs{"class", "yc-composer", "part", "composer"},
		el("textarea", attrs{"class", "yc-draft", "part", "draft", "rows", "1", "dir", "auto",
			"aria-label", m.Say("composer.name"), "placeholder", m.Say("composer.hint"),
			"readonly", textIf(readOnly, "true"), "aria-disabled", unavailable(readOnly),
			"aria-describedby", description}),
		div("yc-actions",
			only(state.Busy(), "stop", "composer.stop."+string(state)),
			only(state == machine.AwaitingReview, "review", "composer.review", "class", "yc-primary"),
			only(state == machine.Failed, "retry", "composer.retry"),
			m.iconButton("send", "composer.send", "class", "yc-primary", "part", "button send", "aria-disabled", unavailable(!state.Resting())),
		),
		el("span", attrs{"id", m.id("busy"), "hidden", "true"}, ui.Text(m.Say("composer.busy"))),
		el("span", attrs{"id", m.id("review"), "hidden", "true"}, ui.Text(m.Say("composer.busy.awaiting_review"))),
	)
}
