package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

// scrape asks for /metrics with a Host and an Authorization header, if they are not empty.
func (p process) scrape(query, host, authorization string) (status int, body string) {
	p.t.Helper()
	page, _, _ := strings.Cut(p.url, "?")
	request, _ := http.NewRequest(http.MethodGet, page+"metrics"+query, nil)
	if request.Host = host; authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestWhoMayReadMetrics(t *testing.T) {
	type try struct {
		query, host, authorization string
		status                     int
	}
	const file = "version: 1\ntoken: page\nagent: {scenario: prose}\n"
	for name, c := range map[string]struct {
		flags []string
		tries []try
	}{
		"no flags":       {nil, []try{{status: 200}, {host: "other.example", status: 403}}},
		"a token":        {[]string{"--token", "page"}, []try{{status: 401}, {authorization: "Bearer page", status: 200}}},
		"behind a proxy": {[]string{"--allow-origin", "https://chat.example"}, []try{{status: 404}}},
		"a config file":  {[]string{"--config", configPath(t, file)}, []try{{status: 404}, {authorization: "Bearer page", status: 404}}},
		"their own token": {[]string{"--config", configPath(t, file+"metrics_token: |\n  own\n")}, []try{
			{status: 401}, {authorization: "Bearer", status: 401}, {authorization: "Bearer page", status: 401},
			{query: "?token=own", status: 401}, {authorization: "Basic own", status: 401},
			{authorization: "Bearer own", status: 200}, {authorization: "bearer own", host: "replica-1.example", status: 200},
		}},
	} {
		server := startServer(t, append(c.flags, "--data", t.TempDir())...)
		for _, try := range c.tries {
			status, body := server.scrape(try.query, try.host, try.authorization)
			if status != try.status || strings.Contains(body, "yourcall_sockets") != (status == 200) {
				t.Errorf("%s: %+v got %d, %.80s", name, try, status, body)
			}
		}
		server.kill()
	}
}

func expectJSONLines(t *testing.T, log string, wanted ...string) {
	t.Helper()
	for line := range strings.Lines(log) {
		var record struct{ Time, Level, Msg string }
		if json.Unmarshal([]byte(line), &record) != nil || record.Time == "" || record.Level == "" || record.Msg == "" {
			t.Errorf("this line is not a record: %s", line)
		}
	}
	for _, want := range wanted {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	if strings.Contains(log, "canary") {
		t.Errorf("the log has a canary:\n%s", log)
	}
}

func TestAStartThatFailsSaysSoInJSON(t *testing.T) {
	for _, c := range []struct {
		flags []string
		code  int
		want  string
	}{
		{[]string{"--log-format", "json", "--no-such"}, 2, "no-such"},
		{[]string{"--config", configPath(t, "colour: blue\nlog_format: json")}, 1, "has no key"},
		{[]string{"--log-format", "json", "--database", "postgres://user:canary@127.0.0.1:port/x"}, 1, "URL cannot be read"},
		{[]string{"--log-format", "json", "--token", "canary", "--metrics-token", "canary"}, 1, "another"},
		{[]string{"--log-format", "json", "--metrics-token", " "}, 1, "blank"},
		{[]string{"--log-format", "json", "--addr", "0.0.0.0:0"}, 1, "set YOURCALL_TOKEN"},
	} {
		code, stdout, stderr := runCommand(append([]string{"serve", "--data", t.TempDir()}, c.flags...)...)
		if code != c.code || stdout != "" {
			t.Errorf("%q: exit %d, printed %q", c.flags, code, stdout)
		}
		expectJSONLines(t, stderr, c.want)
	}
}

// Each secret and each text of a person's holds "canary", and everything around the server fails in a way
// that quotes one.
func TestTheLogIsJSONAndNeitherItNorTheMetricsHoldASecret(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch bearer := r.Header.Get("Authorization"); {
		case bearer == "Bearer canary-unlucky":
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n%s\r\n\r\n", bearer)
			_ = conn.Close()
		case r.URL.Path == "/whoami":
			fmt.Fprint(w, `{"user": "canary-user"}`)
		default:
			http.Error(w, r.URL.String()+bearer+string(body), http.StatusBadRequest)
		}
	}))
	defer backend.Close()
	data := t.TempDir()
	servers := scriptFile(t, fmt.Sprintf(`{"mcpServers": {
		"talker": {"command": "sh", "args": ["-c", "echo \"first\" >&2; echo \"second $YOURCALL_METRICS_TOKEN.\" >&2"], "env": {"KEY": "canary"}},
		"remote": {"url": "%s/canary?key=canary-query", "headers": {"Authorization": "Bearer canary"}}}}`, backend.URL))
	config := configPath(t, fmt.Sprintf(`
version: 1
log_format: json
token: canary-token
mcp: %q
auth: {url: "%[2]s/whoami?key=canary-query"}
agent: {provider: ai-sdk, url: "%[2]s/chat?key=canary-query", headers: {Authorization: Bearer canary-key}, consent: false}`, servers, backend.URL))
	t.Setenv("YOURCALL_METRICS_TOKEN", "canary-metrics")
	server, stop := startLogging(t, "--data", data, "--config", config)

	wiretest.Dial(t, server.url, nil, "canary-chat", "canary-unlucky").Await(wire.Refused)
	c := wiretest.Dial(t, server.url, http.Header{"Cookie": {"session=canary"}}, "canary-chat", "canary-page")
	c.Post(wire.Request{Type: wire.Send, Text: "canary message"})
	if c.Reach(wire.Failed); !strings.Contains(c.State.Detail.Text, "canary") {
		t.Errorf("the agent's failure should have quoted the request: %s", c.State.Detail.Text)
	}
	journal, err := sql.Open("sqlite", filepath.Join(data, "journal.db")+"?_pragma=busy_timeout(10000)")
	if err == nil {
		defer journal.Close()
		_, err = journal.Exec(`CREATE TRIGGER broken BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'broken'); END`)
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Post(wire.Request{Type: wire.Send, ID: "lost", Text: "canary message"})
	c.Await(wire.Rejected)

	_, metrics := server.scrape("", "", "Bearer canary-metrics")
	if strings.Contains(metrics, "canary") || !strings.Contains(metrics, `yourcall_agent_failures_total{cause="provider.refused"} 1`) {
		t.Errorf("the metrics are\n%s", metrics)
	}
	expectJSONLines(t, stop(), "The journal is in", `first","from":"mcp"`, `second .","from":"mcp"`, `remote`,
		"cannot use the sign-in service", "cannot use the journal", "conversation_hash")
}

func TestTheURLHasNoTokenIfTheLogIsJSON(t *testing.T) {
	server, stop := startLogging(t, "--data", t.TempDir(), "--token", "canary", "--log-format", "json")
	if server.scrape("", "", ""); strings.Contains(server.url, "?") {
		t.Errorf("the URL is %s", server.url)
	}
	expectJSONLines(t, stop(), "Tools act in")
}

// startLogging starts a server. stop ends it, and returns its standard error.
func startLogging(t *testing.T, args ...string) (server process, stop func() string) {
	server = startServer(t, args...)
	return server, func() string {
		server.kill()
		return fmt.Sprint(server.Stderr)
	}
}
