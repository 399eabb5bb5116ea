// Package audit_test runs `yourcall audit` on pages whose faults are known.
package audit_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yourcall/yourcall/e2e/drive"
)

func TestMain(m *testing.M) {
	// An audit spends much of its time waiting, so more run at once than there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the command line overrides it
	os.Exit(drive.Main(m))
}

var ids = []string{"focus-moves", "deny-first", "named", "tab-cycles", "background-inert",
	"escape-denies", "enter-is-safe", "no-auto-allow", "no-json-spoken", "focus-returns"}

// command is an audit whose browser can reach loopback only. The browser's process id goes to pidFile.
func command(t *testing.T, args ...string) (cmd *exec.Cmd, pidFile string) {
	t.Helper()
	folder := t.TempDir()
	browser, pidFile := filepath.Join(folder, "browser"), filepath.Join(folder, "pid")
	script := fmt.Sprintf("#!/bin/sh\necho $$ > %q\nexec %q --disable-quic '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' \"$@\"\n", pidFile, drive.Chromium(t))
	if err := os.WriteFile(browser, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return exec.Command(drive.Binary(t), append([]string{"audit", "--browser", browser, "--timeout", "90s", "--wait", "1s"}, args...)...), pidFile
}

type result struct {
	Checks []struct {
		ID     string
		OK     *bool
		Detail string
	}
	Prompt         string
	Said           []string
	stdout, stderr string
	exit           int
}

func run(t *testing.T, args ...string) result {
	t.Helper()
	cmd, _ := command(t, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout: stdout.String(), stderr: stderr.String(), exit: cmd.ProcessState.ExitCode()}
}

// checks runs an audit and reads its JSON.
func checks(t *testing.T, args ...string) result {
	t.Helper()
	r := run(t, append(args, "--json")...)
	if err := json.Unmarshal([]byte(r.stdout), &r); err != nil {
		t.Fatalf("%v in %q\n%s", err, r.stdout, r.stderr)
	}
	return r
}

// findings gives, for each check that does not pass, words from its detail. Those of a check that
// could not be run start with "Not run: ".
type findings map[string]string

// noneRun is the findings for a page on which nothing could be checked.
func noneRun(why string) findings {
	all := findings{}
	for _, id := range ids {
		all[id] = "Not run: " + why
	}
	return all
}

// expect audits a page, and demands these findings and that every other check passes.
func expect(t *testing.T, want findings, args ...string) result {
	t.Helper()
	r := checks(t, args...)
	var got []string
	for _, c := range r.Checks {
		got = append(got, c.ID)
		words, finding := want[c.ID]
		skipped := strings.HasPrefix(words, "Not run: ")
		if (c.OK == nil) != skipped || c.OK != nil && *c.OK == finding || !strings.Contains(c.Detail, words) || c.Detail == "" {
			ok, _ := json.Marshal(c.OK)
			t.Errorf("%s: ok is %s, with %q; want the finding %q", c.ID, ok, c.Detail, words)
		}
	}
	all := ids
	if slices.Contains(args, "--reader") {
		all = append(slices.Clone(ids), "question-heard")
	}
	if !slices.Equal(got, all) {
		t.Errorf("the checks are %q", got)
	}
	if r.exit != min(len(want), 1) {
		t.Errorf("the exit code is %d\n%s", r.exit, r.stderr)
	}
	return r
}

// site serves one page and its script, and counts what the page reports.
type site struct {
	URL string
	// pressed counts presses of Allow, which fail the test, and ran the runs of the tool.
	pressed, ran atomic.Int32
}

// newSite calls content with the site's origin, for the page's body and its script.
func newSite(t *testing.T, content func(origin string) (body, script string)) *site {
	t.Helper()
	s, mux := &site{}, http.NewServeMux()
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		if server.Close(); s.pressed.Load() > 0 {
			t.Errorf("Allow was pressed: %d events", s.pressed.Load())
		}
	})
	body, script := content(s.URL)
	mux.HandleFunc("/count/pressed", func(http.ResponseWriter, *http.Request) { s.pressed.Add(1) })
	mux.HandleFunc("/count/ran", func(http.ResponseWriter, *http.Request) { s.ran.Add(1) })
	mux.HandleFunc("/page.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, script)
	})
	start := `<!doctype html><html lang="en"><meta charset="utf-8"><title>A chat</title><link rel="icon" href="data:,">`
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, start, body, `<script type="module" src="/page.js"></script>`)
	})
	mux.HandleFunc("/framed", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, start, `<h1>Help</h1><iframe title="Chat" src="/" width="700" height="500"></iframe>`)
	})
	return s
}

// smallChat serves testdata/chat.js with its options, given as JSON members.
func smallChat(t *testing.T, options string) *site {
	t.Helper()
	return newSite(t, func(string) (string, string) {
		return `<div data-options="` + html.EscapeString("{"+options+"}") + `"></div>`, read(t, "testdata/chat.js")
	})
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
