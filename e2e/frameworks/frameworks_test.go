package frameworks

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/drive"
)

// startAgents runs server.js until the test ends.
func startAgents(t *testing.T) (url, dir string) {
	here, dir := filepath.Join(drive.Root(), "e2e", "frameworks"), t.TempDir()
	if _, err := os.Stat(filepath.Join(here, "node_modules")); err != nil {
		drive.Missing(t, "Mastra and LangGraph; run .ci/install frameworks")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var log bytes.Buffer
	node := exec.Command("node", filepath.Join(here, "server.js"))
	node.Dir, node.Stdout, node.Stderr, node.ExtraFiles = dir, &log, &log, []*os.File{writer}
	// With none of the developer's settings, no framework sends traces anywhere.
	node.Env = []string{"PATH=" + os.Getenv("PATH"), "LOG_LEVEL=error", "LANGSMITH_TRACING=false", "MASTRA_TELEMETRY_DISABLED=1"}
	input, _ := node.StdinPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	_ = writer.Close()
	t.Cleanup(func() {
		_ = input.Close()
		if _ = node.Wait(); t.Failed() {
			t.Logf("the agents' log:\n%.4000s", &log)
		}
	})
	url, err = bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		t.Fatal("the agents did not start")
	}
	return strings.TrimSpace(url), dir
}

var (
	// LangChain's middleware takes a decision for each call.
	decided = []way{
		both,
		{name: "the first of two", runs: []int{1, 0}, answer: func(c *chat) { c.answer(allow, denyBecause); c.hear(denyBecause.Reason) }},
		{name: "the second of two", runs: []int{0, 1}, answer: func(c *chat) { c.answer(deny, allow); c.hear("Saved.") }},
		{name: "Allow beside an ungated call", second: "read_file:", runs: []int{1, 1}, answer: both.answer},
		{name: "Deny of an ungated call", second: "read_file:", runs: []int{0, 0}, answer: func(c *chat) { c.answer(allow, deny); c.hear("was not run") }},
	}
	// Mastra asks about one call at a time.
	inTurn = []way{
		{name: "both of two", runs: []int{1, 1}, answer: func(c *chat) { c.answer(allow); c.untilAsked(); c.answer(allow); c.hear("Saved.") }},
		{name: "the first of two", runs: []int{1, 0}, answer: func(c *chat) {
			c.answer(allow)
			c.untilAsked()
			c.answer(denyBecause)
			c.hear(denyBecause.Reason)
		}},
		{name: "Allow beside an ungated call", second: "log_note:", runs: []int{1, 1}, answer: func(c *chat) { c.answer(allow); c.hear("Saved.") }},
	}
)

func TestRealFrameworksRunOnlyWhatWasAllowed(t *testing.T) {
	url, dir := startAgents(t)
	for name, a := range map[string]agent{
		"Mastra":                 {url: "/mastra", schema: "none", tool: "save_note", together: inTurn},
		"Mastra with memory":     {url: "/memory", schema: "none", tool: "save_note", together: inTurn},
		"LangGraph":              {url: "/plain", schema: "none", tool: "write_file", together: []way{both, oneIsWithheld}},
		"LangGraph, no stream":   {url: "/quiet", schema: "none", tool: "write_file", together: []way{oneIsWithheld}},
		"LangGraph with outcome": {url: "/outcome", schema: "approved", tool: "write_file", together: []way{oneIsWithheld}},
		"LangGraph with no call": {url: "/step", schema: "none", tool: "confirmation"},
		"LangChain":              {url: "/middleware", schema: "none", tool: "write_file", together: decided},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a.url, a.dir = url+a.url, dir
			countRuns(t, a)
		})
	}
	t.Run("a client tool of Mastra", func(t *testing.T) {
		t.Parallel()
		c := openChat(t, serve(t, url+"/mastra"))
		c.ask("none write_file:note")
		if call := c.asked()[0]; call.Effect == "" {
			t.Errorf("the dialog does not show yourcall's own tool: %+v", call)
		}
	})
}
