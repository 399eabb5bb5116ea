package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/waittest"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// TestMain lets the test binary stand in for the command, so that tests have a real process to kill.
func TestMain(m *testing.M) {
	if os.Getenv("YOURCALL_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

// process is a running yourcall serve.
type process struct {
	*exec.Cmd
	t   testing.TB
	url string
}

func startServer(t testing.TB, args ...string) process {
	return startProcess(t, exec.Command(os.Args[0], append([]string{"serve"}, args...)...))
}

func startProcess(t testing.TB, cmd *exec.Cmd) process {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "YOURCALL_TEST_AS_COMMAND=1"), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p := process{Cmd: cmd, t: t}
	t.Cleanup(p.kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		p.kill()
		t.Fatalf("the server printed no URL: %s", &stderr)
	}
	p.url = strings.TrimSpace(line)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p process) open(conversation string) *wiretest.Client {
	p.t.Helper()
	c := wiretest.Dial(p.t, p.url, nil, conversation, "")
	c.Await(wire.Snapshot)
	return c
}

// proposing opens a chat and sends a message that leads to a proposal.
func (p process) proposing(conversation string) *wiretest.Client {
	p.t.Helper()
	c := p.open(conversation)
	c.Post(wire.Request{Type: wire.Send, Text: "go"})
	c.Reach(wire.AwaitingConfirm)
	return c
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	waittest.Until(t, 3*time.Minute, what, holds)
}

func scriptFile(t testing.TB, yaml string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// runCommand runs a command that ends by itself.
func runCommand(args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(args, &out, &errs)
	return code, out.String(), errs.String()
}
