//go:build reader

package reader

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/internal/orca"
)

// silence is how long Orca must have said nothing before the next key, which would cut it short.
// Orca holds a live region's text back for 100 ms.
const silence = 200 * time.Millisecond

const cancel = orca.Cancel

// session is Orca and a browser on one desktop.
type session struct {
	browser *desktop.Browser
	speech  *orca.Speech
}

// startSession runs any customizations, which are Python, inside Orca. With some, braille is left on.
func startSession(t *testing.T, engine desktop.Engine, customizations ...string) session {
	desktop.Need(t, "orca")
	engine.Find(t)
	d := desktop.New(t)
	options := orca.Options{Customizations: strings.Join(customizations, "\n")}
	if path := os.Getenv("ORCA_DEBUG"); path != "" {
		options.DebugFile = path + "-" + engine.Name
	}
	speech, err := orca.Start(t.Context(), d.Desktop, options)
	if err != nil {
		t.Fatal(err)
	}
	return session{d.Browse(engine), speech}
}

// listener follows Orca's speech through one story.
type listener struct {
	*desktop.Page
	t      *testing.T
	speech *orca.Speech
	start  int // the story's first utterance
	next   int // the first that no Hear has passed
	// due is how many times each sentence has been expected.
	due map[string]int
}

func (s session) listen(t *testing.T, open func() *desktop.Page) *listener {
	before, _ := s.speech.Since(0)
	l := &listener{t: t, speech: s.speech, next: len(before), due: map[string]int{}}
	l.Page = open()
	t.Cleanup(func() { t.Logf("Orca said:\n%s", transcript(l.all())) })
	l.start = l.next
	return l
}

func (l *listener) all() []string {
	said, _ := l.speech.Since(l.start)
	return said
}

// transcript begins a line at each cancel, which is nearly always a key.
func transcript(said []string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.Join(said, " | "), cancel) {
		if line = strings.Trim(line, " |"); len(line) > 1 {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// spokenJSON matches a brace, or a quoted key, as a symbol or by the name that Orca gives it.
var spokenJSON = regexp.MustCompile(`[{}]|\bbrace\b|"\w+" ?(:|colon)`)

// Hear waits until Orca has said the phrases in order and has then fallen silent. It fails if one
// came twice or was cut short, if an earlier sentence came again, or if any JSON was spoken.
func (l *listener) Hear(phrases ...string) {
	l.t.Helper()
	said := l.await(phrases)
	text := strings.Join(said, " ")
	for _, phrase := range phrases {
		if n := strings.Count(text, phrase); n != 1 {
			l.t.Errorf("Orca said %q %d times in %q", phrase, n, said)
		}
		if _, after, _ := strings.Cut(text, phrase); strings.Contains(after, cancel) {
			l.t.Errorf("Orca cut %q short in %q", phrase, said)
		}
		// A sentence comes from a live region. The name of a control may be heard at any time.
		if strings.HasSuffix(phrase, ".") {
			l.due[phrase]++
		}
	}
	// What a permission covers is worded like a step.
	story := strings.ReplaceAll(strings.Join(l.all(), " "), "Covers: W", "Covers: w")
	for sentence, due := range l.due {
		if n := strings.Count(story, sentence); n > due {
			l.t.Errorf("Orca has said %q %d times, want %d", sentence, n, due)
			l.due[sentence] = n
		}
	}
	if spokenJSON.MatchString(text) {
		l.t.Errorf("Orca spoke JSON in %q", said)
	}
}

// await returns what Orca has said since the last time, once that holds the phrases and has ended.
func (l *listener) await(phrases []string) (said []string) {
	l.t.Helper()
	missing := "silence"
	if !desktop.Wait(func() bool {
		var quiet time.Duration
		said, quiet = l.speech.Since(l.next)
		rest := strings.Join(said, " ")
		for _, missing = range phrases {
			var found bool
			if _, rest, found = strings.Cut(rest, missing); !found {
				return false
			}
		}
		return quiet >= silence
	}) {
		look := l.Look()
		l.t.Fatalf("waited in vain for %q in %q\nstate %s, focus on %q, status %q", missing, said, look.State, look.Focus, look.Status)
	}
	l.next += len(said)
	return said
}

// Type types text, and lets Orca catch up with its echo.
func (l *listener) Type(text string) {
	l.t.Helper()
	l.Page.Type(text)
	l.Hear()
}

// Press presses a key and hears what follows.
func (l *listener) Press(key string, phrases ...string) {
	l.t.Helper()
	l.Key(key)
	l.Hear(phrases...)
}

// Reach presses a key until focus is on a control whose name has a prefix, and hears what follows.
func (l *listener) Reach(key, name string, phrases ...string) {
	l.t.Helper()
	for range 30 {
		if strings.HasPrefix(l.Step(key), name) {
			l.Hear(phrases...)
			return
		}
	}
	l.t.Fatalf("%s never reached %q", key, name)
}
