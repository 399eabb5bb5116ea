// Package embed_test drives <yourcall-chat> and ask() in other people's pages.
package embed_test

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// SERVER stands for the server's address in pages, scripts and expected texts.
const (
	script  = `<script type="module" src="SERVER/yourcall.js"></script>`
	element = `<yourcall-chat server="SERVER"></yourcall-chat>`
)

// host is a site on its own origin, a tab on it, and a yourcall server behind a relay.
type host struct {
	*Chat
	t      *testing.T
	site   *Site
	server *Server
	relay  string

	// wasm, if set, runs before the wasm is served, and says whether to serve it.
	wasm    atomic.Pointer[func(*http.Request) bool]
	sockets atomic.Int32
}

func newHost(t *testing.T, args ...string) *host {
	t.Parallel()
	h := &host{t: t, site: NewSite(t)}
	h.server = Serve(t, append(args, "--allow-origin", h.site.URL)...)
	target, _ := url.Parse(h.server.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if admit := h.wasm.Load(); admit != nil && strings.HasSuffix(r.URL.Path, ".wasm") && !(*admit)(r) {
			http.NotFound(w, r)
			return
		}
		if r.URL.Path == "/ws" {
			h.sockets.Add(1)
			defer h.sockets.Add(-1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(relay.Close)
	h.relay, h.Chat = relay.URL, Tab(t)
	return h
}

func (h *host) fill(text string) string { return strings.ReplaceAll(text, "SERVER", h.relay) }

func (h *host) load(body string) {
	h.t.Helper()
	h.Go(h.site.Put("/", h.fill(body)))
}

// open loads a page with the script, and puts focus in its first chat once that is connected.
func (h *host) open(body string) {
	h.t.Helper()
	h.load(script + body)
	h.Expect(Connected)
	h.TabTo("Message")
}

// holdWasm keeps the wasm back until the result is called, with whether it is to be found.
func (h *host) holdWasm() (release func(found bool)) {
	released, serve := make(chan struct{}), false
	admit := func(r *http.Request) bool {
		select {
		case <-released:
			return serve
		case <-r.Context().Done():
			return false
		}
	}
	h.wasm.Store(&admit)
	return func(found bool) {
		serve = found
		close(released)
	}
}

func (h *host) openSockets(want int32) Condition {
	return That("the server's sockets to match the page's chats", func(Look) bool { return h.sockets.Load() == want })
}

// is checks the value of a JavaScript expression against JSON.
func (h *host) is(expression, wantJSON string) {
	h.t.Helper()
	var want any
	if err := json.Unmarshal([]byte(h.fill(wantJSON)), &want); err != nil {
		h.t.Fatal(err)
	}
	if got := Eval[[]any](h.Chat, "Promise.all(["+expression+"])")[0]; !reflect.DeepEqual(got, want) {
		text, _ := json.Marshal(got)
		h.t.Fatalf("%s\n got %.2000s\nwant %s", expression, text, wantJSON)
	}
}

// typesIntoSearch checks that keys reach the host's own field, which is named Search.
func (h *host) typesIntoSearch() {
	h.t.Helper()
	h.Expect(Closed, FocusOn("Search"))
	h.Run(`probe.focused().value = ""`)
	h.Type("ok")
	h.is(`probe.focused().value`, `"ok"`)
}

const search = `<input aria-label="Search">`

var (
	asking   = []Condition{State("awaiting_confirm"), FocusOn("Deny"), Armed}
	refunded = []Condition{State("idle"), InTranscript("Allowed once · refund")}
	empty    = That("an empty transcript", func(l Look) bool { return strings.Contains(l.Transcript, "Nothing runs until you say so.") })
)

func saying(text string) Condition {
	return That("in the status: "+text, func(l Look) bool { return strings.Contains(l.Status, text) })
}

// propose has the agent ask for a refund, which writes to the outbox if it runs.
func propose(c *Chat) {
	c.Send("refund")
	c.Expect(asking...)
}

func (h *host) ran(want int) {
	h.t.Helper()
	if got := len(h.server.Outbox()); got != want {
		h.t.Fatalf("%d calls ran, want %d", got, want)
	}
}

func (h *host) denyThenAllow() {
	h.t.Helper()
	propose(h.Chat)
	h.Press(Enter)
	h.Expect(State("cancelled"), FocusOn("Message"), Said("Tools denied."))
	h.ran(0)
	propose(h.Chat)
	h.Allow("Allow")
	h.Expect(append(refunded, FocusOn("Message"))...)
	h.ran(1)
}
