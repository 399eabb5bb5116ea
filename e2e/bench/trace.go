package main

import (
	"encoding/json"
	"os"
	"regexp"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/tracing"
	"github.com/chromedp/chromedp"
)

// traceCategories give the browser's tasks with their style, layout and paint, and each compilation of wasm.
var traceCategories = []string{"devtools.timeline", "disabled-by-default-devtools.timeline", "blink.user_timing",
	"loading", "accessibility", "v8.wasm", "disabled-by-default-v8.wasm.detailed"}

// trace records the browser's timeline, if that was asked for, until its result is called. That writes a
// file which the Performance panel of Chromium's developer tools opens.
func (t *tab) trace(title string) (end func()) {
	if t.traces == "" {
		return func() {}
	}
	events, done := []json.RawMessage{}, make(chan struct{})
	t.fail(chromedp.Listen(t.ctx, func(event any) {
		select {
		case <-done: // a later trace of the same tab has a listener of its own
			return
		default:
		}
		switch event := event.(type) {
		case *tracing.EventDataCollected:
			for _, value := range event.Value {
				events = append(events, json.RawMessage(value))
			}
		case *tracing.EventTracingComplete:
			close(done)
		}
	}))
	call(t, tracing.Start, tracing.StartParams{TraceConfig: &tracing.TraceConfig{IncludedCategories: traceCategories}})
	return func() {
		if call(t, tracing.End, cdp.Empty{}); t.err != nil {
			return
		}
		select {
		case <-done:
			t.fail(writeTrace(t.traces, title, events))
		case <-t.ctx.Done():
			t.fail(t.ctx.Err())
		}
	}
}

func writeTrace(folder, title string, events []json.RawMessage) error {
	file, err := os.CreateTemp(folder, regexp.MustCompile(`\W+`).ReplaceAllString(title, "-")+"-*.json")
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(events)
}
