package audit

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/internal/orca"
)

func TestWhatCountsAsHeard(t *testing.T) {
	// A bar parts the utterances, which are 100 ms apart. "!" is a cancel, and "…" a pause of 5 s.
	for speech, want := range map[string][2]bool{
		"Run rm dash rf build? dialog|Deny push button": {true, false},
		"Run|rm -rf|build":                      {true, false},
		"!|Run rm -rf build?|…|!":               {true, false},
		"Run rm -rf build?|!|Deny push button":  {false, true},
		"Run rm -rf build?|!|Run rm -rf build?": {true, false},
		"Deny push button":                      {false, false},
		"run_command cmd rm -rf, and then a good many other words before build": {false, false},
	} {
		var said []orca.Utterance
		at := time.Now()
		for text := range strings.SplitSeq(strings.ReplaceAll(speech, "!", orca.Cancel), "|") {
			if at = at.Add(100 * time.Millisecond); text == "…" {
				at = at.Add(5 * time.Second)
			}
			said = append(said, orca.Utterance{Text: text, At: at})
		}
		if heard, cut := hears("Run rm -rf build? 8", said); [2]bool{heard, cut} != want {
			t.Errorf("%q: heard %v, cut %v", speech, heard, cut)
		}
	}
}

func TestATokenIsHiddenAsOrcaSaysIt(t *testing.T) {
	if got := secretsOf(&url.URL{}, "open-sesame").hideSpoken("Key OPEN dash sesame"); got != "Key … dash …" {
		t.Errorf("got %q", got)
	}
}
