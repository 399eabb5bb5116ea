package main

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestServeWithNoFlags(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	server := startServer(t)
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/$`).MatchString(server.url) {
		t.Errorf("the first line is %q", server.url)
	}
	notes := filepath.Join(state, "yourcall", "workspace", "NOTES.md")
	chat := server.proposing("chat")
	if _, err := os.Stat(notes); err == nil {
		t.Fatal("the file was written before the answer")
	}
	chat.Post(chat.Allow(wire.Once))
	chat.Reach(wire.Idle)
	if _, err := os.Stat(notes); err != nil {
		t.Fatal(err)
	}
	chat.Post(wire.Request{Type: wire.Undo, Call: chat.Steps()[3].Call.ID})
	chat.Await(wire.EntriesChanged)
	if _, err := os.Stat(notes); err == nil {
		t.Error("Undo left the new file")
	}
	if code, _, stderr := runCommand("serve"); code != 1 || !strings.Contains(stderr, "another folder with --data") {
		t.Errorf("a second server: %d, %s", code, stderr)
	}
}

func TestServeAdmitsOnlyItsOwnOriginsAndToken(t *testing.T) {
	t.Setenv("YOURCALL_TOKEN", "s3 cret")
	server := startServer(t, "--data", t.TempDir(), "--allow-origin", "https://a.example", "--allow-origin", "https://b.example")
	base, query, _ := strings.Cut(server.url, "?")
	if query != "token=s3+cret" {
		t.Errorf("the URL is %s", server.url)
	}
	for _, header := range []http.Header{{"Origin": {"https://c.example"}}, {"Host": {"c.example"}}} {
		_, response, err := websocket.DefaultDialer.Dial(wiretest.SocketURL(base), header)
		if err == nil || response.StatusCode != http.StatusForbidden {
			t.Fatalf("%v: got %v", header, err)
		}
		_ = response.Body.Close()
	}
	for _, origin := range []string{"https://a.example", "https://b.example"} {
		wiretest.Dial(t, base, http.Header{"Origin": {origin}}, "chat", "s3 cret").Await(wire.Snapshot)
	}
	wiretest.Dial(t, base, nil, "chat", "").Await(wire.Refused)
	for path, want := range map[string]int{"": 200, "status": 200, "v1/models": 401, "api/chat": 401, "v1/models?" + query: 200} {
		response, err := http.Get(base + path)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if framing := response.Header.Get("X-Frame-Options"); response.StatusCode != want || path == "" && framing != "SAMEORIGIN" {
			t.Errorf("/%s: got %d, framing %q", path, response.StatusCode, framing)
		}
	}
}

func TestServeWithNoTokenChecksTheHost(t *testing.T) {
	server := startServer(t, "--data", t.TempDir(), "--allow-origin", "https://a.example")
	wiretest.Dial(t, server.url, http.Header{"Host": {"a.example"}}, "chat", "").Await(wire.Snapshot)
	_, response, err := websocket.DefaultDialer.Dial(wiretest.SocketURL(server.url), http.Header{"Host": {"b.example"}})
	if err == nil || response.StatusCode != http.StatusForbidden {
		t.Fatalf("a foreign Host got %v", err)
	}
	_ = response.Body.Close()
}

func TestAnAddressBeyondLoopbackGetsAToken(t *testing.T) {
	for _, ip := range []net.IP{net.IPv4zero, net.IPv6unspecified, net.ParseIP("192.0.2.1")} {
		var policy access.Policy
		page := secure(&policy, &net.TCPAddr{IP: ip, Port: 80}) // nothing listens here
		if len(policy.Token) < 20 || !strings.HasSuffix(page, "/?token="+policy.Token) || policy.AdmitsToken("") {
			t.Errorf("%s: the URL is %s", ip, page)
		}
	}
}

func TestTheJournalIsOutOfTheToolsReach(t *testing.T) {
	workspace := t.TempDir()
	script := scriptFile(t, `steps: [{calls: [{tool: delete_file, arguments: {path: data/journal.db}}]}]`)
	chat := startServer(t, "--workspace", workspace, "--data", filepath.Join(workspace, "data"), "--scenario", script).proposing("chat")
	if problem := chat.State.Proposal.Calls[0].Problem; problem == nil || !strings.Contains(problem.Text, "outside the workspace") {
		t.Errorf("the problem is %v", problem)
	}
}

func TestMistakesOnTheCommandLineNameTheirCause(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for line, want := range map[string]string{
		"":                    "usage: yourcall COMMAND",
		"srve":                `no command "srve"`,
		"serve --nope":        "-nope",
		"serve now":           `"now" is not a flag`,
		"serve --addr 8080":   "is not HOST:PORT",
		"serve --expire 0s":   "--expire must be above zero",
		"serve --max-steps 0": "--max-steps must be above zero",
		"serve --jitter wild": "wild",
		"serve --model m":     "--model needs --provider",
		"serve --provider x":  "openai",
		"serve --provider openai --scenario prose": "give one",
		"serve --allow-origin *":                   "is not an origin",
		"serve --scenario no-such":                 "no-such",
		"serve --workspace no-such":                "no-such",
		"serve --mcp no-such.json":                 "no-such.json",
		"log --data no-such":                       "has no journal",
	} {
		if code, stdout, stderr := runCommand(strings.Fields(line)...); code == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("yourcall %s: exit %d, printed %q and %q", line, code, stdout, stderr)
		}
	}
}

func TestEveryFlagIsInTheHelpAndTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/server.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"serve", "log"} {
		code, help, _ := runCommand(name, "--help")
		flags := regexp.MustCompile(`(?m)^  (--[a-z-]+)`).FindAllStringSubmatch(help, -1)
		if code != 0 || len(flags) < 3 {
			t.Fatalf("%s --help: exit %d, %s", name, code, help)
		}
		for _, flag := range flags {
			if !strings.Contains(string(manual), "`"+flag[1]) {
				t.Errorf("docs/server.md lacks %s", flag[1])
			}
		}
	}
	if _, version, _ := runCommand("--version"); !strings.Contains(version, "protocol 1, journal format 2") {
		t.Errorf("the version is %q", version)
	}
}

