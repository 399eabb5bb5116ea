package view

import (
	"strings"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func TestAPhraseIsShownInPlaceOfThePlainTextBesideIt(t *testing.T) {
	m := &Model{Catalogue: words.Catalogue{Messages: map[string]words.Message{
		"label": {"other": "Etikett"}, "text": {"other": "Wert"}, "result": {"other": "Ergebnis"},
	}}}
	piece := wire.Piece{Kind: wire.Value, Label: "ENGLISH", Text: "ENGLISH", LabelSaid: new(words.New("label")), Said: new(words.New("text"))}
	step := &wire.Step{Status: wire.Done, Result: "ENGLISH", Said: new(words.New("result"))}
	m.Transcript.Apply(wire.Event{Type: wire.EntriesChanged, Entries: []wire.Entry{{Kind: wire.CallEntry, Step: step}}})
	html := ui.HTMLString(m.piece(piece)) + ui.HTMLString(m.step(0))
	for _, want := range []string{"Etikett", "Wert", "Ergebnis"} {
		if !strings.Contains(html, want) || strings.Contains(html, "ENGLISH") {
			t.Errorf("want %s and no English in %s", want, html)
		}
	}
}

func TestAValueIsMarkedAndTheLanguagesOwnSpaceIsNot(t *testing.T) {
	m := &Model{Catalogue: words.Catalogue{Messages: map[string]words.Message{"covers": {"other": "Couvre\u00a0: {target}"}}}}
	covers := func(target string) words.Phrase { return words.New("covers", "target", target) }
	for want, phrase := range map[string]words.Phrase{
		"Couvre\u00a0: a.txt": covers("a.txt"),
		"⟨U+202E⟩":            covers("a\u202e.txt"),
		"⟨U+200B⟩":            words.New("covers").With("target", covers("a\u200b.txt")),
		"⟨U+2066⟩":            words.Plain("a\u2066.txt"),
	} {
		if html := ui.HTMLString(el("p", nil, m.markedPhrase(phrase)...)); !strings.Contains(html, want) {
			t.Errorf("want %q in %q", want, html)
		}
	}
}
