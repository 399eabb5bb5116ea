//go:build reader

package reader

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
)

// group is values of one argument that must not be taken for each other. They are only ever shown.
type group struct {
	Tool, Argument string
	Values         []any
}

// groups are our own, and those in the shared cases where these are present.
func groups(t *testing.T) []group {
	all := []group{{"run_command", "cmd", []any{"a-b", "a dash b"}}, {"set_env", "value", []any{"write", "right", 1, "1"}}}
	data, err := os.ReadFile("../../../shared/cases/heard.json")
	if err != nil {
		t.Log("the shared cases are absent:", err)
		return all
	}
	var shared []group
	if err := json.Unmarshal(data, &shared); err != nil {
		t.Fatal(err)
	}
	return append(all, shared...)
}

// brailleTo has Orca write each line that it would display to a file, and look for no display.
func brailleTo(path string) string {
	return fmt.Sprintf(`import logging, orca.braille, orca.settings
orca.settings.enableBraille = True
orca.braille.init = lambda callback=None: False
orca.braille.log.setLevel(logging.INFO)
orca.braille.log.addHandler(logging.FileHandler(%q, encoding="utf-8"))`, path)
}

func TestOrcaIsHeardExactly(t *testing.T) {
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox} {
		t.Run(engine.Name, func(t *testing.T) {
			display := filepath.Join(t.TempDir(), "braille")
			s := startSession(t, engine, brailleTo(display))
			t.Run("groups", func(t *testing.T) { groupsSoundApart(t, s, startVoice(t), levels...) })
			t.Run("braille", func(t *testing.T) { brailleIsLiteral(t, s, display) })
			t.Run("change", func(t *testing.T) { changesComeFirst(t, s) })
		})
	}
}

func (s session) openAsk(t *testing.T) *listener {
	server := drive.Serve(t)
	l := s.listen(t, func() *desktop.Page {
		return s.browser.Open(t, `<button>Attach</button><label>Question <input autofocus></label><script type="module">
			import { ask } from "`+server.URL+`/yourcall.js";
			window.askAbout = (call) => void ask([{ id: "a", sentence: "Run it", ...call }]);</script>`)
	})
	l.arrive("Attach push button", "Question entry")
	return l
}

func (l *listener) askAbout(tool string, arguments map[string]any) {
	l.t.Helper()
	call, _ := json.Marshal(map[string]any{"name": tool, "arguments": arguments})
	l.Do("askAbout(" + string(call) + ")")
	l.await([]string{deny, oneTool})
}

func groupsSoundApart(t *testing.T, s session, v *voice, levels ...string) {
	l := s.openAsk(t)
	var names, ssml []string
	for _, g := range groups(t) {
		for _, value := range g.Values {
			l.askAbout(g.Tool, map[string]any{g.Argument: value})
			from := l.next
			l.Key("Tab")
			said := l.await([]string{"Payload", "spelled", "end."})
			// Only the description counts, so that a stray utterance cannot make two values differ.
			at := from + slices.IndexFunc(said, func(text string) bool { return strings.Contains(text, "spelled") })
			names, ssml = append(names, fmt.Sprintf("%s %#v", g.Argument, value)), append(ssml, s.speech.Utterances()[at].SSML)
			l.Key("Escape")
			l.await([]string{"Tools denied."})
		}
	}
	for _, level := range levels {
		sounds := v.phonemes(level, ssml)
		for _, pair := range alike(names, sounds) {
			t.Errorf("at %q: %s", level, pair)
		}
		t.Logf("%d values at %q, such as %s: %s", len(sounds), level, names[0], sounds[0])
	}
}

func brailleIsLiteral(t *testing.T, s session, display string) {
	l := s.openAsk(t)
	shows := func(name string) {
		t.Helper()
		var lines []byte
		want := name + "  cmd: rm -rf ~/Build ⟨1 space⟩"
		if !desktop.Wait(func() bool {
			lines, _ = os.ReadFile(display)
			return strings.Contains(strings.Join(strings.Fields(string(lines)), " "), strings.Join(strings.Fields(want), " "))
		}) {
			t.Errorf("the display never showed %q:\n%s", want, lines[max(0, len(lines)-1000):])
		}
	}
	l.askAbout("run_command", map[string]any{"cmd": "rm -rf ~/Build "})
	l.Press("Tab", "Payload: Run it", "tilde slash cap build space, end.")
	shows("Payload: Run it")
	l.Armed()
	l.Press("shift+Tab", deny)
	l.Press("shift+Tab", "Allow push button", "tilde slash cap build space, end.")
	shows("Allow")
	l.Press("Escape", "Tools denied.")
}

func changesComeFirst(t *testing.T, s session) {
	var before, after strings.Builder
	for n := 1; n <= 400; n++ {
		line := fmt.Sprintf("option %d = off\n", n)
		before.WriteString(line)
		if n == 20 || n == 200 || n == 390 {
			line = strings.Replace(line, "off", "always", 1)
		}
		after.WriteString(line)
	}
	c := s.openChat(t)
	if err := os.WriteFile(filepath.Join(c.server.Workspace, "app.ini"), []byte(before.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	arguments, _ := json.Marshal(map[string]string{"path": "app.ini", "content": after.String()})
	c.propose("write_file", string(arguments), "Write app.ini?")
	c.Key("Tab")
	const last = "Line 390: off becomes always."
	said := c.await([]string{"3 lines changed.", "Line 20: off becomes always.", "Line 200: off becomes always.", last})
	lead, _, _ := strings.Cut(strings.ReplaceAll(strings.Join(said, " "), cancel, ""), last)
	count := len(strings.Fields(lead + last))
	if t.Logf("three changes took %d words", count); count > 60 {
		t.Error("want at most 60")
	}
}
