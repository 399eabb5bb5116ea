package desktop

import (
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/e2e/drive"
)

//go:embed report.js
var report string

// Browser is a window with one tab.
type Browser struct {
	*Desktop
	// Origin is that of the pages that Open shows, for --allow-origin.
	Origin string

	site   *drive.Site
	head   string
	pages  int
	loaded chan *websocket.Conn
	socket *websocket.Conn
}

// Browse starts a browser, and waits until its page has the keyboard.
func (d *Desktop) Browse(engine Engine) *Browser {
	t := d.t
	t.Helper()
	program := engine.Find(t)
	b := &Browser{Desktop: d, site: drive.NewSite(t), loaded: make(chan *websocket.Conn, 1)}
	b.site.URL = strings.Replace(b.site.URL, "localhost", "127.0.0.1", 1)
	b.Origin = b.site.URL
	// Pages report to this server. It is also the browser's proxy, and so refuses all other traffic.
	upgrader := websocket.Upgrader{CheckOrigin: func(r *http.Request) bool { return r.Header.Get("Origin") == b.Origin }}
	test := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := upgrader.Upgrade(w, r, nil); err == nil {
			b.loaded <- socket
		}
	}))
	t.Cleanup(test.Close)
	address := test.Listener.Addr().String()
	b.head = fmt.Sprintf(`<script src=%q></script><script src=%q data-test="ws://%s/"></script>`,
		b.site.Put("/probe.js", drive.Probe), b.site.Put("/report.js", report), address)

	d.Start(program, append(engine.prepare(d, address), b.put(""))...)
	b.awaitPage(t)
	t.Cleanup(func() { b.socket.Close() })
	page := &Page{b, t}
	page.Until(`document.hasFocus()`)
	d.ready = true
	return b
}

func (b *Browser) put(body string) string {
	b.pages++
	return b.site.Put(fmt.Sprintf("/%d", b.pages), b.head+body)
}

func (b *Browser) awaitPage(t testing.TB) {
	t.Helper()
	select {
	case b.socket = <-b.loaded:
	case <-time.After(2 * Patience):
		t.Fatal("the browser did not load the page")
	}
}

// Open shows a page with the given body.
func (b *Browser) Open(t testing.TB, body string) *Page {
	t.Helper()
	if len(b.loaded) > 0 {
		t.Fatal("the browser has loaded a page that no test asked for")
	}
	old := b.socket
	defer old.Close()
	if err := old.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, "location.replace(%q)", b.put(body))); err != nil {
		t.Fatal(err)
	}
	b.awaitPage(t)
	page := &Page{b, t}
	// A widget that outlived its server would go on dialling the port.
	t.Cleanup(func() { page.Do(`host?.remove(), sessionStorage.clear()`) })
	page.Until(`document.readyState === "complete"`)
	return page
}

// OpenChat shows a page that has a field named Notes and then a connected widget, which has focus.
func (b *Browser) OpenChat(t testing.TB, server *drive.Server) *Page {
	t.Helper()
	page := b.Open(t, fmt.Sprintf(`<script type="module" src="%s/yourcall.js"></script><main><label>Notes <input></label>
		<yourcall-chat server="%[1]s" autofocus style="height: 600px"></yourcall-chat></main>`, server.URL))
	page.Until(`probe.look(0).connected`)
	page.Expect("idle", "Message")
	return page
}
