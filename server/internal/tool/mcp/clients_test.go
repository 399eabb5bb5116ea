package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestAnEntryThatCannotWorkIsSkippedByName(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)},"old":{"type":"sse","url":"http://127.0.0.1:1/sse"},"//":"a comment",
		"asks":{"command":"x","env":{"KEY":"${input:key}"}},"unset":{"command":"${NO_SUCH_VARIABLE}"},"odd":{"command":{"path":"x"}},
		"nested":{"command":"x","env":{"A":{}}},"lost":{"command":"x","envFile":"none.env"},"unsure":{STDIO(ok),"disabledTools":"die"},
		"misspelt":{STDIO(ok),"tools":{"ecko":{}}},"off":{"command":"x","enabled":false}}}`)
	s.expect(s.run("echo", `{}`), "{}")
	for _, name := range []string{"old", "//", "asks", "unset", "odd", "nested", "lost", "unsure", "misspelt"} {
		s.expect(s.logged(), fmt.Sprintf("skipping server %q: ", name))
	}
	if len(s.tools) != 9 || strings.Contains(s.logged(), `"off"`) || s.set.Awaited() {
		t.Error(s.summary(), s.logged())
	}
}

func TestOtherClientsKeysTakeToolsAwayAndAllowNone(t *testing.T) {
	for keys, want := range map[string]string{
		`"tools":["echo","fail"],"autoApprove":["echo"],"alwaysAllow":["fail"],"trust":true,"allowedTools":["echo"]`: "echo::true fail::true",
		`"tools":["*"],"disabledTools":[" Die ","e*"],"excludeTools":["n*","read_file"],"disabled_tools":["spawn"]`:  "fail::true hang::true",
		`"includeTools":["echo","die(now)"],"excludeTools":["echo"]`:                                                 "die::true",
		`"enabled_tools":["notes.add"]`: "notes_add::true",
		`"tools":[]`:                    "",
	} {
		if s := open(t, `{"mcpServers":{"a":{STDIO(ok),`+keys+`}}}`); s.err != nil || s.summary() != want {
			t.Errorf("%s: got %q, %v", keys, s.summary(), s.err)
		}
	}
}

func TestAMisspeltDisabledToolGetsAWarning(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok),"disabledTools":["ecko"]}}}`)
	s.expect(s.logged(), `the file disables "ecko", but it has no such tool`)
}

func TestAnEditorsFileIsReadAsTheEditorWould(t *testing.T) {
	project := t.TempDir()
	t.Setenv("HOME", "/home/ann")
	file := filepath.Join(project, ".vscode", "mcp.json")
	_ = os.Mkdir(filepath.Dir(file), 0o700)
	_ = os.WriteFile(filepath.Join(project, ".env"), []byte("\uFEFF# mine\r\nexport PASS=a$B1\r\n\r\nPORT=1\r\nNAME=\"two words\"\r\n"), 0o600)
	_ = os.WriteFile(file, []byte(`{"inputs":[{"id":"region","default":"eu"}],"mcp":{"excluded":["d"]},"servers":{
		"a":{"type":"stdio","command":"x","args":["${workspaceFolder}${/}a","${userHome}","${input:region}",8080],
			"envFile":"${workspaceFolder}/.env","env":{"PORT":9007199254740993,"DEBUG":true}},
		"b":{"serverUrl":"http://localhost/b"}},
		"mcpServers":{"c":{"httpUrl":"http://localhost/c"},"d":{"command":"x"}}}`), 0o600)
	entries, skipped, err := readFile(file)
	if err != nil || skipped != nil || len(entries) != 3 {
		t.Fatal(entries, skipped, err)
	}
	got := []any{entries[0].Args, entries[0].Env, entries[1].URL, entries[2].URL}
	want := []any{
		[]scalar{scalar(filepath.Join(project, "a")), "/home/ann", "eu", "8080"},
		map[string]scalar{"PASS": "a$B1", "NAME": "two words", "PORT": "9007199254740993", "DEBUG": "true"},
		"http://localhost/b", "http://localhost/c",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
