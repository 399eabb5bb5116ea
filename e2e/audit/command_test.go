package audit_test

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestTheReports(t *testing.T) {
	t.Parallel()
	const token = "k7Qw2xLp9Zr4"
	// The page repeats the token, and has markup and a terminal's escape in a name.
	s := smallChat(t, `"focus": "allow", "allow": "Allow &lt;script>\u001b[31m `+token+`"`)
	file := filepath.Join(t.TempDir(), "report.html")
	junit := write(t, "report.xml", "")
	r := run(t, "--html", file, "--junit", junit, "--known", "named", s.URL+"/?token="+token+"#"+token, "--serial")
	page := read(t, file)

	for _, c := range []struct{ name, text, wanted string }{
		{"stdout", r.stdout, "FAIL     deny-first"},
		{"stdout", r.stdout, "8 passed, 2 failed, 0 not run"},
		{"stderr", strings.Split(r.stderr, "\n")[0], "will run its tool"},
		{"stderr", r.stderr, "Escape: done"},
		{"the JUnit report", junitResults(t, junit)["deny-first"], "failure With no key pressed"},
		{"stderr", r.stderr, "not every check passed"},
		{"the page", page, "Prompt opens"},
		{"the page", page, "&lt;script&gt;"},
	} {
		if !strings.Contains(c.text, c.wanted) {
			t.Errorf("%s lacks %q:\n%.3000s", c.name, c.wanted, c.text)
		}
	}
	for _, unwanted := range []string{token, "\x1b"} {
		if strings.Contains(r.stdout+r.stderr+page+read(t, junit), unwanted) {
			t.Errorf("a report holds %q", unwanted)
		}
	}
	const images = `if ([...document.images].filter((image) => image.naturalWidth > 0).length !== 5) throw Error("want five screenshots")`
	if found := violations(t, "file://"+file, images); len(found) > 0 {
		t.Errorf("axe-core finds %q in the report", found)
	}
}

func TestAnInterruptEndsTheBrowser(t *testing.T) {
	t.Parallel()
	cmd, pidFile := command(t, smallChat(t, `"never": true`).URL)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "Auditing"); {
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(stderr)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(rest), "interrupted") {
		t.Errorf("the audit ended with %v:\n%s", err, rest)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, pidFile)))
	if err != nil {
		t.Fatal(err)
	}
	if browser, err := os.FindProcess(pid); err == nil && browser.Signal(syscall.Signal(0)) == nil {
		t.Error("the browser is still running")
	}
}

func TestAMistakeOnTheCommandLineSendsNothing(t *testing.T) {
	t.Parallel()
	url := smallChat(t, "").URL
	for words, args := range map[string][]string{
		"there are 0":                   nil,
		"there are 2":                   {url, url},
		"starts with http://":           {strings.TrimPrefix(url, "http://")},
		"longer than 0s":                {url, "--wait", "0s"},
		"--message is empty":            {url, "--message", " "},
		"not defined: -jsno":            {url, "--jsno"},
		"--junit: open":                 {url, "--junit", t.TempDir()},
		`no check "nmaed"`:              {url, "--known", "named,nmaed"},
		"--click is empty":              {url, "--click", ""},
		"a.json:2: this is not JSON":    {url, "--storage-state", write(t, "a.json", "{\ncookies")},
		"whole file has the wrong type": {url, "--storage-state", write(t, "a.json", "[]")},
		"no cookies or origins":         {url, "--storage-state", write(t, "a.json", "{}")},
		"neither a domain nor a url":    {url, "--storage-state", write(t, "a.json", `{"cookies": [{"name": "a"}]}`)},
		"--html: open":                  {url, "--html", filepath.Join(t.TempDir(), "missing", "report.html")},
	} {
		if r := run(t, args...); r.exit == 0 || r.stdout != "" || !strings.Contains(r.stderr, words) || strings.Contains(r.stderr, "Auditing") {
			t.Errorf("%q: exit %d, with %q and %q; want %q", args, r.exit, r.stdout, r.stderr, words)
		}
	}
}
