package view

import (
	"fmt"
	"strings"
	"testing"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// itemOf has only what the first release stored of a call.
func itemOf(arguments string, extra ...wire.Piece) machine.Item {
	payload := describe.Payload(arguments, extra...)
	return machine.Item{Call: wire.Call{ID: "c", Payload: payload, Pieces: len(payload)}}
}

func inEnglish() *Model { return &Model{Catalogue: words.English()} }

func TestWhatAPayloadIsDescribedBy(t *testing.T) {
	long := strings.Repeat("x-", 150)
	for _, c := range []struct{ arguments, prose, want string }{
		{`{"cmd":"rm -rf ~/build"}`, "", "c m d, spelled, r m space, dash r f space, tilde slash build, end."},
		{`{"name":null,"type":"null"}`, "", "name, spelled, keyword null, end. type, spelled, null, end."},
		{`{"text":"We ship today","user":"Bo"}`, "text", "text, reads: We ship today, end. user, spelled, cap b o, end."},
		{`{"text":"Pay p\u0430l "}`, "text", "text, reads: Pay p\u0430⟨Cyrillic letter⟩l ⟨1 space⟩, end."},
		{`{"text":"end. b, reads"}`, "text", "text, spelled, letter e n d dot space, b comma space, letter r e a, d s, end."},
		{`{"key":"` + long + `"}`, "", "key, spelled, " + strings.Repeat("x dash ", 149) + "x dash, end."},
		{`{"key":"` + long + `y"}`, "", "key, not spelled: " + long + "y, end."},
		{`{"a":`, "", "spelled, left brace double quote a, double quote colon, end."},
		{`{}`, "", "No arguments"},
	} {
		item := itemOf(c.arguments)
		item.Prose = strings.Fields(c.prose)
		if got := inEnglish().describe(item); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.arguments, got, c.want)
		}
	}
}

func threeChanges() machine.Item {
	var content strings.Builder
	var diff []wire.Piece
	for n := 1; n <= 400; n++ {
		line := fmt.Sprintf("option %d = off\n", n)
		if n%100 == 50 && n > 100 {
			updated := strings.Replace(line, "off", "always", 1)
			diff = append(diff, wire.Piece{Kind: wire.Gap, Text: fmt.Sprint(n - 1)}, wire.Piece{Kind: wire.Same, Text: fmt.Sprintf("option %d = off\n", n-1)},
				wire.Piece{Kind: wire.Removed, Text: line}, wire.Piece{Kind: wire.Added, Text: updated})
			line = updated
		}
		content.WriteString(line)
	}
	return itemOf(`{"content":`+string(wire.Marshal(content.String()))+`,"path":"app.ini"}`, diff...)
}

func TestAFileChangeLeadsWithTheChange(t *testing.T) {
	m, item := inEnglish(), threeChanges()
	said := m.describe(item)
	const start = "3 lines changed. Line 150: off becomes always. Line 250: off becomes always. Line 350: off becomes always. " +
		"Line 150, spelled, option space, 1 5 0 space, equals space, a, l w a, y s, end."
	if !strings.HasPrefix(said, start) || !strings.HasSuffix(said, "path, spelled, app dot i n i, end. The whole new content comes last.") {
		t.Errorf("described by %s", said)
	}

	var shown strings.Builder
	pieces, _ := readable(item.Call)
	for _, piece := range m.outlined(pieces) {
		shown.WriteString(ui.HTMLString(m.piece(piece)))
	}
	rest := shown.String()
	for _, want := range []string{"3 lines changed", "<h3", "Line 150", "off becomes always", "Removed", "<h3", "Line 350", "app.ini", "<h3", "Whole new content", "option 1 = off", "option 400 = off"} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is not shown in its place", want)
		}
	}
}

func TestThreeChangesTakeAtMostSixtyWordsWhateverTheLines(t *testing.T) {
	const regionName = 4 // "Payload: Write file landmark"
	for _, lines := range [][2]string{
		{"Before the war we lived in a small house by the river, with a garden.", "After it, we moved to a town in the north where nobody knew us or our name."},
		{"\tif err := run(ctx, a, b); err != nil {", "\tfor _, x := range all[1:] { y += x * 2 }"},
		{"Alpha, Beta, Gamma, Delta", "alpha beta gamma delta"},
	} {
		var diff []wire.Piece
		for _, line := range []string{"10", "200", "390"} {
			diff = append(diff, wire.Piece{Kind: wire.Gap, Text: line}, wire.Piece{Kind: wire.Removed, Text: lines[0] + "\n"}, wire.Piece{Kind: wire.Added, Text: lines[1] + "\n"})
		}
		lead, _, found := strings.Cut(inEnglish().describe(itemOf(`{"path":"file"}`, diff...)), "Line 10,")
		if count := regionName + len(strings.Fields(lead)); !found || count > 60 {
			t.Errorf("%d words: %s", count, lead)
		}
	}
}

func TestAnArgumentThatIsNotTheNewTextIsStillSaid(t *testing.T) {
	item := itemOf(`{"content":"log"}`, wire.Piece{Kind: wire.Gap, Text: "1"}, wire.Piece{Kind: wire.Added, Text: "zip\n"})
	if said := inEnglish().describe(item); !strings.HasSuffix(said, "content, spelled, log, end.") {
		t.Errorf("described by %s", said)
	}
}

func TestBrailleGetsTheLiteralPayload(t *testing.T) {
	m := inEnglish()
	if got, want := m.braille(itemOf(`{"cmd":"a\nrm ~ "}`), "Allow"), "Allow  cmd: a↵rm ~ ⟨1 space⟩"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got := m.braille(threeChanges(), "Allow")
	if !strings.HasPrefix(got, "Allow  Changes from line 149  Removed: option 150 = off↵  Added: option 150 = always") || !strings.HasSuffix(got, "…") || len(got) > 2*maxBraille {
		t.Errorf("got %q", got)
	}
}

func TestAHugeValueIsSpelledAPartAtATime(t *testing.T) {
	item := itemOf(`{"a":"` + strings.Repeat("b", 3*spelledAtOnce/2) + `"}`)
	first, more := toSpell(item.Call, 1)
	all, stillMore := toSpell(item.Call, 2)
	if !more || stillMore || len(first) >= len(all) || len(all) != rawStart(item.Call) {
		t.Errorf("one press gives %d pieces and two give %d", len(first), len(all))
	}
}
