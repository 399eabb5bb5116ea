package describe

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

func TestSentence(t *testing.T) {
	for _, test := range [][4]string{
		{"Read {path}", "t", `{"path":"config/dev.env"}`, "Read config/dev.env"},
		{"Pay {n} to {to}", "t", `{"to":"{n}","n":1.50}`, "Pay 1.50 to {n}"},
		{"Run {cmd}", "t", `{"cmd":"ls\r\nrm\tx\u202e"}`, "Run ls↵rm x⟨U+202E⟩"},
		{"Run {cmd}? ", "t", `{"cmd":"rm a?"}`, "Run rm a?"},
		{"¿Leer {path}?", "t", `{"path":"a"}`, "Leer a"},
		{"Read {path}", "t", `{"path":""}`, `Read ""`},
		{"Read {path}", "read_file", `{}`, "Run the read file tool"},
		{"Read {path}", "read_file", `{"path":"a","path":"b"}`, "Run the read file tool"},
		{"", "getURL-now__", `{}`, "Run the get url now tool"},
		{"", "a\n\u200bb", `{}`, "Run the a↵⟨U+200B⟩b tool"},
	} {
		if got := Sentence(test[0], test[1], test[2]).Text; got != test[3] {
			t.Errorf("%q: %q", test, got)
		}
	}
	german := words.Catalogue{Messages: map[string]words.Message{"tools.read_file": {"other": "{path} lesen"}}}
	if got := german.Say(Sentence("tools.read_file", "t", `{"path":"a"}`)); got != "a lesen" {
		t.Error(got)
	}
	if got := Sentence("", strings.Repeat("n", 100_000), "{}").Text; len(got) > 100 {
		t.Errorf("%d bytes", len(got))
	}
}

func TestLineKeepsBothEndsAndWholeMarks(t *testing.T) {
	if text := strings.Repeat("語", 80); Line(text) != text {
		t.Error("80 characters are cut")
	}
	for _, unit := range []string{"x", "😀", "\u202e", "\U000E0041", "a\u200b"} {
		for pad := range 12 {
			for _, times := range []int{81, 5000} {
				edge := strings.Repeat("_", pad)
				got := Line("<" + edge + strings.Repeat(unit, times) + edge + ">")
				rest := strings.NewReplacer("⟨U+202E⟩", "", "⟨U+E0041⟩", "", "⟨U+200B⟩", "").Replace(got)
				if utf8.RuneCountInString(got) > 80 || got[0] != '<' || !strings.HasSuffix(got, ">") ||
					!strings.Contains(got, "…") || strings.ContainsAny(rest, "⟨⟩\uFFFD") {
					t.Fatal(got)
				}
			}
		}
	}
}

func TestCall(t *testing.T) {
	call := Call("1", "send", `{"to":"a"}`, wire.Sends, "Send {to}\u202e")
	if call.ID != "1" || call.Sentence.Text != "Send {to}⟨U+202E⟩" || !call.Irreversible || call.Problem != nil || call.Pieces != 2 {
		t.Errorf("%+v", call)
	}
	other := Call("1", "send", `{"to":"b"`, "harmless", "")
	if other.Problem == nil || other.Effect != wire.Undeclared || other.Irreversible || other.Sentence.Text != "Run the send tool" {
		t.Errorf("%+v", other)
	}
	if edited := Call("1", "send", `{"to":"b"}`, wire.Sends, "Send {to}\u202e"); edited.Digest == call.Digest {
		t.Error("an edit keeps the digest")
	}
}
