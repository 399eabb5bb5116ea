//go:build reader

package reader

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
)

// Orca speaks no live region in WebKitGTK, so the question is all that can be asked of it there.
func TestOrcaSpeaksEveryQuestionInWebKit(t *testing.T) {
	s := startSession(t, desktop.WebKit)
	server := drive.Serve(t, "--allow-origin", s.browser.Origin)
	l := s.listen(t, func() *desktop.Page { return s.browser.OpenChat(t, server) })
	l.await([]string{entry})
	for range 3 {
		l.Do(`host.send("read-env")`)
		l.await([]string{"Read config/dev.env?", deny})
		l.Key("Tab")
		l.await([]string{"Payload: Read config/dev.env"})
		l.Key("Escape")
		l.Expect("cancelled", "Message")
	}
}

// several allows the calls of three-tools one by one, and then reads what came of one in the transcript.
func several(t *testing.T, s session) {
	server := drive.Serve(t, "--allow-origin", s.browser.Origin)
	l := s.listen(t, func() *desktop.Page { return s.browser.OpenChat(t, server) })
	l.arrive("Suggestions", entry)
	l.Type("three-tools")
	l.Press("Return", "The agent wants to run three tools", "Deny all push button", "Three tools proposed. Deny or allow.")
	l.Armed()

	from, tabs := l.next, 0
	for i, call := range []string{"Read package.json", "Run rm -rf build", "Write NOTES.md"} {
		for focus := ""; focus != "Allow: "+call; tabs++ {
			if focus = l.Step("Tab"); tabs >= 17 {
				t.Fatalf("17 Tabs were not enough: focus is on %q", focus)
			}
			l.await([]string{strings.Fields(focus)[0]})
		}
		if i < 2 {
			l.Key("Return")
			l.await([]string{"Deny: ", "more waiting."})
		}
	}
	said, _ := s.speech.Since(from)
	heard := strings.NewReplacer(cancel+" tab", "", cancel+" return", "", cancel, "").Replace(strings.Join(said, " "))
	t.Logf("%d Tabs and %d words", tabs, len(strings.Fields(heard)))
	for _, phrase := range []string{"4 lines added", "Only for later proposals", "Details: Write NOTES.md", "in this chat: Write NOTES.md"} {
		if n := strings.Count(heard, phrase); n != 1 {
			t.Errorf("Orca said %q %d times", phrase, n)
		}
	}
	l.Key("Return")
	l.await([]string{entry, "Tools finished."})

	l.Reach("shift+Tab", "Write NOTES.md")
	l.Press("Return", "expanded")
	l.Press("Down", "Call and result", "generated files only")
	l.Press("shift+h", "Write NOTES.md", "heading level 3")
	l.Press("shift+h", "rf build", "heading level 3")
}
