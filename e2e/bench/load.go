package main

import (
	"fmt"
	"io"
	"net/http"
	"path"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var slowLink = network.Conditions{Latency: 40, DownloadThroughput: 10e6 / 8, UploadThroughput: 10e6 / 8}

// measureLoads opens each empty chat for the first time, and sends a message as soon as it can.
func (b *bench) measureLoads(repeat int) error {
	for _, chat := range b.inTurn(repeat) {
		err := b.trial(chat, 0, false, func(t *tab) {
			call(t, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{&slowLink}})
			t.fail(chromedp.Do(t.ctx, chromedp.Navigate(t.url)))
			start := eval[float64](t, `performance.timeOrigin`)
			t.note("composer", "", chat, eval[float64](t, `bench.composerShown`)-start)
			text := tokens(1)
			replied := t.expect(`bench.endsWith("` + text.lastWord() + `")`)
			t.ask(func(r *response) {
				r.say(text, 0)
				t.note("reply", "", chat, replied()-start)
			})
			var all float64
			for _, url := range eval[[]string](t, `bench.code()`) {
				size, err := brotliSize(url)
				t.fail(err)
				t.note(path.Ext(url), "", chat, size)
				all += size
			}
			t.note("download", "", chat, all/1000)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) reportLoads(out *report) {
	out.title("A first visit at 10 Mbit/s with 40 ms of latency")
	out.header(append([]string{""}, b.columns(true)...)...)
	out.row(append(b.row("composer takes typing, ms", "composer", "", 0), verdict(b.ratio("composer", ""), 0.6, 2, "×"))...)
	out.row(append(b.row("first reply on screen, ms", "reply", "", 0), figure(b.ratio("reply", ""), 1, "×"), "none")...)
	out.row(append(b.row("download in brotli, KB", "download", "", 1), figure(b.ratio("download", ""), 1, "×"), "none")...)

	out.header("yourcall's download", "in brotli", "target")
	out.row("loader", verdict(b.samples[key{".js", "", ours}].median()/1e3, 12, 1, " KB"))
	out.row("wasm", verdict(b.samples[key{".wasm", "", ours}].median()/1e6, 1.6, 2, " MB"))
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
