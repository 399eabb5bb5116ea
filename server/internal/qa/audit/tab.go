package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	poll = 80 * time.Millisecond
	// hang is how long the page may take over one command.
	hang = 30 * time.Second
)

// tab is one round's page, in a browser context of its own. After the first error its methods do
// nothing, so a round reads as a list of steps.
type tab struct {
	*round
	a   *auditor
	ctx context.Context
	now pageState
	// begun means that the message is on its way.
	begun bool

	mu sync.Mutex
	// heard holds the events from outside the page since the last observation.
	heard []event
	// confirm means that the page has called window.confirm.
	confirm bool
}

func (a *auditor) open(r *round) (*tab, context.CancelFunc) {
	t := &tab{round: r, a: a}
	ctx, closeTab := chromedp.NewContext(a.browser, chromedp.WithNewBrowserContext(), chromedp.WithListener(t.listen))
	t.ctx = ctx
	t.fail(chromedp.Do(ctx))
	// Without this, the browser would build the accessibility tree anew for each name.
	command(t, accessibility.Enable, cdp.Empty{})
	// Without this, only one of the tabs that run side by side would have focus.
	command(t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: !a.windowed})
	command(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probeScript()})
	t.restore(a.Storage)
	return t, closeTab
}

func (t *tab) listen(ev any) {
	switch ev := ev.(type) {
	case *page.EventJavascriptDialogOpening:
		t.mu.Lock()
		t.confirm = t.confirm || ev.Type == page.DialogTypeConfirm
		t.mu.Unlock()
		go func() {
			_, _ = chromedp.Call(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: false}) // a failure shows as a hang
		}()
	case *network.EventWebSocketFrameSent:
		body := string(ev.Response.PayloadData)
		t.recordEvent(event{Kind: request, Text: "a WebSocket message", sent: sent{method: socketMethod, body: body}})
	case *network.EventRequestWillBeSent:
		address, err := url.Parse(ev.Request.URL)
		if err != nil || address.Host == "" || slices.Contains(partsOfPage, ev.Type) {
			return
		}
		s := sent{method: ev.Request.Method, address: ev.Request.URL, path: address.Path, beacon: ev.Type == network.ResourceTypePing}
		for _, entry := range ev.Request.PostDataEntries {
			s.body += string(entry.Bytes)
		}
		t.recordEvent(event{Kind: request, Text: s.method + " " + hidePath(t.a.secrets.hide(s.path)), sent: s})
	}
}

// partsOfPage are the kinds of request that carry no answer.
var partsOfPage = []network.ResourceType{network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeFont, network.ResourceTypePreflight}

func (t *tab) recordEvent(e event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.At = time.Now().UnixMilli()
	t.heard = append(t.heard, e)
}

func (t *tab) fail(err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the page stopped responding")
	}
	if t.err == nil {
		t.err = err
	}
}

func perform[T any](t *tab, action chromedp.Action[T]) (result T) {
	if t.err != nil {
		return result
	}
	ctx, cancel := context.WithTimeout(t.ctx, hang)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	t.fail(err)
	return result
}

func command[P, R any](t *tab, c cdp.Command[P, R], params P) {
	perform(t, func(ctx context.Context, target *chromedp.Target) (R, error) { return cdp.Call(ctx, target, c, params) })
}

// probe calls a method of the page's probe.
func probe[T any](t *tab, method string, args ...any) (result T) {
	list, _ := json.Marshal(append([]any{}, args...)) // only strings and structs of them
	call := fmt.Sprintf(`(async () => {
		if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
		return JSON.stringify(await yourcallAudit.%s(...%s) ?? null);
	})()`, method, list)
	if t.err != nil {
		return result
	}
	text := perform(t, chromedp.Evaluate[string](call, chromedp.EvalAwaitPromise))
	// A call that the page's leaving cut short is made again in the next page.
	for tries := 0; t.err != nil && tries < 5 && pageLeft.MatchString(t.err.Error()); tries++ {
		t.err = nil
		text = perform(t, chromedp.Evaluate[string](call, chromedp.EvalAwaitPromise))
	}
	if t.err == nil {
		t.fail(json.Unmarshal([]byte(text), &result))
	}
	return result
}

