package main

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var slowLink = network.Conditions{Latency: 40, DownloadThroughput: 10e6 / 8, UploadThroughput: 10e6 / 8}

const (
	typingTime   = 2 * time.Second
	thinkingTime = time.Second
)

// measureLoads opens each empty chat with an empty cache: to send at once, to type first, and hidden.
func (b *bench) measureLoads(repeat int) error {
	for _, visit := range []func(*tab, string){(*tab).hastyVisit, (*tab).twoVisits, (*tab).hiddenVisit} {
		for _, chat := range b.inTurn(repeat) {
			if err := b.trial(chat, 0, false, func(t *tab) {
				defer t.slowSockets()()
				visit(t, chat)
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// slowSockets gives yourcall's socket the slow link's latency, until its result is called.
func (t *tab) slowSockets() (stop func()) {
	if t.server == nil {
		return func() {}
	}
	url, stop, err := withSlowSockets(t.server.url, time.Duration(slowLink.Latency)*time.Millisecond)
	if t.fail(err); err != nil {
		return func() {}
	}
	t.url = strings.Replace(t.url, "&server="+t.server.url, "&server="+url, 1)
	return stop
}

func (t *tab) hastyVisit(chat string) {
	end := t.inspect(chat + ", first visit")
	composer, reply := t.visit(0, 0, tokens(1))
	end()
	t.note("composer", "", chat, composer)
	t.note("reply", "", chat, reply)
	var all float64
	for _, url := range eval[[]string](t, `bench.code()`) {
		size, err := brotliSize(url)
		t.fail(err)
		t.note(path.Ext(url), "", chat, size)
		all += size
	}
	t.note("download", "", chat, all/1000)
}

// twoVisits makes the later visit in a new tab, which shares nothing with the first but its cache.
func (t *tab) twoVisits(chat string) {
	_, reply := t.visit(typingTime, thinkingTime, tokens(1))
	t.note("typed", "", chat, reply)
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate("about:blank")))

	ctx, closeTab := chromedp.NewContext(t.ctx)
	defer closeTab()
	t.ctx = ctx
	t.fail(chromedp.Do(ctx))
	call(t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probe})
	defer t.inspect(chat + ", later visit")()
	_, reply = t.visit(0, thinkingTime, tokens(2))
	t.note("later", "", chat, reply)
}

// hiddenVisit uses a link with no limit, so that whatever the page asks for has come within the wait.
func (t *tab) hiddenVisit(chat string) {
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate(t.url+"&hidden=1")))
	time.Sleep(2 * time.Second)
	var all float64
	for _, url := range eval[[]string](t, `bench.code()`) {
		size, err := brotliSize(url)
		t.fail(err)
		all += size
	}
	t.note("hidden", "", chat, all/1000)
}

// visit opens the page over the slow link and has one turn. It returns when the composer and the reply
// were on screen, in milliseconds from the start of navigation.
func (t *tab) visit(typing, thinking time.Duration, text reply) (composer, replied float64) {
	// With its usual buffers, the tool that slows the link would copy each download on the thread that is timed.
	call(t, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1))})
	call(t, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{&slowLink}})
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate(t.url)))
	start := eval[float64](t, `performance.timeOrigin`)
	composer = eval[float64](t, `bench.composerShown`) - start
	shown := t.expect(`bench.endsWith("` + text.lastWord() + `")`)
	time.Sleep(typing)
	t.ask(func(r *response) {
		time.Sleep(thinking)
		r.say(reply{chunks: []string{strings.Join(text.chunks, "")}}, 0)
		replied = shown() - start
		r.send(nil, object{"type": "text-end", "id": "t"}, object{"type": "finish-step"}, object{"type": "finish", "finishReason": "stop"})
	})
	return composer, replied
}

func (b *bench) reportLoads(out *report) {
	out.title("A visit at 10 Mbit/s with 40 ms of latency")
	out.header(append([]string{""}, b.columns(true)...)...)
	for _, row := range []struct {
		name, metric string
		target       float64
	}{
		{"composer takes typing, ms", "composer", 0.6},
		{"first visit's reply, sent at once to an instant source, ms", "reply", 4},
		{"the same, typed for 2 s, to a source that takes 1 s, ms", "typed", 1.05},
		{"a later visit's reply, sent at once to that source, ms", "later", 1.1},
	} {
		out.row(append(b.row(row.name, row.metric, "", 0), verdict(b.ratio(row.metric, ""), row.target, 2, "×"))...)
	}
	out.row(append(b.row("download in brotli, KB", "download", "", 1), figure(b.ratio("download", ""), 1, "×"), "none")...)
	out.row(append(b.row("the same while hidden, KB", "hidden", "", 1), figure(b.ratio("hidden", ""), 2, "×"), "below")...)

	out.header("yourcall's download", "in brotli", "target")
	out.row("while hidden", verdict(b.samples[key{"hidden", "", ours}].median(), 12, 1, " KB"))
	out.row("loader", verdict(b.samples[key{".js", "", ours}].median()/1e3, 12, 1, " KB"))
	out.row("wasm", verdict(b.samples[key{".wasm", "", ours}].median()/1e6, 1.4, 2, " MB"))
}

// brotliSize fetches a file again, since a page is not told the size of one from another origin.
func brotliSize(url string) (float64, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept-Encoding", "br")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Encoding") != "br" {
		return 0, fmt.Errorf("%s is not served in brotli", url)
	}
	size, err := io.Copy(io.Discard, response.Body)
	return float64(size), err
}
