package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

var (
	entrySpans = []int{512, 64, 8, 1}
	blockSpans = []int{256, 16, 1}
)

// longList is the number of blocks or pieces past which those off screen are not laid out.
const longList = 32

func (m *Model) transcript() ui.UI {
	first, end := m.Transcript.Bounds()
	return el("div", attrs{"class", "yc-log", "part", "transcript", "role", "log", "aria-live", "off", "tabindex", "0", "aria-label", m.Say("transcript.name")},
		when(end == 0, m.welcome),
		when(first > 0 || m.EarlierAsked, func() ui.UI {
			key := "transcript.earlier"
			if first == 0 {
				key = "transcript.start"
			}
			return button("earlier", m.Say(key), "class", "yc-quiet yc-earlier", "aria-disabled", unavailable(first == 0))
		}),
		m.rows(&list{bounds: m.Transcript.Bounds, version: m.Transcript.Version, row: m.entry, spans: entrySpans}),
		m.retryReply(),
		div("yc-end"),
	)
}

func (m *Model) welcome() ui.UI {
	var offers []ui.UI
	suggestions := m.Suggestions
	if m.HostSuggestions != nil {
		suggestions = nil
		for _, text := range m.HostSuggestions {
			suggestions = append(suggestions, wire.Suggestion{Text: text})
		}
	}
	for _, suggestion := range suggestions {
		offers = append(offers, el("button", attrs{"type", "button", "tabindex", "0", "class", "yc-suggestion", "part", "suggestion", "data-do", "suggest", "data-id", suggestion.Text},
			el("span", attrs{"dir", "auto"}, ui.Text(suggestion.Text)), ui.Text(" "), text("span", "yc-muted", suggestion.Name)))
	}
	return div("yc-welcome", text("p", "yc-greeting", m.Say("chat.greeting")), text("p", "yc-muted", m.Say("chat.empty")), when(len(offers) > 0, func() ui.UI {
		return el("div", attrs{"class", "yc-suggestions", "role", "group", "aria-label", m.Say("chat.suggestions")}, offers...)
	}))
}

func (m *Model) entry(n int) ui.UI {
	switch entry := m.Transcript.At(n); {
	case entry.Kind == wire.UserEntry:
		return el("div", attrs{"class", "yc-entry yc-user", "part", "message user"},
			text("h2", "yc-hidden", m.Say("transcript.you")), el("p", attrs{"dir", "auto"}, ui.Text(entry.Text)))
	case entry.Kind == wire.ReplyEntry:
		return el("div", attrs{"class", "yc-entry yc-reply", "class", textIf(len(entry.Blocks) > longList, "yc-long"), "part", "message reply", "data-n", strconv.Itoa(n)},
			m.memo("who", 0, func() ui.UI { return text("h2", "yc-who", m.agent("agent")) }),
			m.pager(entry), m.rows(m.blocks(n)), m.readOn(entry),
			when(entry.Unfinished != nil, func() ui.UI { return text("p", "yc-unfinished", m.Catalogue.Say(*entry.Unfinished)) }),
			m.memo("copy", 0, func() ui.UI {
				return button("copy", m.Say("copy"), "class", "yc-quiet yc-copy", "data-id", strconv.Itoa(n), "aria-label", m.Say("copy.reply"))
			}))
	case entry.Kind == wire.ReasoningEntry:
		return m.reasoning(n)
	case entry.Step != nil:
		return m.memo(entry.Step.Call.ID, entry.Version, func() ui.UI { return m.step(n) })
	case entry.Notice != nil:
		return el("p", attrs{"class", "yc-entry yc-notice", "part", "notice"}, ui.Text(m.Catalogue.Say(*entry.Notice)))
	}
	return el("div", nil)
}

func (m *Model) blocks(n int) *list {
	return &list{
		bounds:  func() (int, int) { return 0, len(m.Transcript.At(n).Blocks) },
		version: func(from, to int) int { return m.blocksVersion(n, from, to) },
		row:     func(i int) ui.UI { return m.block(n, i) },
		spans:   blockSpans,

		updated: func(from, span int, ctx ui.Context) { m.noteTail(n, from, span, ctx) },
	}
}

