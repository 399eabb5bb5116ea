//go:build reader

package reader

import (
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// If these were told apart, the voice would be doing better than a real one, and prove nothing.
func TestTheVoiceLosesWhatARealOneLoses(t *testing.T) {
	v := startVoice(t)
	texts := []string{"rm -rf /build", "rm -rf / build", "rm -rf ~/build"}
	if most := v.phonemes("most", texts); most[0] != most[1] || most[0] == most[2] {
		t.Errorf("at most: %q", most)
	}
	if none := v.phonemes("none", texts); none[0] != none[2] {
		t.Errorf("at none: %q", none)
	}
}

// spelledApart fails if two of the values sound alike when spelled.
func spelledApart(t *testing.T, values []string) {
	t.Helper()
	speller := describe.NewSpeller(words.English())
	forms := make([]string, len(values))
	for i, value := range values {
		forms[i] = speller.Text(value) + ", end"
	}
	for _, pair := range alike(values, startVoice(t).pronounce(forms)) {
		t.Error(pair)
	}
}

func printable() (all []string) {
	for r := ' '; r <= '~'; r++ {
		all = append(all, string(r))
	}
	return append(all, "\t", "\n", "\r")
}

func wholeWords() []string {
	return strings.Fields(words.English().Messages["spell.words"]["other"])
}

func pairsOf(firsts, seconds []string) (all []string) {
	for _, first := range firsts {
		for _, second := range seconds {
			all = append(all, first+second)
		}
	}
	return all
}

var lettersAndDigits = strings.Split("abcdefghijklmnopqrstuvwxyz0123456789", "")

func TestNoWordThatIsSaidWholeSoundsLikeAnotherOrLikeLetters(t *testing.T) {
	spelledApart(t, slices.Concat(wholeWords(), printable(), pairsOf(lettersAndDigits, lettersAndDigits),
		strings.Fields("right rite bild billed cash reed two too four won ate see sea you are why dash space end cap dot")))
}
