package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/yourcall/yourcall/app/wire"
)

// slowdown is how many times slower the CPU is in a slowed trial.
const slowdown = 4

// shape is a huge reply: its start, and then one piece again and again, in which %d counts.
type shape struct {
	name, start, piece string
	bytes              int
}

const tableStart, tableRow = "| id | name | state | sum |\n|---|---|---|--:|\n", "| %d | Anna | open | 12.50 |\n"

var (
	table        = shape{"a 2 MB table", tableStart, tableRow, 2_000_000}
	largestTable = shape{"a 16 MB table", tableStart, tableRow, 16_000_000}
	shapes       = []shape{
		table,
		{"2 MB of deep lists", "", "- %d\n  - b\n    - c\n      - d\n        - e\n          - f\n", 2_000_000},
		{"a 2 MB line", "", "word%d and ", 2_000_000},
		{"a 2 MB code block", "```go\n", "\tsum += price(%d)\n", 2_000_000},
		{"2 MB of links", "", "[order %[1]d](https://example.com/%[1]d) ", 2_000_000},
		largestTable,
	}
)

func (s shape) reply() (r reply) {
	const chunk = 4000
	var text strings.Builder
	text.WriteString(s.start)
	for n := 0; text.Len() < s.bytes; n++ {
		fmt.Fprintf(&text, s.piece, n)
	}
	for rest := text.String() + "\nzebra."; rest != ""; rest = rest[min(chunk, len(rest)):] {
		r.chunks = append(r.chunks, rest[:min(chunk, len(rest))])
	}
	return r
}

func (t *tab) slowDown(rate float64) {
	call(t, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: rate})
}

// longestWait gives the longest wait of a key while work runs.
func (t *tab) longestWait(work func()) float64 {
	eval[float64](t, `bench.keys.longestWait = 0`)
	t.tapping(work)
	return eval[float64](t, `bench.keys.longestWait`)
}

// peakMB is the most memory that the server has had resident. Only Linux says.
func (s *server) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.command.Process.Pid))
	found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if found == nil {
		return samples{}.median()
	}
	kB, _ := strconv.ParseFloat(string(found[1]), 64)
	return kB * 1024 / 1e6
}

// measureReplies has only yourcall to measure. To save minutes, it repeats only the first table at full speed.
func (b *bench) measureReplies(repeat int) error {
	if repeat > 0 && b.only == "" {
		return b.trial(ours, 2, b.modes[0], func(t *tab) { t.hugeReply(table, 1, "1") })
	}
	for _, rate := range []float64{1, slowdown} {
		speed := fmt.Sprint(rate)
		for _, s := range shapes {
			if !b.wants(s.name) {
				continue
			}
			if err := b.trial(ours, 2, b.modes[0], func(t *tab) { t.hugeReply(s, rate, speed) }); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
		if !b.wants(manyCallsName) {
			continue
		}
		if err := b.trial(ours, 2, b.modes[0], func(t *tab) { t.manyCalls(rate, speed) }); err != nil {
			return err
		}
	}
	return nil
}

// hugeReply takes a reply and turns to its last page. Then it opens the chat again, on a new server.
func (t *tab) hugeReply(s shape, rate float64, speed string) {
	text := s.reply()
	t.open(2)
	t.slowDown(rate)
	t.ask(func(r *response) {
		t.settle()
		defer t.inspect(s.name)()
		t.note("key", s.name, speed, t.longestWait(func() {
			r.say(text, 0)
			t.propose(r, shortArgument)
			t.deny()
			t.expect(`bench.find("[data-id=last]")`)()
			eval[chromedp.Void](t, `bench.find("[data-id=last]").click()`)
			t.expect(`bench.log().textContent.includes("zebra.")`)()
		}))
	})
	t.note("arriving", s.name, speed, t.server.peakMB())
	if rate != 1 || t.err != nil {
		return
	}
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate("about:blank")))
	t.fail(t.server.restart())
	t.fail(chromedp.Do(t.ctx, chromedp.Navigate(t.url)))
	drawn := eval[float64](t, `bench.onScreen(() => bench.find(".yc-reply:has(.yc-pager) .yc-block")).then(bench.lastChange)`)
	t.note("open", s.name, speed, drawn-eval[float64](t, `performance.timeOrigin`))
	t.note("elements", s.name, speed, eval[float64](t, `bench.log().getRootNode().querySelectorAll("*").length`))
	t.note("stored", s.name, speed, t.server.peakMB())
}

const manyCallsName = "64 calls that arrive in an open dialog"

// manyCalls proposes as many calls as there may be, all but the first once the dialog is open.
func (t *tab) manyCalls(rate float64, speed string) {
	t.open(2)
	t.slowDown(rate)
	t.ask(func(r *response) {
		propose := func(n int) {
			id, input := fmt.Sprint("c", n), object{"title": fmt.Sprint("Note ", n), "text": shortArgument}
			r.send(nil, object{"type": "tool-input-start", "toolCallId": id, "toolName": "save_note"},
				object{"type": "tool-input-available", "toolCallId": id, "toolName": "save_note", "input": input},
				object{"type": "tool-approval-request", "toolCallId": id, "approvalId": "a" + id})
		}
		propose(0)
		t.expect(`bench.find("dialog[open]")`)()
		defer t.inspect(manyCallsName)()
		t.note("key", manyCallsName, speed, t.longestWait(func() {
			whole, start := t.expect(`bench.find("dialog .yc-last [data-do=allow]")`), time.Now()
			for n := 1; n < wire.MaxCalls; n++ {
				propose(n)
			}
			r.send(nil, object{"type": "finish-step"}, object{"type": "finish", "finishReason": "tool-calls"})
			r.end()
			t.note("time", manyCallsName, speed, whole()-millis(start))
		}))
	})
}

func (b *bench) reportReplies(out *report) {
	of := func(metric, name string, rate int) samples { return b.samples[key{metric, name, strconv.Itoa(rate)}] }
	out.title("Longest wait of a key")
	out.header("", "figure", "target", "with the CPU slowed 4×", "target")
	keys := func(name string) {
		out.row(name, verdict(of("key", name, 1).median(), 100, 0, " ms"), verdict(of("key", name, slowdown).median(), 200, 0, " ms"))
	}
	for _, s := range shapes {
		keys(s.name)
	}
	keys(manyCallsName)

	out.title("Opening, elements and memory")
	out.header("", "opens in, ms", "elements", "server while it arrives, MB", "server that opens it, MB")
	for _, s := range shapes {
		out.row(s.name, of("open", s.name, 1).format(0), of("elements", s.name, 1).format(0),
			of("arriving", s.name, 1).format(0), of("stored", s.name, 1).format(0))
	}
	memory := func(s shape) float64 {
		return max(of("arriving", s.name, 1).median(), of("stored", s.name, 1).median())
	}
	out.header("", "", "figure", "target")
	out.row(table.name, "opens in", verdict(of("open", table.name, 1).median(), 1000, 0, " ms"))
	out.row("", "elements", verdict(of("elements", table.name, 1).median(), 20_000, 0, ""))
	out.row("", "the server's memory", verdict(memory(table), 150, 0, " MB"))
	out.row(largestTable.name, "the server's memory", verdict(memory(largestTable), 300, 0, " MB"))
	out.row(manyCallsName, "time until Allow is there", figure(of("time", manyCallsName, 1).median(), 0, " ms"), "none")
}
