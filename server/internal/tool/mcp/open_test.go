package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/need"
	"github.com/yourcall/yourcall/server/internal/tool"
)

func (s *session) summary() string {
	var out []string
	for _, tool := range s.tools {
		out = append(out, fmt.Sprintf("%s:%s:%t", tool.Name, tool.Effect, tool.Asks()))
	}
	return strings.Join(out, " ")
}

func TestOnlyTheFileOrATrustedServerSetsAnEffect(t *testing.T) {
	s := open(t, `{"mcpServers":{"my server":{STDIO(ok)}}}`)
	s.expect(s.summary(), "die::true echo::true environment::true fail::true hang::true needs_input::true notes_add::true my_server_read_file::true spawn::true")

	s = open(t, `{"mcpServers":{"a":{STDIO(ok),"trusted":true}}}`)
	s.expect(s.summary(), "die::true echo:reads:false environment::true fail:deletes:true hang::true needs_input::true notes_add:changes:true a_read_file:reads:true")

	s = open(t, `{"mcpServers":{"a":{STDIO(ok),"trusted":true,"tools":{"die":{"disabled":true},
		"echo":{"effect":"sends","target":"to","sentence":"Call {to}","requires_confirmation":false},
		"environment":{"effect":"reads"},"fail":{"effect":"undeclared"},"hang":{"effect":"reads","requires_confirmation":true}}}}}`)
	s.expect("^"+s.summary(), "^echo:sends:true environment:reads:false fail::true hang:reads:true")
	p := s.tool("echo").Prepare(t.Context(), `{"to":"ops"}`)
	if p.Call.Sentence.Text != "Call ops" || p.Target != "ops" || p.Call.Server != "a" || p.Call.Problem != nil {
		t.Errorf("%+v", p)
	}
	s.expect(s.tool("echo").Prepare(t.Context(), `{"to":1}`).Call.Problem, "to must be text.")
}

func TestAnAbsentHintIsTakenAtItsWorst(t *testing.T) {
	for annotations, want := range map[string]string{
		`{"readOnlyHint":true,"openWorldHint":false}`:     "reads:false",
		`{"readOnlyHint":true,"openWorldHint":true}`:      "reads:true",
		`{"readOnlyHint":true}`:                           "reads:true",
		`{"destructiveHint":false,"openWorldHint":false}`: "changes:true",
		`{"destructiveHint":false}`:                       "sends:true",
		`{"destructiveHint":true}`:                        "deletes:true",
		`{"openWorldHint":false}`:                         ":true",
		`{}`:                                              ":true",
	} {
		offer := &mcp.Tool{}
		if err := json.Unmarshal([]byte(annotations), &offer.Annotations); err != nil {
			t.Fatal(err)
		}
		tool := (&server{entry: &entry{Trusted: true}}).declare(offer)
		if got := fmt.Sprintf("%s:%t", tool.Effect, tool.Asks()); got != want {
			t.Errorf("%s: got %s, want %s", annotations, got, want)
		}
	}
}

func TestClashingNamesReachTheirOwnServers(t *testing.T) {
	long := strings.Repeat("b", 70)
	s := open(t, `{"mcpServers":{"a.":{STDIO(ok)},"a_":{STDIO(ok)},"`+long+`":{STDIO(ok)}}}`)
	names := map[string]bool{}
	for _, tool := range s.tools {
		names[tool.Name] = true
	}
	if len(names) != 27 || s.tool("a__echo").Server != "a." {
		t.Error(s.summary(), s.logged())
	}
	s.expect(s.run("a__notes_add", `{}`)+s.calls(), "{}notes.add ")
}

func TestCalls(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "fake-secret")
	t.Setenv("PASSED", "given")
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	s.expect(s.run("echo", `{"z":9007199254740993,"a":1.50}`), `{"z":9007199254740993,"a":1.50}`)
	s.expect(s.run("fail", `{"why":1}`), `error: {"why":1}`)
	s.expect(s.run("environment", `{}`), "<given> in "+filepath.Base(s.dir))
	s.expect(s.run("needs_input", `{}`), "error: the tool asked for more input")
	s.expect(s.calls()+"$", "environment needs_input $")
	_ = s.close()
	s.expect(s.run("echo", `{}`), `nothing done: the MCP server "a" has been shut down`)
}

