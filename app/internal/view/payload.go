package view

import (
	"sort"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

var pieceSpans = []int{256, 8, 1}

// rawStart returns the index at which a payload's readable pieces end and its raw JSON begins.
func rawStart(call wire.Call) int {
	return sort.Search(len(call.Payload), func(i int) bool { return call.Payload[i].Kind == wire.Raw })
}

// payload draws every argument in readable form. It takes a func because a long payload grows.
func (m *Model) payload(call func() wire.Call) ui.UI {
	c := call()
	loading := len(c.Payload) < c.Pieces
	return div(textIf(c.Pieces > longList, "yc-long"),
		m.pieces(call, func(c wire.Call) []wire.Piece { return c.Payload[:rawStart(c)] }),
		when(loading, func() ui.UI { return text("p", "yc-muted", m.Say("payload.loading")) }),
		when(!loading && rawStart(c) == 0 && c.Pieces > 0, func() ui.UI { return text("p", "yc-muted", m.Say("payload.none")) }),
	)
}

func (m *Model) details(call func() wire.Call, name string) ui.UI {
	c := call()
	origin := toolName(c)
	if c.Server != "" {
		origin = describe.Marked(c.Server) + " · " + origin
	}
	return el("details", attrs{"class", "yc-details", "class", textIf(c.Pieces > longList, "yc-long")},
		el("summary", attrs{"aria-label", name}, ui.Text(m.Say("dialog.details"))),
		text("p", "yc-origin", origin),
		m.pieces(call, func(c wire.Call) []wire.Piece { return c.Payload[rawStart(c):] }),
	)
}

func (m *Model) pieces(call func() wire.Call, of func(wire.Call) []wire.Piece) ui.UI {
	c := call()
	return m.memo(c.Digest, len(of(c)), func() ui.UI {
		return m.rows(&list{
			bounds:  func() (int, int) { return 0, len(of(call())) },
			version: func(int, int) int { return 0 },
			row:     func(i int) ui.UI { return m.piece(of(call())[i]) },
			spans:   pieceSpans,
		})
	})
}

// label says in words what a diff also shows in colour.
func (m *Model) label(piece wire.Piece) string {
	switch {
	case piece.Continues, piece.Kind == wire.Raw:
		return ""
	case piece.Kind == wire.Gap:
		return m.Say("payload.gap", "line", piece.Text)
	case piece.Kind == wire.Added && piece.Label != "":
		return m.Say("payload.added.named", "name", describe.Marked(piece.Label))
	case piece.Kind != wire.Value:
		return m.Say("payload." + string(piece.Kind))
	}
	return describe.Marked(m.saidOr(piece.LabelSaid, piece.Label))
}

// saidOr gives a phrase in the page's language, or the plain text if the server sent no phrase.
func (m *Model) saidOr(phrase *words.Phrase, plain string) string {
	if phrase == nil {
		return plain
	}
	return m.Catalogue.Say(*phrase)
}

func (m *Model) piece(piece wire.Piece) ui.UI {
	var heading ui.UI
	switch label := m.label(piece); {
	case piece.Kind == wire.Gap:
		return text("div", "yc-piece yc-gap", label)
	case label != "":
		heading = text("div", "yc-label", label)
	}
	body := div("yc-text", marked(m.saidOr(piece.Said, piece.Text))...)
	if piece.Text == "" {
		body = text("div", "yc-muted", m.Say("payload.empty"))
	}
	return el("div", attrs{"class", "yc-piece", "class", textIf(piece.Continues, "yc-continues"), "data-kind", string(piece.Kind)}, heading, body)
}

func (m *Model) problem(call wire.Call) ui.UI {
	return when(call.Problem != nil, func() ui.UI {
		return el("p", attrs{"class", "yc-problem"}, marked(m.Catalogue.Say(*call.Problem))...)
	})
}

func (m *Model) irreversible(call wire.Call, id string) ui.UI {
	return when(call.Irreversible && call.Problem == nil, func() ui.UI {
		return el("p", attrs{"class", "yc-irreversible", "id", id}, ui.Text(m.Say("dialog.irreversible")))
	})
}
