package view

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

const (
	// Past these numbers of pieces and of changes, a description sends the person to the payload itself.
	maxSaidPieces, maxSaidChanges = 14, 10
	// maxBraille is the most characters of a payload that are put in a control's braille label.
	maxBraille = 1000
)

// speech keeps what is costly to work out, for as long as the question and the wording last.
type speech struct {
	question string
	wording  int
	speller  *describe.Speller
	// descriptions are those of whole payloads, by the call's ID and digest.
	descriptions map[string]string
}

func (m *Model) speller() *describe.Speller {
	if m.speech.speller == nil || m.speech.wording != m.WordingVersion {
		m.speech = speech{wording: m.WordingVersion, speller: describe.NewSpeller(m.Catalogue)}
	}
	return m.speech.speller
}

// fitsDescription reports whether a payload has few enough nodes to be a description itself, as it is
// in a call's line. Chromium builds one from the first 100 nodes and drops the rest without a sign.
func fitsDescription(item machine.Item) bool {
	const perPiece, perChange, perMark, budget = 5, 5, 3, 70
	if !item.Whole() {
		return false
	}
	nodes := 0
	for _, piece := range item.Payload[:rawStart(item.Call)] {
		nodes += perPiece + perMark*(len(marked(piece.Text))/2)
		if inDiff(piece) && piece.Kind != wire.Same {
			nodes += perChange
		}
		for _, note := range describe.Notes(piece.Text, true, true) {
			if !note.IsZero() {
				nodes += perPiece
			}
		}
		if nodes > budget {
			return false
		}
	}
	return true
}

func (m *Model) descriptionID(item machine.Item) string { return m.id(item.ID + "-description") }

// description draws what a screen reader says for a payload. It is one text, so that it always fits.
func (m *Model) description(item machine.Item) ui.UI {
	said := m.Say("payload.long")
	if item.Whole() {
		m.speller()
		if question := m.Machine.Question.ID; m.speech.descriptions == nil || m.speech.question != question {
			m.speech.question, m.speech.descriptions = question, map[string]string{}
		}
		key := item.ID + " " + item.Digest
		if m.speech.descriptions[key] == "" {
			m.speech.descriptions[key] = m.describe(item)
		}
		said = m.speech.descriptions[key]
	}
	return el("span", attrs{"id", m.descriptionID(item), "hidden", "true", "translate", "no"}, ui.Text(said))
}

func (m *Model) describe(item machine.Item) string {
	pieces := item.Payload[:rawStart(item.Call)]
	var said []string
	if consent := m.Machine.Question.Consent; consent != nil {
		said = append(said, m.literal(pieces), textIf(len(consent.Also) > 0, m.Say("consent.also")))
		for _, phrase := range consent.Also {
			said = append(said, m.Catalogue.Say(phrase))
		}
		return strings.Join(append(said, m.Say("consent.lasts")), " ")
	}
	if len(pieces) == 0 {
		return m.Say("payload.none")
	}
	changes := describe.Changes(pieces)
	if len(changes) > 0 {
		said = append(said, m.Catalogue.Say(describe.Size(changes))+".")
	}
	var content []wire.Piece
	if changesText(pieces) {
		said = append(said, m.sayChanges(changes)...)
		pieces, content = splitContent(pieces)
	}
	// A short payload comes whole, because its Allow works with no visit to the payload.
	if len(pieces) > maxSaidPieces && !item.Short() {
		return strings.Join(append(said, m.Say("payload.long")), " ")
	}
	values := describe.Values(Arguments(item.Call))
	for _, piece := range describe.Joined(pieces) {
		said = append(said, m.sayPiece(piece, m.valueOf(piece, &values), item.Prose))
	}
	if len(content) > 0 {
		said = append(said, m.Say("change.whole.follows"))
	}
	return strings.Join(said, " ")
}