func TestAServerThatDiesFailsOneCall(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	s.expect(s.run("die", `{}`), `unknown: the MCP server "a" failed: it stopped (exit status 4); the call may or may not`)
	s.expect(s.run("echo", `{"n":1}`)+s.calls(), `{"n":1}die echo `)

	_ = os.WriteFile(filepath.Join(s.dir, "upgraded"), nil, 0o600)
	s.run("die", `{}`)
	s.expect(s.run("echo", `{}`), `nothing done: the MCP server "a" came back with echo changed or gone, so nothing ran`)
}

// impatient lets a test shorten the time-out for one call, so that load cannot fail another.
func impatient(t *testing.T, content string) (*session, func(time.Duration)) {
	s := open(t, content)
	return s, func(limit time.Duration) { s.servers[0].timeout = limit }
}

func TestAServerThatHangsFailsOneCall(t *testing.T) {
	s, limit := impatient(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	limit(200 * time.Millisecond)
	s.expect(s.run("hang", `{}`), `unknown: the MCP server "a" failed: it gave no answer in 200ms`)
	limit(time.Minute)
	s.expect(s.run("echo", `{"n":1}`), `{"n":1}`)
	if strings.Count(s.calls(), "hang") > 1 {
		t.Error(s.calls())
	}
}

func TestCancellingTellsTheServer(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done, hang := make(chan error, 1), s.tool("hang")
	go func() {
		_, err := hang.Run(ctx, tool.Invocation{Arguments: json.RawMessage(`{}`)})
		done <- err
	}()
	s.await("hang")
	cancel()
	s.expect(outcome("", <-done), "unknown: the call was stopped while it ran")
	s.await("cancelled")
	for range 20 { // Go chooses at random between a free server and an ended context
		s.expect(outcome(s.tool("echo").Run(ctx, tool.Invocation{Arguments: json.RawMessage(`{}`)})), "nothing done: the call was stopped before")
	}
	s.expect(s.run("notes_add", `{}`)+s.calls(), "{}hang cancelled notes.add ")
}

func TestAFailureAtStartUp(t *testing.T) {
	s := open(t, `{"mcpServers":{"db":{STDIO(broken)}}}`)
	s.expect(s.logged(), `mcp.json: the MCP server "db" did not start: it stopped (exit status 3), and last wrote: no database`)
	s.expect(open(t, `{"mcpServers":{"a":{STDIO(chatty)}}}`).logged(), "something other than MCP")

	s = open(t, `{"mcpServers":{"db":{STDIO(broken)},"a":{STDIO(ok)}}}`)
	s.expect(s.run("echo", `{}`), "{}")
	s.expect(s.logged(), `"db" did not start`)

	defer func(usual time.Duration) { minStartTimeout = usual }(minStartTimeout)
	minStartTimeout = 0
	s.expect(open(t, `{"mcpServers":{"a":{STDIO(silent),"timeout":0.1}}}`).logged(), "did not start: it gave no answer in 100ms")
}

func TestHTTP(t *testing.T) {
	for _, options := range []mcp.StreamableHTTPOptions{{}, {Stateless: true, JSONResponse: true}} {
		calls := filepath.Join(t.TempDir(), "calls")
		backend := fixture(calls)
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return backend }, &options)
		var trouble atomic.Value
		var troubled atomic.Int32
		release := make(chan struct{})
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch kind := trouble.Load(); {
			case r.Header.Get("Authorization") != "Bearer fake":
				w.WriteHeader(http.StatusUnauthorized)
			case kind == "cut" && r.Method == http.MethodPost:
				troubled.Add(1)
				panic(http.ErrAbortHandler)
			case kind == "hang":
				<-release
			default:
				handler.ServeHTTP(w, r)
			}
		}))
		s, limit := impatient(t, `{"servers":{"a":{"type":"http","url":"`+server.URL+`/?key=hidden","headers":{"Authorization":"Bearer fake"}}}}`)
		s.expect(s.run("echo", `{"n":1}`), `{"n":1}`)
		trouble.Store("cut")
		if got := s.run("echo", `{}`); !strings.HasPrefix(got, "unknown: ") || strings.Contains(got, "hidden") || troubled.Load() != 1 {
			t.Errorf("%s, after %d requests", got, troubled.Load())
		}
		trouble.Store("")
		s.expect(s.run("echo", `{"n":2}`), `{"n":2}`)
		trouble.Store("hang")
		limit(100 * time.Millisecond)
		s.expect(s.run("echo", `{}`), `unknown: the MCP server "a" failed: it gave no answer in 100ms`)
		close(release)
		_ = s.close()
		s.expect(open(t, `{"servers":{"a":{"url":"`+server.URL+`"}}}`).logged(), "Unauthorized")
		for session := range backend.Sessions() {
			session.Close()
		}
		server.Close()
	}
}

