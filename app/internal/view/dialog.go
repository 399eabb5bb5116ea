package view

import (
	"cmp"
	"slices"
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// dialog is always in the DOM, and empty while closed. Each question gets elements of its own, so
// no button, field or scroll position passes from one to the next.
func (m *Model) dialog() ui.UI {
	open := m.Machine.State.Modal()
	// No element with display: contents may outlast a question, so this does not use when. WebKitGTK
	// leaves such an element without a parent once the dialog has closed, and Orca ignores all in it.
	content := div("")
	if open {
		content = m.memo(m.Machine.Question.ID, m.Version, m.question)
	} else {
		m.pace = pace{}
	}
	return el("dialog", attrs{"class", "yc-dialog", "part", "dialog", "aria-labelledby", textIf(open, m.id("title"))},
		content,
		div("yc-status-away"),
	)
}

// question puts Deny before the payload in the DOM and below it on screen, outside what scrolls.
func (m *Model) question() ui.UI {
	q := m.Machine.Question
	asking := q.Asking()
	deny := m.Say("dialog.deny_all")
	if len(asking) == 1 {
		deny = m.buttonLabel(asking[0].Buttons.Deny, "dialog.deny")
	}
	m.pace.advance(q.ID, m.inputsOf(q), q.Editing != "")
	last := m.lastAllow(asking)
	var items, also []ui.UI
	for i, drawn := range m.pace.calls {
		if id := q.Items[i].ID; q.Items[i].NoAnswer {
			also = append(also, m.memo(id, drawn.version, func() ui.UI { return m.alsoRun(id) }))
		} else {
			items = append(items, m.memo(id+textIf(drawn.inputs.folded, " folded"), drawn.version, func() ui.UI { return m.item(id) }))
		}
	}
	// With several calls Reason comes first, since denying the last of them closes the dialog.
	reason := func(here bool) ui.UI {
		return when(here && q.Consent == nil, func() ui.UI {
			return el("label", attrs{"class", "yc-field"}, text("span", "yc-label", m.Say("dialog.reason")),
				el("input", attrs{"class", "yc-reason", "type", "text", "autocomplete", "off", "dir", "auto"}))
		})
	}
	return div("yc-slot",
		el("h2", attrs{"class", "yc-title", "part", "title", "translate", "no", "id", m.id("title"), "tabindex", "-1"}, ui.Text(m.title(asking))),
		// Orca reads a group's name when focus enters it, but not the dialog's.
		el("div", attrs{"class", "yc-first", "role", "group", "aria-labelledby", m.id("title")},
			button("deny", deny, "part", "button deny"),
			// For eyes only: when the content scrolls, Allow is out of sight at its end.
			el("span", attrs{"class", "yc-hint yc-muted", "aria-hidden", "true", "data-text", textIf(last != nil, m.Say("dialog.scroll")) + textIf(m.mayTell(asking), m.Say("mistake.scroll"))})),
		when(q.Warning != nil, func() ui.UI { return button("extend", m.Say("dialog.more_time"), "class", "yc-extend") }),
		el("div", attrs{"class", "yc-body", "tabindex", "-1"}, div("yc-content",
			reason(len(asking) > 1),
			el("ol", attrs{"class", "yc-calls", "class", textIf(len(asking) > 1, "yc-several")}, items...),
			when(len(also) > 0, func() ui.UI {
				return div("yc-also", text("h3", "", m.Say("dialog.also")), el("ul", nil, also...))
			}),
			m.agentSaid(),
			reason(len(asking) <= 1)),
			div("yc-last", last, m.tellAgent(asking)),
		),
	)
}

func (m *Model) title(asking []machine.Item) string {
	agent := m.agent("agent.subject")
	switch {
	case !m.Machine.Question.Complete:
		return m.Say("dialog.preparing", "agent", agent)
	case len(asking) != 1:
		return m.Say("dialog.several", "agent", agent, "count", strconv.Itoa(len(asking)))
	case asking[0].Problem != nil:
		return m.Say("dialog.problem", "agent", agent)
	}
	return m.Say("dialog.one", "sentence", m.Catalogue.Say(asking[0].Sentence))
}

// lastAllow is absent until the proposal is complete and drawn, since only then is it known what it covers.
func (m *Model) lastAllow(asking []machine.Item) ui.UI {
	switch {
	case !m.pace.showsComplete(len(m.Machine.Question.Items)) || !slices.ContainsFunc(asking, machine.Item.Allowable):
		return nil
	case len(asking) == 1:
		return m.allow(asking[0], "")
	}
	return button("allow", m.Say("dialog.allow_listed"), "class", "yc-primary", "part", "button allow", "aria-disabled", unavailable(!m.Machine.CanAllow()))
}

func (m *Model) allow(item machine.Item, name string) ui.UI {
	class, description := "yc-primary", textIf(item.Short(), m.descriptionID(item))
	if name != "" && item.Visited() {
		description = "" // with several calls, each payload would be heard twice
	}
	if item.Effect == wire.Deletes {
		class = "yc-danger"
	}
	description += m.noteID(item.Call)
	if item.Irreversible {
		description += " " + m.id(item.ID+"-final")
	}
	return button("allow", m.buttonLabel(item.Buttons.Allow, "dialog.allow"), "class", class, "part", "button allow", "data-id", item.ID,
		"aria-braillelabel", m.braille(item, cmp.Or(name, m.buttonLabel(item.Buttons.Allow, "dialog.allow"))),
		"aria-label", name, "aria-describedby", description, "aria-disabled", unavailable(!m.Machine.CanAllow()))
}

// buttonLabel returns a tool's own name for a button, or the usual one.
func (m *Model) buttonLabel(own words.Phrase, usual string) string {
	if own.IsZero() {
		return m.Say(usual)
	}
	return m.Catalogue.Say(own)
}

func (m *Model) alsoRun(id string) ui.UI {
	call := func() wire.Call { return m.Machine.Question.Item(id).Call }
	return el("li", nil, el("details", nil,
		text("summary", "", m.Catalogue.Say(call().Sentence)),
		when(!call().Arriving, func() ui.UI { return div("yc-payload", m.payload(call)) }),
	), m.note(call()))
}
