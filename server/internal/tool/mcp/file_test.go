package mcp

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileAsEditorsSaveIt(t *testing.T) {
	t.Setenv("PLACE", "here")
	const clean = "{\n\"mcpServers\": {\"a\": {\"command\": \"run\", \"args\": [\"http://x//y\", \"${env:PLACE}\"], \"timeout\": 90}}\n}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, content := range []string{
		clean, "\uFEFF" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), "/* mine */\n" + clean + " // end",
		strings.Replace(clean, "90}}", `"1m30s", "autoApprove": ["x"],}, "b": {"disabled": true},},`, 1),
		strings.Replace(clean, "mcpServers", "servers", 1),
	} {
		file := filepath.Join(t.TempDir(), "mcp.json")
		_ = os.WriteFile(file, []byte(content), 0o600)
		got, _, err := readFile(file)
		if err != nil || len(got) != 1 || !reflect.DeepEqual(got[0].Args, []scalar{"http://x//y", "here"}) || got[0].timeout != 90*time.Second {
			t.Errorf("%q: %+v, %v", content, got, err)
		}
	}
}

func TestABadFileNamesTheCause(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "fake-secret")
	server := func(keys string) string { return `{"mcpServers":{"a":{` + keys + `}}}` }
	for content, want := range map[string]string{
		"":                                "mcp.json: line 2",
		"{\n\"mcpServers\": {\n\"a\" 1}}": "mcp.json: line 3, column 5",
		`{}`:                              `no "mcpServers"`,
		`[]`:                              "it has a JSON array where an object belongs",
		`{"servers":{"a":{}},"mcpServers":{"a":{}}}`:            "both",
		`{"mcpServers":{"a":{},"a":{}}}`:                        `the key "a" is repeated`,
		server(``):                                              `server "a": it needs either`,
		server(`"command":"x","args":"-y"`):                     "args has a JSON string where a list belongs",
		server(`"command":"x","trusted":"yes"`):                 "true or false",
		server(`"command":"x","timeout":"soon"`):                `"timeout"`,
		server(`"url":"localhost:1"`):                           "must start with http",
		server(`"url":"http://[::1]","type":"sse"`):             "streamable HTTP",
		server(`"command":"${input:path}"`):                     "cannot ask for ${input:path}",
		server(`"command":"${OPENAI_API_KEY}"`):                 "never passed on",
		server(`"command":"./no-such-server"`):                  `"a" did not start: fork/exec ./no-such-server`,
		server(`"command":"no-such","cwd":"nowhere"`):           "its cwd",
		server(`"tools":{"t":{"effect":"writes"}}`):             `the effect "writes"`,
		server(`"tools":{"t":{"confirmation":true}}`):           `unknown field "confirmation"`,
		server(`STDIO(ok),"tools":{"ecko":{}}`):                 `no tool "ecko"; it has die, echo`,
		server(`STDIO(ok),"tools":{"echo":{"target":"whom"}}`):  `no argument "whom"`,
		server(`STDIO(ok),"tools":{"echo":{"prose":["what"]}}`): `no argument "what"`,
	} {
		s := open(t, content)
		s.expect(s.err, want)
	}
}