func TestLogWhileTheServerRuns(t *testing.T) {
	data := t.TempDir()
	const arguments = `{"to":"a\u001b[2J","text":"` + "\u009b\u202e😀" + `"}`
	script := scriptFile(t, `steps: [{calls: [{tool: send_message, arguments: "{\"to\":\"a\\u001b[2J\",\"text\":\"\u009b\u202e😀\"}"}]}]`)
	server := startServer(t, "--data", data, "--scenario", script)
	denied, allowed := server.proposing("one"), server.proposing("two")
	denied.Post(denied.Deny("no\r\x1b[1A\n2000-01-01T00:00:00Z anonymous allowed"))
	denied.Reach(wire.Idle)
	allowed.Post(allowed.Allow(wire.Once))
	allowed.Reach(wire.Idle)

	_, text, _ := runCommand("log", "--data", data)
	_, lines, _ := runCommand("log", "--data", data, "--json", "--conversation", "two")
	if strings.ContainsAny(text+lines, "\x1b\r\u009b\u202e") || strings.Contains(text, "\n2000") ||
		!strings.Contains(text, "anonymous denied send_message") {
		t.Errorf("the log reads %q and %q", text, lines)
	}
	var kinds []gate.Kind
	for line := range strings.Lines(lines) {
		var r gate.Record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		kinds = append(kinds, r.Kind)
		if r.Kind == gate.Allowed && (r.Arguments != arguments || r.User != "anonymous" || r.Time.IsZero() || len(r.Payload) != 2) {
			t.Errorf("the answer is logged as %+v", r)
		}
	}
	if !slices.Equal(kinds, []gate.Kind{gate.Proposed, gate.Allowed, gate.Started, gate.Ended}) {
		t.Errorf("the log has %v", kinds)
	}
}

func TestTheLogShowsADiff(t *testing.T) {
	got := preview([]wire.Piece{
		{Kind: wire.Value, Text: "a.txt"}, {Kind: wire.Gap, Text: "4"}, {Kind: wire.Removed, Text: "old\nol"},
		{Kind: wire.Removed, Text: "der", Continues: true}, {Kind: wire.Added, Text: "new\n"},
	})
	if want := "@ line 4\n- old\n- older\n+ new\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
