//go:build real

package describe

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

// unheard matches what a listener cannot rely on: stress, pauses, spacing and a change of voice.
var unheard = regexp.MustCompile(`\([a-z-]+\)|_[:!|]*|[',%=|;\s]`)

// pronounce gives each text's phonemes in espeak-ng's voice for a language.
func pronounce(t *testing.T, code string, texts []string) []string {
	t.Helper()
	phonemes := func(text string) string {
		command := exec.Command("espeak-ng", "-q", "-x", "-v", code, "-l", "1000")
		command.Stdin = strings.NewReader(text + "\n")
		output, err := command.Output()
		if err != nil {
			t.Fatalf("espeak-ng, which .ci/install reader installs: %v", err)
		}
		return unheard.ReplaceAllString(string(output), "")
	}
	const divider = "pataka pataka"
	all := strings.Split(phonemes(strings.Join(texts, "\n"+divider+"\n")), phonemes(divider))
	if len(all) != len(texts) {
		t.Fatalf("%d texts gave %d pronunciations", len(texts), len(all))
	}
	return all
}

func TestShortValuesSoundApartInEachLanguage(t *testing.T) {
	for _, code := range words.Languages() {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			s := NewSpeller(shipped(t, code))
			values := []string{"\t", "\n", "\r"}
			for r := ' '; r <= '~'; r++ {
				values = append(values, string(r))
			}
			lettersAndDigits := strings.Split("abcdefghijklmnopqrstuvwxyz0123456789"+s.letters, "")
			for _, first := range lettersAndDigits {
				values = append(values, first)
				for _, second := range lettersAndDigits {
					values = append(values, first+second)
				}
			}
			for word := range s.whole {
				values = append(values, word)
			}
			forms := make([]string, len(values))
			for i, value := range values {
				forms[i] = s.Text(value) + ", " + s.names["name.end"]
			}
			owners := map[string]string{}
			for i, sound := range pronounce(t, code, forms) {
				if other, taken := owners[sound]; taken && other != values[i] {
					t.Errorf("%q and %q are both %s", other, values[i], sound)
				}
				owners[sound] = values[i]
			}
		})
	}
}
