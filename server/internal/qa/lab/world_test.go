package lab

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/web/access"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const token = "a token&more"

// world is a lab behind a token, on a loopback server.
type world struct {
	*Lab
	t      *testing.T
	server *httptest.Server
}

func newWorld(t *testing.T, config Config) *world {
	t.Helper()
	config.Policy, config.User = &access.Policy{Token: token}, server.TokenUser(token)
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	l, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{l, t, httptest.NewServer(l)}
	t.Cleanup(func() {
		l.Close()
		w.server.Close()
	})
	return w
}

// ask makes a request with the token. Headers come as pairs of name and value.
func (w *world) ask(method, path, body string, headers ...string) (int, string) {
	w.t.Helper()
	request, err := http.NewRequest(method, w.server.URL+path, strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := w.server.Client().Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// run loads the page, and returns the run that this started.
func (w *world) run(query string) *run {
	w.t.Helper()
	code, page := w.ask("GET", "/lab?"+query, "")
	id := regexp.MustCompile(`<yourcall-chat server="/lab/runs/(\w+)"`).FindStringSubmatch(page)
	if code != http.StatusOK || id == nil {
		w.t.Fatalf("/lab?%s gave %d:\n%s", query, code, page)
	}
	return w.find(id[1])
}

func (w *world) upload(name, content string) (key string) {
	w.t.Helper()
	code, body := w.ask("POST", "/lab/uploads?name="+name, content)
	var answer struct{ Scenario string }
	if err := json.Unmarshal([]byte(body), &answer); err != nil {
		w.t.Fatalf("the upload gave %d: %s", code, body)
	}
	return answer.Scenario
}

// widget connects to a run and sends a message.
func (w *world) widget(r *run) *wiretest.Client {
	w.t.Helper()
	c := wiretest.Dial(w.t, w.server.URL+r.prefix(), nil, firstConversation, token)
	c.Post(wire.Request{Type: wire.Send, ID: "first", Text: "go"})
	return c
}

// window is the socket of a page of the lab.
type window struct {
	t    *testing.T
	conn *websocket.Conn
	frame
	// all holds every entry, of which the first passed have been awaited.
	all    []entry
	passed int
}

func (w *world) window(r *run, query string) *window {
	w.t.Helper()
	address := fmt.Sprintf("ws://%s%s/watch?token=%s&%s", w.server.Listener.Addr(), r.prefix(), url.QueryEscape(token), query)
	conn, response, err := websocket.DefaultDialer.Dial(address, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	_ = response.Body.Close()
	w.t.Cleanup(func() { _ = conn.Close() })
	return &window{t: w.t, conn: conn}
}

func (v *window) tell(told report) {
	v.t.Helper()
	if err := v.conn.WriteJSON(told); err != nil {
		v.t.Fatal(err)
	}
}

func (v *window) press(c control) { v.t.Helper(); v.tell(report{Control: &c}) }

func (v *window) until(want string, holds func() bool) {
	v.t.Helper()
	_ = v.conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	for !holds() {
		v.frame = frame{}
		if err := v.conn.ReadJSON(&v.frame); err != nil {
			v.t.Fatalf("waited in vain for %s: %v\n%s", want, err, strings.Join(v.lines(""), "\n"))
		}
		v.all = append(v.all, v.Entries...)
	}
}

// await returns the next entry whose text and detail begin with a text.
func (v *window) await(text string) entry {
	v.t.Helper()
	v.until(text, func() bool {
		i := slices.IndexFunc(v.lines("")[v.passed:], func(line string) bool { return strings.HasPrefix(line, text) })
		v.passed += i + 1
		return i >= 0
	})
	return v.all[v.passed-1]
}

// lines returns the entries of one kind, or of all.
func (v *window) lines(only kind) (lines []string) {
	for _, e := range v.all {
		if only == "" || e.Kind == only {
			lines = append(lines, strings.TrimSpace(e.Text+" "+e.Detail))
		}
	}
	return lines
}

func (v *window) expect(only kind, want ...string) {
	v.t.Helper()
	if got := v.lines(only); !slices.Equal(got, want) {
		v.t.Fatalf("the timeline has\n%q, want\n%q", got, want)
	}
}
