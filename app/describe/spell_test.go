package describe

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

// renamed is English with some messages replaced.
func renamed(pairs ...string) words.Catalogue {
	messages := maps.Clone(words.English().Messages)
	for i := 0; i < len(pairs); i += 2 {
		messages["spell."+pairs[i]] = words.Message{"other": pairs[i+1]}
	}
	return words.Catalogue{Messages: messages}
}

func shipped(t *testing.T, code string) (c words.Catalogue) {
	t.Helper()
	if err := json.Unmarshal(words.Translation(code), &c.Messages); err != nil {
		t.Fatal(err)
	}
	return c
}

// catalogues are those for which spelling must be exact.
func catalogues(t *testing.T) map[string]words.Catalogue {
	all := map[string]words.Catalogue{
		"English": words.English(),
		"more letters": renamed("letters", "äöüßабвгдеконцтир", "name.end", "конец", "char.2d", "тире", "name.cap", "groß",
			"char.20", "Leerzeichen", "words", "tür groß код"),
		"names that overlap": renamed("name.end", "zz", "char.2d", "aba", "char.2e", "bab", "char.20", "j", "name.letter", "abb", "name.cap", "z a"),
	}
	for _, code := range words.Languages() {
		all[code] = shipped(t, code)
	}
	return all
}

func spellAll(s *Speller, values []Value) string {
	var said []string
	for _, v := range values {
		said = append(said, s.Spell(v))
	}
	return strings.Join(said, " ")
}

// longNames are the names that are too long for a label, which the dialog spells as values.
func longNames(c words.Catalogue, arguments string) (names []Value) {
	for _, piece := range Joined(Payload(arguments)) {
		if piece.LabelSaid != nil {
			names = append(names, Value{Title: c.Say(*piece.LabelSaid), Text: piece.Text})
		}
	}
	return names
}

