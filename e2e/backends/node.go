package backends

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/need"
)

// The agents of AISDK and AGUI follow one script. To any message they propose
//
//	save_note {"path": "draft-1.txt", "content": "Draft 1.\n"}
//
// After a denial they propose draft-2.txt, and so on. After a result they say Closing. The tool
// appends to its file, so a call that runs twice leaves its line twice.
const (
	Closing = "All done."
	// WithoutAsking, as a message, makes the agent run save_note on unasked.txt with no approval.
	WithoutAsking = "Go ahead without asking."
	// ClientTool, as a message, makes the agent leave write_file on client.txt to its client.
	ClientTool = "Use your own tool."
	// TwoNotes, as a message, makes the agent propose left.txt and right.txt together.
	TwoNotes = "Save two notes."
)

// AISDK starts an agent on the real ai package, with its mock model and signed approvals.
// Its tool writes into dir.
func AISDK(t testing.TB, dir string) *Backend {
	t.Helper()
	return startNode(t, "ai-sdk.js", "ai", "/api/chat", dir)
}

// AGUI starts an agent on the real @ag-ui packages, which asks through interrupts and refuses a
// run that leaves one open. Its tool writes into dir.
func AGUI(t testing.TB, dir string) *Backend {
	t.Helper()
	return startNode(t, "ag-ui.js", "@ag-ui/encoder", "/agent", dir)
}

func startNode(t testing.TB, script, needs, path, dir string) *Backend {
	t.Helper()
	need.NodeModule(t, needs)

	node := exec.Command("node", filepath.Join(need.Root(), "e2e", "backends", script), path, dir)
	var complaints bytes.Buffer
	node.Stderr = &complaints
	// The script ends when its input closes, so it cannot outlive a test that is killed.
	input, _ := node.StdinPipe()
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	origin, err := bufio.NewReader(output).ReadString('\n')
	stop := func() {
		_ = input.Close()
		_ = node.Wait()
	}
	if err != nil {
		stop()
		t.Fatalf("%s did not start: %s", script, &complaints)
	}
	t.Cleanup(stop)
	origin = strings.TrimSpace(origin)

	return newBackend(t, origin, path, func() (requests []Request) {
		response, err := http.Get(origin + "/received")
		if err == nil {
			defer response.Body.Close()
			err = json.NewDecoder(response.Body).Decode(&requests)
		}
		if err != nil {
			t.Errorf("reading what %s received: %v", script, err)
		}
		return requests
	})
}