func TestAnHTTPCallDidNothingOnlyIfItWasTurnedAway(t *testing.T) {
	backend := fixture(filepath.Join(t.TempDir(), "calls"))
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return backend }, &mcp.StreamableHTTPOptions{Stateless: true})
	var status atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := int(status.Load()); code != 0 {
			w.WriteHeader(code)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	server.Config.SetKeepAlivesEnabled(false) // so that each request has to connect
	server.Start()
	defer server.Close()
	s := open(t, `{"servers":{"a":{"url":"`+server.URL+`"}}}`)
	const refused, unknown = `nothing done: the MCP server "a" did not take the call`, "unknown: "
	for code, want := range map[int32]string{401: refused, 404: refused, 429: refused, 500: unknown, 504: unknown} {
		status.Store(code)
		s.expect(s.run("echo", `{}`), want)
		status.Store(0)
		s.expect(s.run("echo", `{"n":1}`), `{"n":1}`)
	}
	server.Close()
	s.expect(s.run("echo", `{}`), refused)
	s.expect(s.run("echo", `{}`), `nothing done: the MCP server "a" did not start`)
}

func TestHeadersDoNotFollowARedirect(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	s := open(t, `{"servers":{"a":{"url":"`+server.URL+`","headers":{"X-Key":"fake"}}}}`)
	s.expect(s.logged(), "redirects elsewhere")
}

func TestTheRealFilesystemServer(t *testing.T) {
	script := need.NodeModule(t, "@modelcontextprotocol/server-filesystem/dist/index.js")
	folder := t.TempDir()
	serving := func(folder string) *session {
		return open(t, fmt.Sprintf(`{"mcpServers":{"files":{"command":"node","args":[%q,%q],"trusted":true}}}`, script, folder))
	}
	s := serving(folder)
	file := filepath.Join(folder, "a.txt")
	arguments := fmt.Sprintf(`{"path":%q,"content":"hello"}`, file)
	write := s.tool("files_write_file")
	if p := write.Prepare(t.Context(), arguments); p.Call.Problem != nil || p.Call.Payload[1].Text != "hello" || !write.Asks() {
		t.Fatalf("%+v", p)
	}
	s.run("files_write_file", arguments)
	data, _ := os.ReadFile(file)
	s.expect(string(data), "hello")
	s.expect(s.run("read_text_file", fmt.Sprintf(`{"path":%q}`, file)), "hello")
	s.expect(s.run("read_text_file", fmt.Sprintf(`{"path":%q}`, file+"x")), "error: ENOENT")
	if read := s.tool("read_text_file"); read.Effect != wire.Reads || read.Asks() || strings.Contains(s.logged(), "leaving out") {
		t.Error(s.summary(), s.logged())
	}
	again, elsewhere := serving(folder).tool(write.Name), serving(t.TempDir()).tool(write.Name)
	if again.Fingerprint() != write.Fingerprint() {
		t.Error("a restart ends permissions")
	}
	if elsewhere.Fingerprint() == write.Fingerprint() || elsewhere.EarlierFingerprint() != write.EarlierFingerprint() {
		t.Error("a permission for one folder holds for another, or the earlier fingerprint changed")
	}
}