// step draws a call's one line, which opens to what was shown and what came of it.
func (m *Model) step(n int) ui.UI {
	step := m.Transcript.At(n).Step
	call := func() wire.Call { return m.Transcript.At(n).Step.Call }
	authority, verdict := step.Authority, m.Say("line."+string(step.Authority))
	outcome, note := m.withCause(m.outcome(step), step), ""
	if step.Status == wire.Skipped {
		authority, verdict, outcome = wire.NotAllowed, m.withCause(m.Say("line.none"), step), ""
	} else if step.Call.Note != nil && step.Status != wire.NotRun { // there the cause says it
		note = m.Catalogue.Say(*step.Call.Note)
	}
	sentence := m.Catalogue.Say(step.Call.Sentence)
	content := m.id("line-" + strconv.Itoa(n))
	fits := fitsDescription(machine.Item{Call: step.Call}) && len(marked(step.Reason+step.Result)) <= 1
	labelled := func(key, value string, more ui.UI) ui.UI {
		return when(value != "", func() ui.UI {
			return div("yc-piece", text("div", "yc-label", m.Say(key)), div("yc-text", marked(value)...), more)
		})
	}
	return el("div", attrs{"class", "yc-entry yc-step", "part", "step", "data-status", string(step.Status), "data-authority", string(authority), "data-effect", string(step.Call.Effect)},
		el("details", attrs{"data-id", step.Call.ID},
			el("summary", nil,
				el("h3", attrs{"class", "yc-sentence", "translate", "no"}, ui.Text(sentence)), ui.Text(" "),
				el("span", attrs{"class", "yc-step-facts"},
					text("span", "yc-line", m.Say("line", "authority", verdict, "tool", toolName(step.Call))),
					ui.Text(" "), text("span", "yc-outcome", outcome)),
				ui.Text(" "), text("span", "yc-step-facts yc-muted", note)),
			// A tab stop, because Orca stays in focus mode on a summary and so cannot arrow on from it.
			el("div", attrs{"class", "yc-step-body", "role", "group", "tabindex", "0", "aria-label", m.Say("line.content"), "aria-describedby", content},
				el("div", attrs{"class", "yc-step-content", "id", textIf(fits, content)},
					when(step.Edited, func() ui.UI { return text("p", "yc-muted", m.Say("line.edited")) }),
					m.problem(step.Call),
					div("yc-payload", m.payload(call)),
					m.irreversible(step.Call, ""),
					labelled("line.reason", step.Reason, nil),
					labelled("line.result", m.saidOr(step.Said, step.Result), when(step.More > 0, func() ui.UI {
						return text("p", "yc-muted", m.Say("line.more", "count", strconv.Itoa(step.More)))
					}))),
				when(!fits, func() ui.UI {
					return el("span", attrs{"id", content, "hidden", "true"}, ui.Text(m.Say("payload.long")))
				}),
				m.details(call, ""),
			)),
		when(step.Undoable || step.Undone, func() ui.UI {
			label := m.Say("line.undo")
			if step.Undone {
				label = m.Say("line.undone")
			}
			return button("undo", label, "class", "yc-quiet", "data-id", step.Call.ID, "aria-disabled", unavailable(step.Undone),
				"aria-label", m.Say("dialog.answer", "answer", label, "sentence", sentence))
		}),
	)
}

func (m *Model) withCause(what string, step *wire.Step) string {
	if step.Cause == nil {
		return what
	}
	return m.Say("line.because", "what", what, "cause", m.Catalogue.Say(*step.Cause))
}

func (m *Model) outcome(step *wire.Step) string {
	status := m.Say("line." + string(step.Status))
	switch {
	case step.Status != wire.Done && step.Millis == 0, step.Authority == wire.RanWithoutAsks:
		return status
	case step.Millis < 1000:
		return m.Say("line.millis", "status", status, "time", strconv.Itoa(max(int(step.Millis), 1)))
	}
	return m.Say("line.seconds", "status", status, "time", strconv.FormatFloat(float64(step.Millis)/1000, 'f', 1, 64))
}

// toolName is the model's word when the tool is unknown, so it is marked like any payload.
func toolName(call wire.Call) string { return describe.Marked(call.Tool) }
