//go:build reader && real

package reader

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
)

// Orca changes its text a little by the level, so here Orca is set to each as well as the voice.
func TestOrcaIsHeardExactlyAtEachLevel(t *testing.T) {
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox} {
		for _, level := range levels {
			t.Run(engine.Name+"/"+level, func(t *testing.T) {
				s := startSession(t, engine, brailleTo(filepath.Join(t.TempDir(), "braille")),
					"orca.settings.verbalizePunctuationStyle = orca.settings.PUNCTUATION_STYLE_"+strings.ToUpper(level))
				groupsSoundApart(t, s, startVoice(t), level)
			})
		}
	}
}

func TestEveryShortValueSoundsApart(t *testing.T) {
	spelledApart(t, slices.Concat(wholeWords(), printable(), pairsOf(printable(), printable()),
		pairsOf(pairsOf(lettersAndDigits, lettersAndDigits), lettersAndDigits)))
}