func TestHowValuesAreSpelled(t *testing.T) {
	s := NewSpeller(words.English())
	for text, want := range map[string]string{
		"rm -rf ~/build":  "r m space, dash r f space, tilde slash build",
		"git branch -D x": "git space, branch space, dash cap d space, x",
		"bild":            "b i l d",
		"dash":            "letter d a, s h",
		"HTTPServer":      "uppercase h t t p cap server",
		"1000000":         "1 0 0 0 0 0 0",
		"8e":              "8 letter e",
		"ex\u0430m":       "e x Cyrillic а, unicode 0 4 3 0, m",
		"e\u0301":         "e character unicode 0 3 0 1",
		"\u202e":          "character unicode 2 0 2 e",
		"🔥":               "character 🔥, long unicode 0 1 f 5 2 5",
	} {
		if got := s.Text(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
	got := spellAll(s, Values(`{"name":null,"b":"null","c":1.0,"d":"","e":[[]]}`))
	want := "name, spelled, keyword null, end. b, spelled, null, end. c, spelled, number 1 dot 0, end. d, spelled, empty text, end. " +
		"e left bracket 0 right bracket, spelled, empty list, end."
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Random values hardly ever collide, even under a poor scheme. So each one here is followed by its
// impostors, in which parts are replaced by the very letters that are said for them.
func TestTwoPayloadsNeverShareASpelledForm(t *testing.T) {
	for name, catalogue := range catalogues(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if fault := SpellingFault(catalogue); fault != "" {
				t.Fatal(fault)
			}
			s := NewSpeller(catalogue)
			signs := []string{" ", "    ", "-", ".", "/", "\n", "\t", "\\", `"`, "a", "b", "z", "e", "n", "s", "A", "AB", "0", "1", "4", "0000",
				"é", "e\u0301", "а", "А", "ß", "ẞ", "\u212a", "K", "İ", "Ä", "🔥", "\u200b", "中", "ñ", "か", "ー", "م", "\u064b", "null", "[]"}
			own := slices.Concat(s.folded, slices.Sorted(maps.Keys(s.whole)))
			owners := map[string]string{}
			check := func(arguments string) {
				form := fold(spellAll(s, append(longNames(catalogue, arguments), Values(arguments)...)))
				if other, taken := owners[form]; taken && other != arguments {
					t.Fatalf("%s and %s are both %q", other, arguments, form)
				}
				owners[form] = arguments
			}
			for seed := range uint64(800) {
				random := rand.New(rand.NewPCG(seed, 0))
				parts := make([]string, random.IntN(5))
				for i := range parts {
					if parts[i] = signs[random.IntN(len(signs))]; random.IntN(4) == 0 {
						word := []rune(own[random.IntN(len(own))])
						parts[i] = string(word[random.IntN(2):])
					}
				}
				text := strings.Join(parts, "")
				check(`{"k":` + quote(text) + `}`)
				check(`{` + quote("k"+text) + `:"v"}`)
				for range 4 {
					impostor := slices.Clone(parts)
					for i := range impostor {
						if random.IntN(2) == 0 {
							impostor[i] = fold(s.Text(impostor[i]))
						}
					}
					check(`{"k":` + quote(strings.Join(impostor, "")) + `}`)
				}
				// All that is said for a payload, as one value and as one name.
				literals := []string{"null", "true", "[]", "{}", `""`, "1.0", "1", "1e0", strconv.Itoa(int(seed))}
				literal := literals[random.IntN(len(literals))]
				for _, arguments := range []string{`{"k":` + literal + `}`, `{"k":` + quote(literal) + `}`, `{"k":` + quote(text) + `,"m":` + literal + `}`} {
					check(arguments)
					form, start := fold(spellAll(s, Values(arguments))), fold(s.introduce(Value{Label: "k"}, "spelled", nil))
					check(`{"k":` + quote(strings.TrimSuffix(strings.TrimPrefix(form, start), fold(s.names["name.end"]))) + `}`)
					check(`{` + quote(form+"k") + `:"v"}`)
					check(strings.TrimSuffix(strings.Replace(arguments, `"k"`, `"j"`, 1), "}") + `,"k":"v"}`)
				}
			}
		})
	}
}

func TestNamesThatCouldBeMistakenGiveWayToEnglish(t *testing.T) {
	for _, catalogue := range []words.Catalogue{
		renamed("char.2d", "Dot"), renamed("char.2d", "dotted"), renamed("char.2d", "-"), renamed("char.2d", "sign 2"), renamed("char.2d", "bend"),
	} {
		if got := NewSpeller(catalogue).Text("-"); SpellingFault(catalogue) == "" || got != "dash" {
			t.Errorf("with %v, a dash is %q", catalogue.Messages["spell.char.2d"], got)
		}
	}
}

func TestProseThatMimicsAnotherValueIsFoundInEachLanguage(t *testing.T) {
	for name, catalogue := range catalogues(t) {
		s := NewSpeller(catalogue)
		mimic := "Hi, " + s.names["name.end"] + ". " + s.Spell(Value{Label: "to", Text: "me"})
		if name == "ja" {
			mimic = "はいおわりあてさきつづり"
		}
		if !s.Mimics(mimic) || s.Mimics("Hi, "+s.names["name.end"]+".") {
			t.Errorf("%s: Mimics(%q) is %v", name, mimic, s.Mimics(mimic))
		}
	}
}

func TestWhatIsProse(t *testing.T) {
	for _, c := range []struct {
		arguments string
		declared  []string
		prose     bool
	}{
		{`{"text":"we ship today"}`, []string{"text"}, true},
		{`{"text":[{"line":"we ship"}]}`, []string{"text"}, true},
		{`{"body":"We ship today, and it's late."}`, nil, true},
		{`{"body":"明日発送します。"}`, nil, true},
		{`{"body":"مرحبا، هل وصل الطلب؟"}`, nil, true},
		{`{"body":"We ship today."}`, []string{"text"}, false},
		{`{"text":null}`, []string{"text"}, false},
		{`{"text":"-5"}`, []string{"text"}, false},
		{`{"body":"we ship today"}`, nil, false},
		{`{"body":"git add ."}`, nil, false},
		{`{"body":"Remove-Item the folder."}`, nil, false},
		{`{"body":"DROP TABLE users."}`, nil, false},
		{`{"body":"Please run rm -rf now."}`, nil, false},
		{`{"body":"Mail it to a.test today."}`, nil, false},
		{`{"newPassword":"Correct horse battery."}`, nil, false},
	} {
		if got := Values(c.arguments)[0].Prose(c.declared); got != c.prose {
			t.Errorf("%s with %q: prose is %v", c.arguments, c.declared, got)
		}
	}
}

func TestLookAlikeLettersAndOuterSpacesGetNotes(t *testing.T) {
	for text, want := range map[string]string{
		"a@ex\u0430mple.test": "a@ex\u0430<Cyrillic letter>mple.test",
		"g\u03bf\u200bod":     "g\u03bf<Greek letter>\u200bod",
		"мoсква":              "мo<Latin letter>сква",
		"\uff41dmin":          "\uff41<look-alike letter>dmin",
		"  prod ":             "  <2 spaces>prod <1 space>",
		"prod\n":              "prod\n<1 tab or line break>",
		" ":                   " <1 space>",
		"one\ntwo\n":          "one\ntwo\n",
		"Köln москва 使用git命令": "Köln москва 使用git命令",
	} {
		got := ""
		for run, note := range Notes(text, true, true) {
			if got += run; !note.IsZero() {
				got += "<" + note.Text + ">"
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAChangeInWords(t *testing.T) {
	s := NewSpeller(words.English())
	for _, c := range [][3]string{
		{"timeout = 30\n", "timeout = 60\n", "30 becomes 60"},
		{"    run()\n", "run()\n", "removed space, repeated 4 times"},
		{"if a == b\n", "if a != b\n", "equals equals becomes exclamation equals"},
		{"env: prod\n", "env: Prod\n", "prod becomes cap prod"},
		{"", "\n", "added line break"},
		{"a whole line of words\n", "", "removed a whole line of words"},
		{"a b c d e f g h i j k l\n", "something else\n", "now something else"},
		{"x\n", "a b c d e f g h i j k l m\n", "now a b c d e f g h i j k l…"},
		{"Quarterly figures\n", "quarterly figures!\n", "only signs, case or spacing differ"},
		{"né\n", "nè\n", "né becomes nè"},
	} {
		if got := (Change{Old: c[0], New: c[1]}).InWords(s).Text; got != c[2] {
			t.Errorf("%q to %q is %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
