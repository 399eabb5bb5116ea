//go:build real

package langgraph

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

func TestRealLangGraphRunsOnlyWhatWasAllowed(t *testing.T) {
	here, dir := filepath.Join(drive.Root(), "e2e", "langgraph"), t.TempDir()
	if _, err := os.Stat(filepath.Join(here, "node_modules")); err != nil {
		drive.Missing(t, "LangGraph; run .ci/install real")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var log bytes.Buffer
	node := exec.Command("node", filepath.Join(here, "server.js"))
	node.Dir, node.Stdout, node.Stderr, node.ExtraFiles = dir, &log, &log, []*os.File{writer}
	// With none of the developer's settings, LangGraph sends no traces to LangSmith.
	node.Env = []string{"PATH=" + os.Getenv("PATH"), "LOG_LEVEL=error"}
	input, _ := node.StdinPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	_ = writer.Close()
	t.Cleanup(func() {
		_ = input.Close()
		if _ = node.Wait(); t.Failed() {
			t.Logf("LangGraph's log:\n%.4000s", &log)
		}
	})
	url, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		t.Fatal("LangGraph did not start")
	}
	countRuns(t, strings.TrimSpace(url), dir)
}
