package langgraph

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

var allow, deny, denyBecause = wire.Verdict{Allow: true}, wire.Verdict{}, wire.Verdict{Reason: "Too plain."}

func runsOf(dir, note string) int {
	runs, _ := os.ReadFile(filepath.Join(dir, "runs")) // there is none before the first run
	return strings.Count(string(runs), note+"\n")
}

// countRuns answers the agent at url in every way, under every schema.
func countRuns(t *testing.T, url, dir string) {
	ways := []struct {
		name        string
		calls, runs int
		flags       []string
		answer      func(*chat)
	}{
		{name: "Allow", calls: 1, runs: 1, answer: func(c *chat) { c.answer(allow); c.hear("Saved.") }},
		{name: "Deny", calls: 1, answer: func(c *chat) { c.answer(deny); c.untilCancelled() }},
		{name: "Deny with a reason", calls: 1, answer: func(c *chat) { c.answer(denyBecause); c.hear(denyBecause.Reason) }},
		{name: "Stop", calls: 1, answer: func(c *chat) { c.do(wire.Request{Type: wire.Stop}); c.untilCancelled() }},
		{name: "expiry", calls: 1, flags: []string{"--expire", "2s"}, answer: (*chat).untilCancelled},
		{name: "a new message", calls: 1, answer: func(*chat) {}},
		{name: "a crash", calls: 1, answer: func(c *chat) { c.server.Restart(); c.connect() }},
		{name: "one of two", calls: 2, answer: func(c *chat) { c.answer(deny, allow); c.hear("was not run") }},
	}
	for schema := range schemas {
		for _, way := range ways {
			t.Run(schema+"/"+way.name, func(t *testing.T) {
				t.Parallel()
				c, note := openChat(t, serve(t, url, way.flags...)), rand.Text()
				defer func() {
					if got := runsOf(dir, note); got != way.runs {
						t.Errorf("the tool ran %d times, want %d", got, way.runs)
					}
				}()
				c.ask(schema + " first-" + note + strings.Repeat(" second-"+note, way.calls-1))
				way.answer(c)
				c.send("Something else.")
				c.hear("Something else.")
				if way.flags != nil {
					return // the next proposal could expire before its Allow
				}

				// A later Allow runs its own call, and not the one that was left waiting.
				later := rand.Text()
				c.ask(schema + " " + later)
				c.server.Restart()
				c.connect()
				c.answer(allow)
				c.hear("Saved.")
				if got := runsOf(dir, later); got != 1 {
					t.Errorf("the later call ran %d times, want 1", got)
				}
			})
		}
	}
}
