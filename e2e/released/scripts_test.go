package released_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// play sends messages, gives every proposal one answer, and returns the agent's side of the chat.
func play(t *testing.T, host, answer string, messages int) (lines []string) {
	t.Helper()
	chat := connect(t, host, answer)
	for range messages {
		chat.request("send", object{"text": "Go."})
		e := chat.pause()
		for ; e.State.Phase == "awaiting_confirm"; e = chat.pause() {
			p := e.State.Proposal
			if answer == "deny" || slices.ContainsFunc(p.Calls, func(c call) bool { return c.Problem != nil }) {
				chat.deny(p)
			} else {
				chat.allow(p, "")
			}
		}
		lines = append(lines, "the turn ends as "+e.State.Phase)
	}
	for _, entry := range connect(t, host, answer).snapshot.Entries {
		switch entry.Kind {
		case "reply":
			lines = append(lines, "says "+entry.Text)
		case "call":
			line := "calls " + entry.Step.Call.Tool + " "
			chat.request("payload", object{"call": entry.Step.Call.ID})
			for _, piece := range chat.until(func(e event) bool { return e.Type == "payload" }).Part.Pieces {
				if piece.Kind == "raw" {
					line += piece.Text
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func playsUnchanged(t *testing.T, scenario string, messages int) {
	name := strings.TrimSuffix(filepath.Base(scenario), ".yaml")
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		host, _ := serve(t, t.TempDir(), "--scenario", scenario)
		today := map[string][]string{"deny": play(t, host, "deny", messages), "allow": play(t, host, "allow", messages)}
		for answer, then := range recorded(t, "plays/"+name+".json", today) {
			if !slices.Equal(then, today[answer]) {
				t.Errorf("on %s:\n got %q\nwant %q", answer, today[answer], then)
			}
		}
	})
}

func TestItsScriptsPlayUnchanged(t *testing.T) {
	const builtin, example = "server/internal/replay/builtin", "examples/go-server/invite.yaml"
	old := sources(t, builtin, example)
	for _, script := range append(must(filepath.Glob(filepath.Join(old, builtin, "*.yaml"))), filepath.Join(old, example)) {
		playsUnchanged(t, script, 1)
	}
}

func TestItsRecordingPlaysUnchanged(t *testing.T) {
	playsUnchanged(t, "testdata/recording", 3)
}