// valueOf finds what the arguments say about a piece, and takes it from those that are left to find.
func (m *Model) valueOf(piece wire.Piece, left *[]describe.Value) describe.Value {
	i := slices.IndexFunc(*left, func(v describe.Value) bool { return v.Label == piece.Label && v.Text == piece.Text })
	if i >= 0 && piece.LabelSaid == nil {
		value := (*left)[i]
		(*left)[i], *left = (*left)[0], (*left)[1:]
		return value
	}
	value := describe.Value{Label: piece.Label, Text: m.saidOr(piece.Said, piece.Text)}
	if piece.Kind != wire.Value || piece.LabelSaid != nil {
		value.Title = m.label(piece)
	}
	return value
}

func (m *Model) sayPiece(piece wire.Piece, value describe.Value, declared []string) string {
	// These are the server's own words. The agent did not choose them.
	if piece.Kind == wire.Folder || piece.Said != nil {
		return m.label(piece) + " " + strings.TrimSuffix(m.noted(value.Text, true, true), ".") + "."
	}
	if value.Argument == "" { // a tool's preview is not among the arguments that it declares
		declared = nil
	}
	return m.sayValue(value, value.Prose(declared))
}

func (m *Model) sayValue(value describe.Value, prose bool) string {
	s := m.speller()
	prose = prose && !s.Mimics(value.Text)
	if prose || utf8.RuneCountInString(value.Text) > describe.MaxSpelled {
		return s.Read(value, m.noted(value.Text, true, true), prose)
	}
	return s.Spell(value)
}

// sayChanges gives all the changes briefly before any new line in full, so that the last comes soon.
func (m *Model) sayChanges(changes []describe.Change) []string {
	var brief, exact []string
	for _, change := range changes[:min(len(changes), maxSaidChanges)] {
		place := m.Catalogue.Say(change.Place())
		brief = append(brief, place+": "+m.noted(m.Catalogue.SayBare(change.InWords(m.speller())), false, false)+".")
		if change.New != "" {
			lines := describe.Value{Title: place, Text: strings.TrimSuffix(change.New, "\n")}
			exact = append(exact, m.sayValue(lines, describe.Sentences(lines.Text)))
		}
	}
	if more := len(changes) - maxSaidChanges; more > 0 {
		return append(brief, m.Say("change.more", "count", strconv.Itoa(more)))
	}
	return append(brief, exact...)
}

// noted is a text with its marks and notes written out.
func (m *Model) noted(value string, start, end bool) string {
	var out strings.Builder
	for run, note := range describe.Notes(value, start, end) {
		out.WriteString(describe.Marked(run))
		if !note.IsZero() {
			out.WriteString("⟨" + m.Catalogue.Say(note) + "⟩")
		}
	}
	return out.String()
}

// literal is some pieces as one text, as the eye gets them.
func (m *Model) literal(pieces []wire.Piece) string {
	var all []string
	for _, piece := range describe.Joined(pieces) {
		outer := piece.Kind == wire.Value || piece.Label != ""
		value := m.noted(m.saidOr(piece.Said, piece.Text), outer, outer)
		if piece.Text == "" {
			value = m.Say("payload.empty")
		}
		all = append(all, m.noted(m.label(piece), true, true)+textIf(piece.Kind != wire.Gap, ": "+value))
	}
	return strings.Join(all, "  ")
}

// braille is a control's name followed by the literal payload, for aria-braillelabel: Orca puts no
// description on a braille display. A payload that does not fit says so.
func (m *Model) braille(item machine.Item, name string) string {
	pieces, _ := arranged(item.Payload[:rawStart(item.Call)])
	var shown []wire.Piece
	room, rest := maxBraille, textIf(!item.Whole(), "…")
	for _, piece := range pieces {
		if piece.Kind == wire.Same {
			continue
		}
		if letters := []rune(piece.Label + piece.Text); len(letters) > room {
			if piece.Text = string(letters[min(room, utf8.RuneCountInString(piece.Label)):room]); piece.Text != "" {
				shown = append(shown, piece)
			}
			rest = "…"
			break
		}
		room -= utf8.RuneCountInString(piece.Label + piece.Text)
		shown = append(shown, piece)
	}
	return name + "  " + strings.NewReplacer("\r\n", "↵", "\n", "↵", "\t", "⇥").Replace(m.literal(shown)) + rest
}
