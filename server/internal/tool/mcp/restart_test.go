package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yourcall/yourcall/e2e/need"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// bare is a server with sessions that writes its own JSON. call answers each call to its one tool.
func bare(t *testing.T, call func(w http.ResponseWriter, id string)) (s *session, calls *atomic.Int32) {
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		id := string(request.ID)
		switch {
		case r.URL.Path == "/mcp": // as Python's servers do
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		case request.Method == "initialize":
			w.Header().Set(sessionHeader, "one")
			answer(w, id, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"bare"}}`)
		case r.Header.Get(versionHeader) != "2025-06-18":
			refuse(w, http.StatusBadRequest)
		case r.Method == http.MethodGet:
			refuse(w, http.StatusNotFound)
		case request.Method == "tools/list":
			answer(w, id, `{"tools":[{"name":"pay","inputSchema":{"type":"object"}}]}`)
		case request.Method == "tools/call":
			calls.Add(1)
			call(w, id)
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	}))
	t.Cleanup(server.Close)
	return open(t, `{"servers":{"a":{"url":"`+server.URL+`/mcp"}}}`), calls
}

func answer(w http.ResponseWriter, id, result string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

func refuse(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`)
}

func TestACallGoesAgainOnlyAfterA404ForItsSession(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(http.ResponseWriter)
		times int32
		want  string
		sent  int32
	}{
		"404":       {func(w http.ResponseWriter) { refuse(w, 404) }, 1, "paid", 2},
		"plain 404": {func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) }, 1, "paid", 2},
		"404 twice": {func(w http.ResponseWriter) { refuse(w, 404) }, 2, "nothing done: ", 2},
		"400":       {func(w http.ResponseWriter) { refuse(w, 400) }, 1, "nothing done: ", 1},
		"502":       {func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }, 1, "unknown: ", 1},
		"404 when the reply is resumed": {func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\n")
		}, 1, "unknown: ", 1},
	} {
		t.Run(name, func(t *testing.T) {
			var faults atomic.Int32
			s, calls := bare(t, func(w http.ResponseWriter, id string) {
				if faults.Add(1) <= c.times {
					c.fault(w)
				} else {
					answer(w, id, `{"content":[{"type":"text","text":"paid"}]}`)
				}
			})
			if got := s.run("pay", `{}`); !strings.HasPrefix(got, c.want) || calls.Load() != c.sent {
				t.Errorf("got %q after %d calls", got, calls.Load())
			}
			s.expect(s.run("pay", `{}`), "paid")
		})
	}
}

func TestAResultIsWholeAndExact(t *testing.T) {
	var result atomic.Value
	s, _ := bare(t, func(w http.ResponseWriter, id string) { answer(w, id, result.Load().(string)) })
	const order = `{"z":9007199254740993,"a":[1.50,1e999],"b":"<&>"}`
	text := func(text string) string { return fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, text) }
	rounded := strings.Replace(order, "993", "992", 1)
	for members, want := range map[string]string{
		`"structuredContent":` + order:                                   order,
		text("Found.") + `,"structuredContent":` + order:                 "Found.\n" + order,
		text(" "+order) + `,"structuredContent":` + order:                " " + order,
		text(rounded) + `,"structuredContent":` + order:                  rounded + "\n" + order,
		text("No.") + `,"isError":true,"structuredContent":` + order:     "error: No.\n" + order,
		text("hello") + `,"structuredContent":{"content":"hello"}`:       "hello",
		text("hello") + `,"structuredContent":{"content":["hello",1]}`:   "hello\n" + `{"content":["hello",1]}`,
		text("hello") + `,"structuredContent":null`:                      "hello",
		`"content":[{"type":"resource_link","uri":"a:b","name":"Plan"}]`: "[link to a:b]\nPlan",
	} {
		result.Store("{" + members + "}")
		if got := s.run("pay", `{}`); got != want {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
}

// startSDKServer runs a server made with the TypeScript SDK, and returns its port.
func startSDKServer(t *testing.T, port, calls string) (string, func()) {
	need.NodeModule(t, "@modelcontextprotocol/sdk")
	node := exec.Command("node", "testdata/server.js", port, calls)
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = node.Process.Kill()
		_ = node.Wait()
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal("the server did not start: ", err)
	}
	return strings.TrimSpace(line), stop
}

func TestARealServerThatRestartsOrStartsLate(t *testing.T) {
	dir := t.TempDir()
	calls := filepath.Join(dir, "calls")
	port, stop := startSDKServer(t, "0", calls)
	file := `{"servers":{"shop":{"url":"http://127.0.0.1:` + port + `/mcp"}}}`
	early := open(t, file)
	early.dir = dir
	const paid = "Paid.\n" + `{"order":"A-1"}`
	early.expect(early.run("pay", `{"order":"A-1"}`), paid)

	stop()
	late := open(t, file)
	if late.err != nil || len(late.tools) > 0 || !late.set.Awaited() {
		t.Fatal(late.err, late.summary())
	}
	arrived := make(chan []*tool.Tool, 1)
	late.set.Retry(func(tools []*tool.Tool, _ bool) { arrived <- tools })
	startSDKServer(t, port, calls)
	early.expect(early.run("pay", `{"order":"A-1"}`), paid)

	late.tools = <-arrived
	late.expect(late.run("pay", `{"order":"A-2"}`), "A-2")
	if got := early.calls(); got != "A-1 A-1 A-2 " || late.tool("pay").Fingerprint() != early.tool("pay").Fingerprint() {
		t.Errorf("the server ran %q, or the late tool is another", got)
	}
}
