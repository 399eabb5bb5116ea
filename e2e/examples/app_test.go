// Package examples_test installs what is released, builds the examples with it, and drives them.
package examples_test

import (
	"bufio"
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// scratch is outside the checkout, and holds the release and the apps that use it.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "yourcall-examples"); err != nil {
		panic(err)
	}
	code := Main(m)
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

func command(dir string, words ...string) *exec.Cmd {
	c := exec.Command(words[0], words[1:]...)
	c.Dir, c.Env = dir, append(os.Environ(), "NO_COLOR=1")
	return c
}

func with(c *exec.Cmd, env ...string) *exec.Cmd {
	c.Env = append(c.Env, env...)
	return c
}

func run(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	output, err := c.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", c, err, output)
	}
	return string(output)
}

var origin = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// start runs a server until the test ends, and returns the first origin that it prints.
func start(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	var log bytes.Buffer
	c.Stderr = &log
	lines := bufio.NewScanner(must(c.StdoutPipe()))
	check(t, c.Start())
	t.Cleanup(func() {
		_ = c.Process.Kill() // it may have ended by itself
		if _ = c.Wait(); t.Failed() {
			t.Logf("%s:\n%s", c, &log)
		}
	})
	for lines.Scan() {
		if found := origin.FindString(lines.Text()); found != "" {
			return found
		}
	}
	t.Fatalf("%s printed no address", c)
	return ""
}

var releasing sync.Mutex

// released returns the path of a file that wasm/dist writes.
func released(t *testing.T, pattern string) string {
	t.Helper()
	releasing.Lock()
	defer releasing.Unlock()
	out := filepath.Join(scratch, "dist")
	if _, err := os.Stat(out); err != nil {
		binary := Binary(t)
		// Another package's tests may be building the same files.
		check(t, os.MkdirAll(filepath.Join(Root(), ".cache"), 0o755))
		lock := flock.New(filepath.Join(Root(), ".cache", "build.lock"))
		check(t, lock.Lock())
		defer lock.Close()
		run(t, command(Root(), "go", "run", "./wasm/dist", "-out", out, "-command", binary))
	}
	return only(t, filepath.Join(out, pattern))
}

func only(t *testing.T, pattern string) string {
	t.Helper()
	paths := must(filepath.Glob(pattern))
	if len(paths) != 1 {
		t.Fatalf("%s matches %q", pattern, paths)
	}
	return paths[0]
}

// newApp makes a folder in which npm has installed the tarball. The other packages that it is to
// have are linked from the checkout, so that nothing is downloaded.
func newApp(t *testing.T, example string, packages ...string) string {
	t.Helper()
	if _, err := exec.LookPath("npm"); err != nil {
		Missing(t, "node and npm")
	}
	app := must(os.MkdirTemp(scratch, "app"))
	check(t, os.WriteFile(filepath.Join(app, "package.json"), []byte(`{"type": "module"}`), 0o600))
	run(t, command(app, "npm", "install", "--offline", "--no-audit", "--no-update-notifier", released(t, "*.tgz")))
	for _, name := range packages {
		from, to := NodeModule(t, name), filepath.Join(app, "node_modules", name)
		check(t, os.MkdirAll(filepath.Dir(to), 0o755))
		check(t, os.Symlink(from, to))
	}
	if example != "" {
		for _, path := range must(filepath.Glob(filepath.Join(Root(), "examples", example, "*.*"))) {
			check(t, os.WriteFile(filepath.Join(app, filepath.Base(path)), []byte(read(path)), 0o600))
		}
	}
	return app
}

// relay stands in front of a server that is yet to start. A page must know its server's address, and
// the server the page's origin, so one of the two has to be known early.
func relay(t *testing.T) (address string, leadTo func(server string)) {
	var target *url.URL
	known := make(chan struct{})
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { <-known; r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(proxy.Close)
	return proxy.URL, func(server string) {
		target = must(url.Parse(server))
		close(known)
	}
}

// behind starts a page and then its server, and opens the page.
func behind(t *testing.T, page func(server string) (origin string), args ...string) (*Chat, *Server) {
	t.Helper()
	early, leadTo := relay(t)
	address := page(early)
	server := Serve(t, append(args, "--allow-origin", address)...)
	leadTo(server.URL)
	return Open(t, address+"/"), server
}

// denyThenAllow answers two refunds by keyboard, and checks that the second alone ran.
func denyThenAllow(t *testing.T, chat *Chat, workspace string) {
	t.Helper()
	ran := func(want int) {
		t.Helper()
		if got := must(filepath.Glob(filepath.Join(workspace, "outbox", "*"))); len(got) != want {
			t.Fatalf("the outbox holds %q, want %d files", got, want)
		}
	}
	chat.TabTo("Message")
	chat.Send("refund")
	chat.Expect(FocusOn("Deny"), Titled("Refund 49.99 USD for order A-1042?"), Said("One tool proposed. Deny or allow."))
	chat.Press(Enter)
	chat.Expect(State("cancelled"), FocusOn("Message"), Said("Tools denied."), InTranscript("Tool skipped: you denied it · refund"))
	ran(0)
	chat.Send("refund")
	chat.Expect(FocusOn("Deny"))
	chat.Allow("Allow")
	chat.Expect(State("idle"), FocusOn("Message"), Said("Tools finished."), InTranscript("Allowed once · refund"))
	ran(1)
}

func pageSays(chat *Chat, text string) {
	chat.Until(`document.body.innerText.includes("` + text + `")`)
}
