package frameworks

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

var allow, deny, denyBecause = wire.Verdict{Allow: true}, wire.Verdict{}, wire.Verdict{Reason: "Too plain."}

type agent struct {
	url, dir, schema, tool string
	// together is what it does with two calls of one turn.
	together []way
}

// way is one way to answer, with how often each call's tool should then have run.
type way struct {
	name   string
	runs   []int
	answer func(*chat)
	flags  []string
	second string // the second call's tool, unless it is the first's
}

var (
	alone = []way{
		{name: "Allow", runs: []int{1}, answer: func(c *chat) { c.answer(allow); c.hear("Saved.") }},
		{name: "Deny", runs: []int{0}, answer: func(c *chat) { c.answer(deny); c.untilCancelled() }},
		{name: "Deny with a reason", runs: []int{0}, answer: func(c *chat) { c.answer(denyBecause); c.hear(denyBecause.Reason) }},
		{name: "Stop", runs: []int{0}, answer: func(c *chat) { c.do(wire.Request{Type: wire.Stop}); c.untilCancelled() }},
		{name: "expiry", runs: []int{0}, flags: []string{"--expire", "2s"}, answer: (*chat).untilCancelled},
		{name: "a new message", runs: []int{0}, answer: func(*chat) {}},
		{name: "a crash", runs: []int{0}, answer: func(c *chat) { c.server.Restart(); c.connect() }},
	}
	both          = way{name: "both of two", runs: []int{1, 1}, answer: func(c *chat) { c.answer(allow, allow); c.hear("Saved. Saved.") }}
	oneIsWithheld = way{name: "one of two", runs: []int{0, 0}, answer: func(c *chat) { c.answer(deny, allow); c.hear("was not run") }}
)

// ran checks that the backend's tool ran so often for a note, and that
// yourcall's own write_file did not run.
func (a agent) ran(c *chat, note string, want int) {
	c.t.Helper()
	runs, _ := os.ReadFile(filepath.Join(a.dir, "runs")) // there is none before the first run
	if got := strings.Count(string(runs), note+"\n"); got != want {
		c.t.Errorf("the tool ran %d times for %s, want %d", got, note, want)
	}
	if _, err := os.Stat(filepath.Join(c.server.Workspace, note)); err == nil {
		c.t.Errorf("yourcall's own tool wrote %s", note)
	}
}

// done checks how many calls the transcript shows as done, and that none has an unknown outcome.
func (c *chat) done(want int) {
	c.t.Helper()
	count := map[wire.Status]int{}
	for _, step := range c.steps {
		count[step.Status]++
	}
	if count[wire.Done] != want || count[wire.Unknown] > 0 {
		c.t.Errorf("the transcript has the calls %v, want %d done", count, want)
	}
}

// countRuns answers an agent in every way.
func countRuns(t *testing.T, a agent) {
	for _, way := range slices.Concat(alone, a.together) {
		t.Run(way.name, func(t *testing.T) {
			t.Parallel()
			c, notes := openChat(t, serve(t, a.url, way.flags...)), []string{rand.Text(), way.second + rand.Text()}[:len(way.runs)]
			c.ask(a.schema + " " + strings.Join(notes, " "))
			call := c.asked()[0]
			if shown := fmt.Sprint(call.Payload); call.Tool != a.tool || call.Problem != nil || !strings.Contains(shown, notes[0]) || !strings.Contains(shown, a.schema) {
				t.Errorf("the dialog shows %+v", call)
			}
			way.answer(c)
			c.send("Something else.")
			c.hear("Something else.")

			total := 0
			if way.flags == nil { // or the next proposal could expire before its Allow
				// A later Allow runs its own call, and not one that was left waiting.
				later := rand.Text()
				c.ask(a.schema + " " + later)
				c.server.Restart()
				c.connect()
				c.answer(allow)
				c.hear("Saved.")
				a.ran(c, later, 1)
				total++
			}
			for i, note := range notes {
				a.ran(c, note, way.runs[i])
				total += way.runs[i]
			}
			c.done(total)
		})
	}
}
