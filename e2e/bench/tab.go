package main

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/yourcall/yourcall/e2e/drive"
)

//go:embed probe.js
var probe string

// patience is how long one trial may take.
const patience = 3 * time.Minute

// browser starts Chromium, once for each setting of accessibility.
func (b *bench) browser(accessible bool) (context.Context, error) {
	if ctx := b.browsers[accessible]; ctx != nil {
		return ctx, nil
	}
	options := append(drive.BrowserOptions(b.chromium), chromedp.Flag("force-renderer-accessibility", accessible))
	allocator, stop := chromedp.NewExecAllocator(b.ctx, options...)
	ctx, _ := chromedp.NewContext(allocator)
	b.browsers[accessible], b.closers = ctx, append(b.closers, stop)
	return ctx, chromedp.Do(ctx)
}

// tab is one trial's page, with a process and an empty cache of its own. After its first error, its
// methods do nothing.
type tab struct {
	*bench
	ctx context.Context
	url string
	err error
	// server is nil for a peer.
	server *server
}

// trial gives run an empty tab, and for yourcall a server.
func (b *bench) trial(chat string, earlier int, accessible bool, run func(*tab)) error {
	url := fmt.Sprintf("%s/page/%s?earlier=%d", b.site, chat, earlier)
	var s *server
	if chat == ours {
		var err error
		if s, err = b.freshServer(earlier); err != nil {
			return err
		}
		defer s.stop()
		url += "&server=" + s.url
	}
	browser, err := b.browser(accessible)
	if err != nil {
		return err
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	defer closeTab()
	t := &tab{bench: b, url: url, server: s, err: chromedp.Do(ctx)}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	t.ctx = ctx
	call(t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probe})
	if run(t); t.err != nil {
		return fmt.Errorf("%s after %d messages: %w", chat, earlier, t.err)
	}
	return nil
}

func (t *tab) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func call[P, R any](t *tab, command cdp.Command[P, R], params P) (result R) {
	if t.err == nil {
		result, t.err = chromedp.Call(t.ctx, command, params)
	}
	return result
}

func eval[T any](t *tab, format string, args ...any) (value T) {
	if t.err == nil {
		expression := fmt.Sprintf(format, args...)
		if value, t.err = chromedp.Run(t.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)); t.err != nil {
			t.err = fmt.Errorf("%s: %w", expression, t.err)
		}
	}
	return value
}

// open loads the page and waits for its earlier messages.
func (t *tab) open(earlier int) {
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate(t.url)))
	// chromedp turns these on, and each would report the chat's work from the thread that is timed.
	call(t, network.Disable, cdp.Empty{})
	call(t, css.Disable, cdp.Empty{})
	call(t, dom.Disable, cdp.Empty{})
	call(t, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	eval[float64](t, `bench.composerShown`)
	if earlier > 0 {
		t.shows(earlierEnd)
	}
}

// shows waits until the transcript ends with a text, on screen.
func (t *tab) shows(text string) {
	eval[float64](t, `bench.onScreen(() => bench.endsWith(%q))`, text)
}

// expect starts to watch for a condition. The result waits, and gives when it was on screen.
func (t *tab) expect(condition string) func() float64 {
	eval[chromedp.Void](t, `void (bench[%q] = bench.onScreen(() => %s))`, condition, condition)
	return func() float64 { return eval[float64](t, `bench[%q]`, condition) }
}

func (t *tab) press(key, text string, code int64) {
	params := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Code: key, Text: text, WindowsVirtualKeyCode: code}
	call(t, input.DispatchKeyEvent, params)
	params.Type, params.Text = input.DispatchKeyEventTypeKeyUp, ""
	call(t, input.DispatchKeyEvent, params)
}

// ask types a message and sends it, and runs answer with the stream once the source has the request.
func (t *tab) ask(answer func(*response)) {
	eval[chromedp.Void](t, `bench.composer().focus()`)
	call(t, input.InsertText, input.InsertTextParams{Text: "Write the release notes."})
	t.press("Enter", "\r", 13)
	if t.err != nil {
		return
	}
	select {
	case r := <-t.source:
		defer r.end()
		r.begin()
		answer(r)
	case <-t.ctx.Done():
		t.fail(fmt.Errorf("the message did not reach the source: %w", t.ctx.Err()))
	}
}

// cpu returns the main thread's processor time so far, in milliseconds, by kind of work.
func (t *tab) cpu() map[string]float64 {
	spent := map[string]float64{}
	for _, metric := range call(t, performance.GetMetrics, cdp.Empty{}).Metrics {
		spent[metric.Name] = metric.Value * 1000
	}
	// The benchmark's own commands run on that thread too.
	spent["TaskDuration"] -= spent["DevToolsCommandDuration"]
	return spent
}

func (t *tab) busy() float64 { return t.cpu()["TaskDuration"] }

// settle waits until the main thread has had a quiet moment, or has had two seconds for one.
func (t *tab) settle() {
	const moment, quiet = 100 * time.Millisecond, 10
	for before, n := t.busy(), 0; n < 20; n++ {
		time.Sleep(moment)
		after := t.busy()
		if after-before < quiet {
			return
		}
		before = after
	}
}

func millis(moment time.Time) float64 { return float64(moment.UnixMicro()) / 1000 }
