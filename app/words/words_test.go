package words

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestSay(t *testing.T) {
	var polish map[string]Message
	if err := json.Unmarshal([]byte(`{"status.more": {"one": "{count} czeka", "few": "{count} czekają", "other": "{number} czeka"},
		"status.denied": "Odmowa."}`), &polish); err != nil {
		t.Fatal(err)
	}
	other := Catalogue{Messages: polish, Plural: func(n int) string { return map[int]string{1: "one", 2: "few", 5: "many"}[n] }}
	for want, got := range map[string]string{
		"One tool proposed. Deny or allow.":  Counted("status.proposed", 1).Text,
		"Two tools proposed. Deny or allow.": Counted("status.proposed", 2).Text,
		"11 tools proposed. Deny or allow.":  Counted("status.proposed", 11).Text,
		"{sentence}: a {b":                   New("dialog.answer", "answer", "{sentence}", "sentence", "a {b").Text,
		"Odmowa.":                            other.Say(New("status.denied")),
		"2 czekają":                          other.Say(Counted("status.more", 2)),
		"5 czeka":                            other.Say(Counted("status.more", 5)),
		"Six tools proposed. Deny or allow.": other.Say(Counted("status.proposed", 6)),
		"From a newer server.":               English().Say(Phrase{Key: "new.key", Text: "From a newer server."}),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoKeyIsInTwoFiles(t *testing.T) {
	names, _ := files.ReadDir("en")
	total := 0
	for _, name := range names {
		data, _ := files.ReadFile("en/" + name.Name())
		var part map[string]Message
		if err := json.Unmarshal(data, &part); err != nil {
			t.Fatal(err)
		}
		total += len(part)
	}
	if merged := len(English().Messages); merged != total {
		t.Errorf("the files hold %d messages and the catalogue %d", total, merged)
	}
}

func TestAPhraseInsideAPhraseIsTranslatedToo(t *testing.T) {
	p := New("line.because", "what", "X").With("cause", New("line.done"))
	german := Catalogue{Messages: map[string]Message{"line.because": {"other": "{what} – {cause}"}, "line.done": {"other": "fertig"}}}
	if got := german.Say(p); got != "X – fertig" || p.Text != "X: done" || p.Args["cause"] != "done" {
		t.Errorf("got %q from %+v", got, p)
	}
}

func TestAPartIsTranslatedInsideASentenceThatIsNot(t *testing.T) {
	p := New("line.because", "what", "X").With("cause", New("line.done"))
	if got := (Catalogue{Messages: map[string]Message{"line.done": {"other": "fertig"}}}).Say(p); got != "X: fertig" {
		t.Errorf("got %q", got)
	}
}

func TestOfKeepsWordsThatWereAddedToAPhrase(t *testing.T) {
	done := New("line.done")
	if same, more := Of(fmt.Errorf("%w", done)), Of(fmt.Errorf("not %w", done)); same.Key != "line.done" || more.Key != "" || more.Text != "not done" {
		t.Errorf("got %#v and %#v", same, more)
	}
}

func TestArabicMoneyDoesNotTurnAnEnglishSentenceRound(t *testing.T) {
	arabic := Catalogue{Language: "ar", Money: func(string, string) string { return "\u200f49.99 US$" }}
	refund := Phrase{In: map[string]string{"en": "Refund {amount} now"}, Parts: map[string]Phrase{"amount": Money("49.99", "USD")}}
	if got := arabic.Say(refund); got != "Refund 49.99 US$ now" {
		t.Errorf("got %+q", got)
	}
}
