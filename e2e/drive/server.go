// Package drive runs the real yourcall command and a real Chromium for tests, and presses keys.
package drive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/yourcall/yourcall/e2e/need"
)

// These are here so that a browser test needs only one import.
var (
	Root       = need.Root
	Missing    = need.Missing
	NodeModule = need.NodeModule
)

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("YOURCALL_BIN"); path != "" {
		return filepath.Abs(path)
	}
	cache := filepath.Join(Root(), ".cache")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	// Each package's tests are a process of their own, and all write the same files.
	lock := flock.New(filepath.Join(cache, "build.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if output, err := exec.Command("make", "-C", Root(), "quick").CombinedOutput(); err != nil {
		return "", fmt.Errorf("make quick: %w\n%s", err, output)
	}
	return filepath.Join(Root(), "bin", "yourcall"), nil
})

// Binary builds the command, once, and returns its path. YOURCALL_BIN names one to use instead.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Server is a running `yourcall serve`.
type Server struct {
	// URL has no final slash.
	URL, Data, Workspace string

	t       testing.TB
	args    []string
	command *exec.Cmd
	stderr  bytes.Buffer
}

// Serve starts a server with a new data folder and the sample workspace, until the test ends.
func Serve(t testing.TB, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, Data: t.TempDir(), args: args}
	s.Workspace = filepath.Join(s.Data, "workspace")
	s.start("127.0.0.1:0")
	t.Cleanup(func() {
		if s.Kill(); t.Failed() && s.stderr.Len() > 0 {
			t.Logf("the server's log:\n%s", &s.stderr)
		}
	})
	return s
}

// Script saves a YAML scenario and returns its path, for --scenario.
func Script(t testing.TB, yaml string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *Server) start(address string) {
	s.t.Helper()
	s.command = exec.Command(Binary(s.t), append([]string{"serve", "--addr", address, "--data", s.Data}, s.args...)...)
	s.command.Stderr = &s.stderr
	s.command.Env = append(os.Environ(), "OPENAI_API_KEY=test-key", "ANTHROPIC_API_KEY=test-key")
	stdout, err := s.command.StdoutPipe()
	if err == nil {
		err = s.command.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	page, _ := url.Parse(strings.TrimSpace(line))
	if err != nil || page == nil {
		s.Kill()
		s.t.Fatalf("the server printed %q and not its URL:\n%s", line, &s.stderr)
	}
	s.URL = "http://" + page.Host
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	if s.command != nil {
		_ = s.command.Process.Kill() // it may have ended by itself
		_ = s.command.Wait()
		s.command = nil
	}
}

// Restart kills the server if it runs, and starts it on the same address and data.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.start(strings.TrimPrefix(s.URL, "http://"))
}

// File returns the content of a file in the workspace, and whether it exists.
func (s *Server) File(name string) (string, bool) {
	content, err := os.ReadFile(filepath.Join(s.Workspace, name))
	return string(content), err == nil
}

// Outbox returns the contents of the files that the sending tools have written.
func (s *Server) Outbox() []string {
	names, _ := os.ReadDir(filepath.Join(s.Workspace, "outbox"))
	var contents []string
	for _, name := range names {
		content, _ := s.File(filepath.Join("outbox", name.Name()))
		contents = append(contents, content)
	}
	return contents
}

// Record is a line of `yourcall log --json`, with the fields that tests look at.
type Record struct{ Event, Tool, Sentence, Authority, Status, Detail string }

// Log returns what `yourcall log` prints now.
func (s *Server) Log() []Record {
	s.t.Helper()
	output, err := exec.Command(Binary(s.t), "log", "--json", "--data", s.Data).Output()
	if err != nil {
		s.t.Fatalf("yourcall log: %v", err)
	}
	var records []Record
	for line := range bytes.Lines(output) {
		var record Record
		if err := json.Unmarshal(line, &record); err != nil {
			s.t.Fatalf("yourcall log printed %q: %v", line, err)
		}
		records = append(records, record)
	}
	return records
}
