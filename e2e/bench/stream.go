package main

import (
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const (
	tokenCount    = 500
	shortArgument = "The retry now waits longer each time, and the build is green again."
	// restTime is for how long a page that should be doing nothing is watched.
	restTime = time.Second
)

// cell is the circumstances of a streamed reply.
type cell struct {
	earlier    int
	accessible bool
}

func (c cell) String() string {
	return commas(c.earlier) + ", " + map[bool]string{false: "off", true: "on"}[c.accessible]
}

func (b *bench) cells() (cells []cell) {
	for _, accessible := range b.modes {
		for _, earlier := range b.lengths {
			cells = append(cells, cell{earlier, accessible})
		}
	}
	return cells
}

// measureStreams has each chat take a reply and a call, in each cell.
func (b *bench) measureStreams(repeat int) error {
	for n, c := range b.cells() {
		for _, chat := range b.inTurn(repeat + n) {
			if err := b.trial(chat, c.earlier, c.accessible, func(t *tab) { t.stream(chat, c, n == 0) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tab) stream(chat string, c cell, rests bool) {
	note := func(metric string, value float64) { t.note(metric, c.String(), chat, value) }
	text := tokens(tokenCount)
	t.open(c.earlier)
	if rests {
		note("idle", t.rest())
	}
	t.ask(func(r *response) {
		t.settle()
		eval[chromedp.Void](t, `bench.watchText()`)
		end := t.inspect(chat + ", text")
		before := t.cpu()
		r.say(text, tokenGap)
		t.shows(text.lastWord())
		after := t.cpu()
		end()
		for _, kind := range []string{"Task", "Script", "RecalcStyle", "Layout"} {
			note(kind, (after[kind+"Duration"]-before[kind+"Duration"])/tokenCount)
		}
		note("gap", eval[float64](t, `bench.longestGap()`))

		prompt := t.expect(`bench.asking()`)
		end = t.inspect(chat + ", prompt")
		left := r.call(shortArgument)
		note("prompt", prompt()-millis(left))
		end()
		note("promptCPU", t.busy()-after["TaskDuration"])
	})
	if rests {
		note("waiting", t.rest())
	}
	call(t, heapprofiler.CollectGarbage, cdp.Empty{})
	heap := call(t, runtime.GetHeapUsage, cdp.Empty{})
	note("memory", (heap.UsedSize+heap.EmbedderHeapUsedSize+heap.BackingStorageSize+eval[float64](t, `bench.wasmBytes()`))/1e6)
	t.fail(text.check(eval[string](t, `bench.log().textContent`)))
}

// rest returns the milliseconds of processor time in a second, once the last timers have run.
func (t *tab) rest() float64 {
	time.Sleep(restTime)
	before := t.busy()
	time.Sleep(restTime)
	return (t.busy() - before) / restTime.Seconds()
}

func (b *bench) reportStreams(out *report) {
	compare := func(metric string, digits int, target func(cell) float64) {
		out.header(append([]string{"earlier messages, accessibility"}, b.columns(target != nil)...)...)
		for _, c := range b.cells() {
			row := b.row(c.String(), metric, c.String(), digits)
			if target != nil {
				row = append(row, verdict(b.ratio(metric, c.String()), target(c), 2, "×"))
			}
			out.row(row...)
		}
	}
	out.title("Main-thread CPU per token, ms")
	compare("Task", 2, func(c cell) float64 {
		switch { // no worse than the release at 15f16ac
		case c.earlier >= 2000:
			return 0.17
		case c.earlier >= 200:
			return 0.41
		}
		return 0.5
	})
	shortest, longest := b.lengths[0], b.lengths[len(b.lengths)-1]
	out.header("accessibility", fmt.Sprintf("yourcall at %s to yourcall at %s", commas(longest), commas(shortest)), "target")
	for _, accessible := range b.modes {
		at := func(earlier int) float64 {
			return b.samples[key{"Task", cell{earlier, accessible}.String(), ours}].median()
		}
		out.row(map[bool]string{false: "off", true: "on"}[accessible], verdict(at(longest)/at(shortest), 1.3, 2, "×"))
	}

	out.title("Longest gap between two frames with new text, ms")
	out.header(append(append([]string{"earlier messages, accessibility"}, b.chats...), "yourcall", "target")...)
	for _, c := range b.cells() {
		out.row(append(b.row(c.String(), "gap", c.String(), 0), verdict(b.samples[key{"gap", c.String(), ours}].median(), 50, 0, " ms"))...)
	}

	out.title("From the last tool-call chunk to the prompt on screen, ms")
	compare("prompt", 0, func(c cell) float64 { return map[bool]float64{false: 1.5, true: 1}[c.earlier >= 2000] })

	out.title("Memory with the prompt on screen, MB")
	compare("memory", 1, nil)

	first := b.cells()[0].String()
	out.title("Main-thread CPU at rest, ms in a second")
	out.header(append(append([]string{""}, b.chats...), "above the control", "target")...)
	for _, rest := range [][2]string{{"idle", "idle"}, {"waiting for an answer", "waiting"}} {
		// What the control uses is the browser's own work, and that of being measured.
		own := b.samples[key{rest[1], first, ours}].median() - b.samples[key{rest[1], first, control}].median()
		out.row(append(b.row(rest[0], rest[1], first, 1), verdict(max(own, 0), 0, 0, " ms"))...)
	}
}
