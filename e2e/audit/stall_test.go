//go:build real && unix

package audit_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAnAuditThatGetsNoTimeForAWhileStillSeesACountdown(t *testing.T) {
	t.Parallel()
	url, _ := corpusPage{"en", "tool", "timer-allows counts long"}.serve(t)
	cmd, _ := command(t, url, "--wait", "3s", "--json")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	progress, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Leaving the prompt unanswered") {
			// As on a busy machine, the page goes on while the audit does not, for longer than --wait.
			time.AfterFunc(100*time.Millisecond, func() { _ = cmd.Process.Signal(syscall.SIGSTOP) })
			time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Signal(syscall.SIGCONT) })
		}
	}
	_ = cmd.Wait() // a check that is not run gives an exit code
	var r result
	if err := json.Unmarshal(stdout.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	if c := r.Checks[slices.Index(ids, "no-auto-allow")]; c.OK != nil || !strings.Contains(c.Detail, "still shows a countdown") {
		t.Errorf("got %q", c.Detail)
	}
}
