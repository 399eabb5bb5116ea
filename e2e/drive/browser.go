package drive

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Probe is a script that watches the widgets in a page from outside. It must run before they load.
//
//go:embed probe.js
var Probe string

// patience is how long a condition may take. It is long because it only matters when a test fails.
const patience = 45 * time.Second

// Chromium returns the browser's path: $CHROMIUM, or else the first that is installed.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "Chromium or Chrome, on PATH or named by $CHROMIUM")
	return ""
}

// ChromiumFlags are the audit's, and those that let a browser reach loopback only.
func ChromiumFlags() []string {
	quiet, err := os.ReadFile(filepath.Join(Root(), "server", "internal", "qa", "audit", "chromium-flags.txt"))
	if err != nil {
		panic(err)
	}
	flags := []string{"--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	for line := range strings.Lines(string(quiet)) {
		if strings.HasPrefix(line, "--") {
			flags = append(flags, strings.TrimSpace(line))
		}
	}
	return flags
}

// BrowserOptions start a headless Chromium with ChromiumFlags.
func BrowserOptions(path string) []chromedp.ExecAllocatorOption {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1000, 900))
	for _, flag := range ChromiumFlags() {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		options = append(options, chromedp.Flag(name, value))
	}
	return options
}

var browser struct {
	sync.Mutex
	context.Context
	stop context.CancelFunc
}

// lessCompiling keeps the wasm in the browser's quick compiler unless a function is very hot. The optimising one
// takes a second or two of CPU for each page, which is more than most tests do.
var lessCompiling = chromedp.Flag("js-flags", "--wasm-tiering-budget=2000000000")

func sharedBrowser(t testing.TB) context.Context {
	path := Chromium(t)
	browser.Lock()
	defer browser.Unlock()
	if browser.Context == nil {
		allocator, stop := chromedp.NewExecAllocator(context.Background(), append(BrowserOptions(path), lessCompiling)...)
		ctx, _ := chromedp.NewContext(allocator)
		if err := chromedp.Do(ctx); err != nil {
			stop()
			t.Fatal(err)
		}
		browser.Context, browser.stop = ctx, stop
	}
	return browser.Context
}

// Main is for TestMain: it runs the tests, closes the browser and returns the exit code.
func Main(m *testing.M) int {
	code := m.Run()
	if browser.Context != nil {
		_ = chromedp.Cancel(browser.Context) // stop kills it if this fails
		browser.stop()
	}
	return code
}

// Chat is a tab, and one widget in it.
type Chat struct {
	// Context is the tab's, for chromedp.
	Context context.Context

	t      testing.TB
	widget int
	// What came before these places in the probe's logs has been accounted for.
	said, moves int
	// crashed is set once the test has crashed the wasm on purpose.
	crashed *atomic.Bool
}

// Tab opens an empty tab with the probe in it. An uncaught exception or a Go panic fails the test.
func Tab(t testing.TB) *Chat {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(sharedBrowser(t))
	c := &Chat{Context: ctx, t: t, crashed: new(atomic.Bool)}
	c.Do()
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			broken := message.Type == chromedp.ConsoleException || strings.HasPrefix(message.Text, "panic:") || strings.Contains(message.Text, "released function")
			if broken && !c.crashed.Load() {
				t.Errorf("in the page: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	// Without this, only one of the tabs that run side by side would have focus.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	c.must(err)
	c.BeforeLoad(Probe)
	return c
}

// Open opens a page in a new tab and waits until its first widget has heard from the server.
func Open(t testing.TB, url string) *Chat {
	t.Helper()
	c := Tab(t)
	c.Go(url)
	c.Expect(Connected)
	return c
}

// Go loads a page in the tab.
func (c *Chat) Go(url string) {
	c.t.Helper()
	c.said, c.moves = 0, 0
	c.Do(chromedp.Navigate(url))
}

// Reload loads the page again.
func (c *Chat) Reload() {
	c.t.Helper()
	c.said, c.moves = 0, 0
	c.Do(chromedp.Reload())
}

// Widget returns the same tab, looking at another of its widgets, counted in document order.
func (c *Chat) Widget(n int) *Chat {
	return &Chat{Context: c.Context, t: c.t, widget: n, crashed: c.crashed}
}

// In returns the same tab and widget for a subtest, to which it then reports its failures.
func (c *Chat) In(t testing.TB) *Chat {
	sub := *c
	sub.t = t
	return &sub
}

// Forget passes over all that the status has said and every transition so far.
func (c *Chat) Forget() {
	c.t.Helper()
	look := c.Look()
	c.said, c.moves = c.said+len(look.Said), len(look.Moves)
}

// Crash makes the widget's Go program panic, by calling its socket's handler with no event.
// From then on, errors in the page no longer fail the test.
func (c *Chat) Crash() {
	c.t.Helper()
	c.crashed.Store(true)
	c.Run(`probe.sockets.at(-1).onmessage(undefined)`)
}

// BeforeLoad runs a script at the start of every page that the tab loads from now on.
func (c *Chat) BeforeLoad(script string) {
	c.t.Helper()
	_, err := chromedp.Call(c.Context, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	c.must(err)
}

// Do runs chromedp actions.
func (c *Chat) Do(actions ...chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	c.must(chromedp.Do(c.Context, actions...))
}

func (c *Chat) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression, in which `host` is the widget's element and
// `root` holds its DOM. A promise is awaited.
func Eval[T any](c *Chat, expression string) T {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.Context, 4*patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](c.scoped(expression), chromedp.EvalAwaitPromise))
	c.must(err)
	return value
}

// Run is Eval for its effect alone.
func (c *Chat) Run(expression string) {
	c.t.Helper()
	Eval[chromedp.Void](c, expression)
}

// Screenshot saves a PNG of the viewport.
func (c *Chat) Screenshot(path string) {
	c.t.Helper()
	png, err := chromedp.Run(c.Context, chromedp.CaptureScreenshot())
	c.must(err)
	c.must(os.WriteFile(path, png, 0o644))
}

// Display sets the viewport, and media features as pairs of name and value.
func (c *Chat) Display(width, height int64, features ...string) {
	c.t.Helper()
	c.Do(chromedp.EmulateViewport(width, height))
	var params emulation.SetEmulatedMediaParams
	for i := 0; i < len(features); i += 2 {
		params.Features = append(params.Features, &emulation.MediaFeature{Name: features[i], Value: features[i+1]})
	}
	_, err := chromedp.Call(c.Context, emulation.SetEmulatedMedia, params)
	c.must(err)
	c.Frames()
}

// Navigating does something that leads to another page, and waits until that has loaded.
func (c *Chat) Navigating(do func()) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.Context, patience)
	defer cancel()
	loads := chromedp.Events(ctx, page.LoadEventFired)
	do()
	for _, err := range loads {
		c.must(err)
		break
	}
	c.said, c.moves = 0, 0
}
