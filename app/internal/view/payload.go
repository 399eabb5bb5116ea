package view

import (
	"slices"
	"sort"
	"strconv"
	"sync"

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
	return el("div", attrs{"class", textIf(c.Pieces > longList, "yc-long"), "translate", "no"},
		m.readablePieces(call),
		when(loading, func() ui.UI { return text("p", "yc-muted", m.Say("payload.loading")) }),
		when(!loading && rawStart(c) == 0 && c.Pieces > 0, func() ui.UI { return text("p", "yc-muted", m.Say("payload.none")) }),
	)
}

func (m *Model) details(call func() wire.Call, name string, more ...ui.UI) ui.UI {
	c := call()
	origin := toolName(c)
	if c.Server != "" {
		origin = describe.Marked(c.Server) + " · " + origin
	}
	return el("details", attrs{"class", "yc-details", "class", textIf(c.Pieces > longList, "yc-long")},
		el("summary", attrs{"aria-label", name}, ui.Text(m.Say("dialog.details"))),
		el("div", attrs{"translate", "no"},
			text("p", "yc-origin", origin),
			m.pieces(c.Digest, len(c.Payload)-rawStart(c), func() []wire.Piece { return call().Payload[rawStart(call()):] })),
		div("yc-slot", more...),
	)
}

// pieces draws a list that only grows at its end for as long as its key stays the same.
func (m *Model) pieces(key string, count int, all func() []wire.Piece) ui.UI {
	return m.memo(key, count, func() ui.UI {
		return m.rows(&list{
			bounds:  func() (int, int) { return 0, len(all()) },
			version: func(int, int) int { return 0 },
			row: func(i int) ui.UI {
				pieces := all()
				return m.pieceUpTo(pieces[i], i+1 == len(pieces) || !pieces[i+1].Continues)
			},
			spans: pieceSpans,
		})
	})
}

func (m *Model) readablePieces(call func() wire.Call) ui.UI {
	c := call()
	pieces, all := readable(c)
	if all && slices.ContainsFunc(pieces, inDiff) {
		key := c.Digest + " outlined " + strconv.Itoa(m.WordingVersion)
		return m.pieces(key, 0, sync.OnceValue(func() []wire.Piece { return m.outlined(pieces) }))
	}
	return m.pieces(c.Digest, len(pieces), func() []wire.Piece { pieces, _ := readable(call()); return pieces })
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
	return m.Catalogue.SayBare(*phrase)
}

// markedPhrase is marked for a sentence. What the language itself adds, such as isolates or the no-break
// space in an amount of money, is no cause for marks.
func (m *Model) markedPhrase(phrase words.Phrase) []ui.UI {
	if hasUnseen(phrase) {
		return marked(m.Catalogue.SayBare(phrase))
	}
	return []ui.UI{ui.Text(m.Catalogue.Say(phrase))}
}

// hasUnseen reports whether a phrase's text or any of its values has a character that needs a mark.
func hasUnseen(phrase words.Phrase) bool {
	for _, value := range phrase.Args {
		if describe.Marked(value) != value {
			return true
		}
	}
	for _, part := range phrase.Parts {
		if hasUnseen(part) {
			return true
		}
	}
	return describe.Marked(phrase.Text) != phrase.Text
}

func (m *Model) piece(piece wire.Piece) ui.UI { return m.pieceUpTo(piece, true) }

// pieceUpTo draws a piece, given whether its text ends with it.
func (m *Model) pieceUpTo(piece wire.Piece, ends bool) ui.UI {
	switch piece.Kind {
	case sizePiece:
		return text("p", "yc-piece yc-size", piece.Label)
	case headingPiece:
		return div("yc-piece", text("h3", "yc-change", piece.Label), div("yc-in-words", m.annotated(piece.Text, false, false)...))
	}
	var heading ui.UI
	switch label := m.label(piece); {
	case piece.Kind == wire.Gap:
		return text("div", "yc-piece yc-gap", label)
	case label != "":
		heading = div("yc-label", m.annotated(label, true, true)...)
	}
	value := piece.Kind == wire.Value || piece.Label != ""
	body := div("yc-text", m.annotated(m.saidOr(piece.Said, piece.Text), value && !piece.Continues, value && ends)...)
	if piece.Text == "" {
		body = text("div", "yc-muted", m.Say("payload.empty"))
	}
	return el("div", attrs{"class", "yc-piece", "class", textIf(piece.Continues, "yc-continues"), "data-kind", string(piece.Kind)}, heading, body)
}

// annotated is marked, with a note on each look-alike letter and, if asked, on outer spaces. A note
// is drawn by the style sheet, so it is seen and heard but is no part of the text.
func (m *Model) annotated(value string, start, end bool) []ui.UI {
	var nodes []ui.UI
	done := 0
	for run, note := range describe.Notes(value, start, end) {
		if len(nodes) >= 2*maxMarks {
			return append(nodes, ui.Text(m.noted(value[done:], false, end)))
		}
		if done += len(run); note.IsZero() {
			nodes = append(nodes, marked(run)...)
		} else {
			nodes = append(nodes, el("mark", attrs{"class", "yc-mark yc-noted", "data-note", m.Catalogue.Say(note)}, ui.Text(describe.Marked(run))))
		}
	}
	return nodes
}

func (m *Model) problem(call wire.Call) ui.UI {
	return when(call.Problem != nil, func() ui.UI {
		return el("p", attrs{"class", "yc-problem"}, m.markedPhrase(*call.Problem)...)
	})
}

func (m *Model) irreversible(call wire.Call, id string) ui.UI {
	return when(call.Irreversible && call.Problem == nil, func() ui.UI {
		return el("p", attrs{"class", "yc-irreversible", "id", id}, ui.Text(m.Say("dialog.irreversible")))
	})
}
