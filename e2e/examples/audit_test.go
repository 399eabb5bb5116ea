//go:build real

package examples_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	. "github.com/yourcall/yourcall/e2e/drive"
)

// This runs the recipe as docs/audit.md has it, and so with Orca.
func TestTheAuditsRecipeForCIPassesTheConsole(t *testing.T) {
	t.Parallel()
	desktop.Need(t, "orca")
	app, dir := signedInApp(t, copyOfConsole(t)), t.TempDir()
	request := must(http.NewRequest(http.MethodPost, app+"/sign-in", strings.NewReader("user=ben")))
	response, err := http.DefaultTransport.RoundTrip(request)
	check(t, err)
	defer response.Body.Close()
	session := response.Cookies()[0].Value
	state := fmt.Sprintf(`{"cookies": [{"name": "session", "value": %q, "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true, "sameSite": "Strict"}], "origins": []}`, session)
	browser := fmt.Sprintf("#!/bin/sh\nexec %q --disable-quic '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \"$@\"\n", Chromium(t))
	check(t, os.WriteFile(filepath.Join(dir, "state.json"), []byte(state), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "browser"), []byte(browser), 0o700))
	check(t, os.Symlink(Binary(t), filepath.Join(dir, "yourcall")))

	recipe := regexp.MustCompile("(?s)\n## In CI\n.*?```sh\n(.*?)```").FindStringSubmatch(read(Root(), "docs", "audit.md"))[1]
	output := run(t, with(command(dir, "sh", "-ec", recipe), "APP="+app, "CHROMIUM="+filepath.Join(dir, "browser"), "PATH="+dir+":"+os.Getenv("PATH")))
	t.Log(output)
	junit := read(dir, "audit.xml")
	if !strings.Contains(output, "11 passed") || !strings.Contains(output, `The prompt: "Refund`) || !strings.Contains(junit, `tests="11" failures="0"`) {
		t.Errorf("the JUnit report is\n%s", junit)
	}
	if strings.Contains(output+junit+read(dir, "audit.html"), session) {
		t.Error("a report holds the session")
	}
}