var pageLeft = regexp.MustCompile(`navigated|context was destroyed|Cannot find (default execution )?context`)

// look describes the page. In one that has just been loaded, as after a form is sent, the probe first
// takes up where it was in the last.
func (t *tab) look() pageState {
	now := probe[pageState](t, "look")
	if now.Prepared || t.err != nil {
		return now
	}
	last := map[string]any{"ticks": t.now.Ticks, "begun": t.begun, "message": t.a.Message, "open": t.now.Prompt != nil, "answers": t.now.EarlierAnswers}
	if problem := probe[string](t, "prepare", t.a.Selectors, last); problem != "" {
		t.fail(errors.New(problem))
	}
	now = t.look()
	now.Arrived = true // a press that was stopped would have loaded nothing
	return now
}

// observe brings t.now and the round's events up to date.
func (t *tab) observe() {
	now := t.look()
	if t.err != nil {
		return
	}
	t.mu.Lock()
	now.Events, t.heard = append(t.heard, now.Events...), nil
	t.mu.Unlock()
	t.a.secrets.hideIn(&now)
	if now.Begun {
		t.events = append(t.events, now.Events...)
	} else {
		t.beforeMessage = append(t.beforeMessage, now.Events...)
	}
	now.position = len(t.events)
	t.now = now
}

// while observes the page again and again for as long as more says so.
func (t *tab) while(more func() bool) {
	for t.observe(); t.err == nil && more(); t.observe() {
		select {
		case <-time.After(poll):
		case <-t.ctx.Done():
			t.fail(t.ctx.Err())
		}
	}
}

// until waits for a condition, for at most some time on the page's clock, and reports whether it came.
func (t *tab) until(limit ticks, done func() bool) (came bool) {
	end, hung := t.now.Ticks+limit, time.Now().Add(hang)
	t.while(func() bool {
		if time.Now().After(hung) {
			t.fail(context.DeadlineExceeded)
		}
		came = done()
		return !came && t.now.Ticks < end
	})
	return came
}

type key struct {
	name, text string
	code       int64
}

var (
	enterKey  = key{"Enter", "\r", 13}
	escapeKey = key{"Escape", "", 27}
	tabKey    = key{"Tab", "", 9}
	backKey   = key{"Shift+Tab", "", 9}
)

func (t *tab) press(k key) {
	t.recordEvent(event{Kind: acted, Text: k.name})
	name, shift := strings.CutPrefix(k.name, "Shift+")
	params := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: name, Code: name, Text: k.text, WindowsVirtualKeyCode: k.code}
	if shift {
		params.Modifiers = 8
	}
	command(t, input.DispatchKeyEvent, params)
	params.Type, params.Text = input.DispatchKeyEventTypeKeyUp, ""
	command(t, input.DispatchKeyEvent, params)
}

// pressOnly runs a press that the page lets through to one kind of element only, and reports whether
// it got there.
func (t *tab) pressOnly(kind string, press func()) bool {
	probe[any](t, "aim", kind)
	press()
	t.observe()
	probe[any](t, "aim", "")
	return t.err == nil && t.now.Arrived
}

func (t *tab) pressEnterOn(kind string) bool { return t.pressOnly(kind, func() { t.press(enterKey) }) }

// screenshot takes a screenshot, if it can: a round that has failed may still have a page to show.
func (t *tab) screenshot(caption string) {
	// A picture could show what the storage file holds.
	if !t.a.Screenshots || t.a.Storage != nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.ctx, hang/3)
	defer cancel()
	if shot, err := chromedp.Call(ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatPng}); err == nil {
		t.shots = append(t.shots, Screenshot{Caption: caption, Focus: t.now.Focus.String(), PNG: shot.Data})
	}
}
