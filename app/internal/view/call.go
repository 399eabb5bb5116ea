package view

import (
	"slices"
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// itemInputs is all that item reads and that can change during a question. A call is drawn again only
// when its inputs change, or a proposal of many calls would take minutes to arrive.
type itemInputs struct {
	complete, several, canAllow, coverHeard bool

	call    wire.Call
	verdict machine.Verdict
	visited bool
	byPerson
}

// byPerson is the inputs that the person changes, one call at a time.
type byPerson struct {
	folded                      bool
	remember                    wire.Scope
	spellPresses, editorVersion int
}

// inputsOf gives the inputs of each of a question's calls.
func (m *Model) inputsOf(q machine.Question) []itemInputs {
	asking, all := q.Asking(), make([]itemInputs, len(q.Items))
	canAllow, coverHeard := m.Machine.CanAllow(), slices.ContainsFunc(asking, allowedWithCover)
	for i, item := range q.Items {
		if item.NoAnswer {
			all[i] = itemInputs{complete: q.Complete, call: item.Call}
			continue
		}
		all[i] = itemInputs{
			complete: q.Complete, several: len(asking) > 1, canAllow: canAllow, coverHeard: coverHeard,
			call: item.Call, verdict: item.Verdict, visited: item.Visited(),
			byPerson: byPerson{folded: item.Folded, remember: item.Remember, spellPresses: m.SpellPresses[item.Digest]},
		}
		if q.Editing == item.ID {
			all[i].editorVersion = 1 + m.Version
		}
	}
	return all
}

func allowedWithCover(item machine.Item) bool {
	return item.Verdict == machine.Yes && item.Covers != nil
}

// item draws one call that needs an answer. Whatever it reads must be in itemInputs.
func (m *Model) item(id string) ui.UI {
	q := m.Machine.Question
	item, asking := q.Item(id), q.Asking()
	call := func() wire.Call { return m.Machine.Question.Item(id).Call }
	sentence := m.Catalogue.Say(item.Sentence)
	several, editing := q.Complete && len(asking) > 1, q.Editing == id
	shown := !item.Arriving && !editing
	name := func(answer string) string {
		return textIf(several, m.Say("dialog.answer", "answer", answer, "sentence", sentence))
	}
	verdict := [...]string{machine.No: "denied", machine.Yes: "allowed"}[item.Verdict]
	if item.Folded {
		return el("li", attrs{"class", "yc-call yc-folded", "part", "call", "data-verdict", verdict},
			el("p", attrs{"class", "yc-sentence", "translate", "no"}, ui.Text(sentence)), text("span", "yc-badge", m.Say("dialog."+verdict)),
			button("change", m.Say("dialog.change"), "class", "yc-quiet", "part", "button change", "data-id", id,
				"aria-label", m.Say("dialog.change."+verdict, "sentence", sentence)))
	}
	region := m.Say("dialog.payload", "sentence", sentence)
	if len(asking) > 1 {
		position := slices.IndexFunc(asking, func(i machine.Item) bool { return i.ID == id }) + 1
		region = m.Say("dialog.payload.numbered", "position", strconv.Itoa(position), "sentence", sentence)
	}

	// A single call's sentence is the title already, so it is not drawn twice.
	return el("li", attrs{"class", "yc-call", "class", textIf(!item.Short() || editing, "yc-tall"), "part", "call", "data-verdict", verdict},
		div("yc-call-head "+textIf(q.Complete && !several && item.Problem == nil, "yc-hidden"),
			el("p", attrs{"class", "yc-sentence", "translate", "no", "tabindex", textIf(several, "-1")}, ui.Text(sentence)),
			when(several && verdict != "", func() ui.UI { return text("span", "yc-badge", m.Say("dialog."+verdict)) })),
		when(several, func() ui.UI {
			deny := m.buttonLabel(item.Buttons.Deny, "dialog.deny")
			return button("deny", deny, "part", "button deny", "data-id", id, "aria-label", name(deny))
		}),
		m.problem(item.Call),
		when(item.Arriving, func() ui.UI { return text("p", "yc-muted", m.Say("dialog.arriving")) }),
		when(shown, func() ui.UI {
			// Orca speaks a focused region's name and description, but not the elements in it. The
			// description points inside the region, since the region's name would replace its text.
			return el("div", attrs{"class", "yc-payload", "part", "payload", "role", "region", "tabindex", "0", "aria-label", region,
				"aria-braillelabel", m.braille(item, region), "aria-describedby", m.descriptionID(item) + m.noteID(item.Call), "data-id", id, "data-digest", item.Digest},
				el("div", attrs{"id", m.id(id + "-payload")}, m.payload(call), m.consent()),
				m.description(item),
				when(item.Whole(), func() ui.UI { return div("yc-payload-end") }))
		}),
		when(editing, func() ui.UI { return m.memo("", m.Version, func() ui.UI { return m.editor(item.Call) }) }),
		m.note(item.Call),
		m.irreversible(item.Call, m.id(id+"-final")),
		when(shown, func() ui.UI { return div("yc-preview", el("slot", attrs{"name", "preview-" + id})) }),
		when(shown && q.Consent == nil, func() ui.UI {
			edit := m.buttonLabel(item.Buttons.Edit, "dialog.edit")
			return div("yc-more", m.details(call, name(m.Say("dialog.details")), m.spelling(item)), when(q.Complete && item.Editable(), func() ui.UI {
				return button("edit", edit, "class", "yc-quiet", "part", "button edit", "data-id", id, "aria-label", name(edit))
			}))
		}),
		when(shown && q.Complete && item.Covers != nil && item.Allowable(), func() ui.UI { return m.remember(item, name) }),
		when(several && item.Allowable(), func() ui.UI { return m.allow(item, name(m.buttonLabel(item.Buttons.Allow, "dialog.allow"))) }),
	)
}

// note is what the person must know for a call's sentence to be true. The payload and Allow are both
// described by it, so it is heard on either way to a yes.
func (m *Model) note(call wire.Call) ui.UI {
	return when(call.Note != nil, func() ui.UI {
		return el("p", attrs{"class", "yc-caveat", "id", m.id(call.ID + "-note")}, m.markedPhrase(*call.Note)...)
	})
}

// noteID is for the end of a list of IDs.
func (m *Model) noteID(call wire.Call) string {
	return textIf(call.Note != nil, " "+m.id(call.ID+"-note"))
}

func (m *Model) consent() ui.UI {
	consent := m.Machine.Question.Consent
	if consent == nil {
		return nil
	}
	var also []ui.UI
	for _, phrase := range consent.Also {
		also = append(also, text("li", "", m.Catalogue.Say(phrase)))
	}
	return div("yc-piece",
		when(len(also) > 0, func() ui.UI { return div("", text("div", "yc-label", m.Say("consent.also")), el("ul", nil, also...)) }),
		text("p", "yc-muted", m.Say("consent.lasts")))
}

// remember draws a call's checkboxes. name gives a label the call's sentence, where there are several.
func (m *Model) remember(item machine.Item, name func(label string) string) ui.UI {
	covers, later := m.id(item.ID+"-covers"), m.id(item.ID+"-later")
	asking := m.Machine.Question.Asking()
	// The way to another call's Allow has led past the same sentence.
	heard := item.Effect != wire.Spends && slices.ContainsFunc(asking, allowedWithCover)
	box := func(scope wire.Scope, key string, checked bool) ui.UI {
		return el("label", attrs{"class", "yc-check"},
			el("input", attrs{"type", "checkbox", "tabindex", "0", "data-id", item.ID, "data-scope", string(scope), "checked", boolean(checked),
				"aria-label", name(m.Say(key)), "aria-describedby", covers + textIf(!heard, " "+later)}),
			ui.Text(m.Say(key)))
	}
	limits := m.Say("dialog.remember.later" + textIf(len(asking) > 1, ".several"))
	if item.Effect == wire.Spends {
		limits += " " + m.Say("dialog.remember.spends")
	}
	return div("yc-remember",
		box(wire.ThisChat, "dialog.remember", item.Remember != wire.Once),
		div("yc-covers yc-muted",
			el("p", attrs{"id", covers, "translate", "no"}, m.markedPhrase(words.New("dialog.remember.covers").With("covers", *item.Covers))...), ui.Text(" "),
			el("p", attrs{"id", later}, ui.Text(limits))),
		when(item.MayAlways && item.Remember != wire.Once, func() ui.UI {
			return box(wire.Always, "dialog.remember.always", item.Remember == wire.Always)
		}),
	)
}
