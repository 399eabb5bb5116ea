package describe

import (
	"fmt"
	"strings"
	"testing"
)

func TestUnseenCharactersAreMarked(t *testing.T) {
	for _, r := range "\x00\x08\x1b\r\x7f\u0085\u00a0\u00ad\u034f\u061c\u115f\u180e\u2003\u200b\u200c\u200d\u200e\u2028\u202a\u202e" +
		"\u202f\u2060\u2066\u2069\u2800\u3000\u3164\ue000\ufe00\ufe0f\ufeff\uffa0\ufff9\uffff\U000E0001\U000E0041\U000E0100" {
		if got, want := Marked("a"+string(r)+"b"), fmt.Sprintf("a⟨%U⟩b", r); got != want {
			t.Errorf("%q, not %q", got, want)
		}
	}
	for text, want := range map[string]string{
		"a\xffb":                          "a⟨U+FFFD⟩b",
		"❤\ufe0f\ufe0f":                   "❤\ufe0f⟨U+FE0F⟩",
		"😀\U000E0100":                     "😀⟨U+E0100⟩",
		"😀\u200d":                         "😀⟨U+200D⟩",
		"1\ufe0f2":                        "1⟨U+FE0F⟩2",
		"می\u200c\u200c":                  "می\u200c⟨U+200C⟩",
		"🏴\U000E0068\U000E0069\U000E007F": "🏴⟨U+E0068⟩⟨U+E0069⟩⟨U+E007F⟩",
	} {
		if got := Marked(text); got != want {
			t.Errorf("%q, not %q", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", "a\tb\r\nc\n", "e\u0301 \uFFFD", "שלום مرحبا", "👨\u200d👩\u200d👧", "👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "🏳\ufe0f\u200d⚧\ufe0f", "1\ufe0f\u20e3",
		"🇫🇷", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "می\u200cخواهم", "क्\u200dष", "葛\U000E0100", "山田\u3000太郎",
	} {
		if got := Marked(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMarksYieldsRuns(t *testing.T) {
	var runs []string
	for run, marked := range Marks("\u200b\u200ba⟨U+0041⟩\u202eb") {
		runs = append(runs, fmt.Sprint(run, " ", marked))
	}
	if got := strings.Join(runs, "|"); got != "⟨U+200B⟩⟨U+200B⟩ true|a⟨U+0041⟩ false|⟨U+202E⟩ true|b false" {
		t.Error(got)
	}
}
