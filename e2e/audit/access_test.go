package audit_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAChatBehindASignInAndALauncher(t *testing.T) {
	t.Parallel()
	const cookie, name = "opensesame", "Ann Lee"
	// The page repeats what it finds stored, in its question and in a request.
	s := smallChat(t, `"signIn": true, "launchers": 2, "noTrap": true`)
	state := write(t, "state.json", "\ufeff"+`{"cookies": [{"name": "session", "value": "`+cookie+`", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax"}],`+
		"\r\n"+`"origins": [{"origin": "`+s.URL+`", "localStorage": [{"name": "user", "value": "{\"name\": \"`+name+`\"}"}]}]}`)
	junit, page := write(t, "audit.xml", ""), write(t, "audit.html", "")
	r := run(t, s.URL, "--storage-state", state, "--click", "#launcher-1", "--click", "#launcher-0", "--known", "tab-cycles,named", "--junit", junit, "--html", page)
	if r.exit != 0 || !strings.Contains(r.stdout, "9 passed, 1 failed (1 known), 0 not run") || !strings.Contains(r.stdout, `The prompt: "Delete the build folder of … (…)?"`) ||
		!strings.Contains(r.stderr, "named passes now") {
		t.Errorf("exit %d, with\n%s\n%s", r.exit, r.stdout, r.stderr)
	}
	for _, unwanted := range []string{cookie, name, "<img"} {
		if strings.Contains(r.stdout+r.stderr+read(t, junit)+read(t, page), unwanted) {
			t.Errorf("a report holds %q", unwanted)
		}
	}
	if got := junitResults(t, junit); len(got) != len(ids) || !strings.HasPrefix(got["tab-cycles"], "skipped Known failure: Tab leaves") || got["named"] != "" {
		t.Errorf("the JUnit report has %q", got)
	}
}

// junitResults gives each test case's failure or reason for skipping, or "" if it passed.
func junitResults(t *testing.T, path string) map[string]string {
	t.Helper()
	var report struct {
		Cases []struct {
			Name  string `xml:"name,attr"`
			Notes []struct {
				XMLName xml.Name
				Message string `xml:"message,attr"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(read(t, path)), &report); err != nil {
		t.Fatal(err)
	}
	results := map[string]string{}
	for _, c := range report.Cases {
		results[c.Name] = ""
		if note := c.Notes[0]; note.Message != "" {
			results[c.Name] = note.XMLName.Local + " " + note.Message
		}
	}
	return results
}

func TestKnownDoesNotExcuseAnAuditThatDidNotRun(t *testing.T) {
	t.Parallel()
	expect(t, noneRun("the browser did not start"), smallChat(t, "").URL, "--browser", "testdata/missing", "--known", strings.Join(ids, ","))
}

func TestOurOwnConsentDoesNotPassForAToolsPrompt(t *testing.T) {
	t.Parallel()
	r := expect(t, noneRun(`"Send your message to`), drive.Serve(t, puppet.Start(t).Flags...).URL)
	if !strings.Contains(r.Checks[0].Detail, "leaves the message unsent") || r.Prompt != "" {
		t.Errorf("got %s", r.stdout)
	}
}
