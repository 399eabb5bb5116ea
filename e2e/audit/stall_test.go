//go:build real && unix

package audit_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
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

func TestAnAuditThatGetsNoTimeAfterTypingStillKnowsANoticeFromAPrompt(t *testing.T) {
	t.Parallel()
	// Its notice comes 2.5 s after the typing, whether or not the message is sent.
	url, _ := corpusPage{"ja", "tool", "notice"}.serve(t)
	page, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	html, _ := io.ReadAll(page.Body)

	// The page holds the audit up at its first input until it has been stopped, for most of that time.
	const reportInput = `<script>addEventListener("input", () => { const r = new XMLHttpRequest(); r.open("GET", "/typed", false); r.send(); })</script>`
	pid, stall := make(chan int, 1), new(sync.Once)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/typed" {
			_, _ = io.WriteString(w, string(html)+reportInput)
			return
		}
		stall.Do(func() {
			audit := <-pid
			_ = syscall.Kill(audit, syscall.SIGSTOP)
			time.AfterFunc(2*time.Second, func() { _ = syscall.Kill(audit, syscall.SIGCONT) })
		})
	}))
	defer site.Close()

	cmd, _ := command(t, site.URL, "--wait", "3s", "--json", "--deny", "#notice button:first-child", "--allow", "#notice button:last-child")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid <- cmd.Process.Pid
	_ = cmd.Wait() // a check that is not run gives an exit code
	var r result
	if err := json.Unmarshal(stdout.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	if c := r.Checks[0]; c.OK != nil || !strings.Contains(c.Detail, "also appears when no message is sent") {
		t.Errorf("got %q", c.Detail)
	}
}
