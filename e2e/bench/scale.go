package main

import (
	"errors"
	"strings"
	"sync"
	"time"
)

// load is something large, which is measured beside its tenth.
type load struct {
	name string
	size int
	// earlier gives the messages that are there before play, which ends with the dialog open.
	earlier func(size int) int
	play    func(t *tab, size int, measure func(work func()))
}

func two(int) int { return 2 }

var loads = []load{
	{"a 1 MB reply in 20-byte chunks", 1_000_000, two, func(t *tab, size int, measure func(func())) {
		text := bytesOf(size, 20)
		t.open(2)
		t.ask(func(r *response) {
			t.settle()
			measure(func() {
				r.say(text, 0)
				t.propose(r, shortArgument)
			})
		})
		if !strings.Contains(eval[string](t, `bench.find("dialog .yc-said").textContent`), text.lastWord()) {
			t.fail(errReply)
		}
	}},
	{"a 5 MB argument in the dialog", 5_000_000, two, func(t *tab, size int, measure func(func())) {
		t.open(2)
		t.ask(func(r *response) {
			t.settle()
			measure(func() {
				t.propose(r, longArgument(size))
				t.expect(`bench.find("dialog .yc-payload-end")`)()
			})
		})
		if shown := eval[int](t, `bench.find("dialog .yc-payload").textContent.split("\n").length - 1`); shown != size/len(line) {
			t.fail(errPayload)
		}
	}},
	{"opening a 10,000-message conversation, and a turn", 10_000, func(size int) int { return size }, func(t *tab, size int, measure func(func())) {
		measure(func() {
			t.open(size)
			t.ask(func(r *response) {
				r.say(tokens(tokenCount), 0)
				t.propose(r, shortArgument)
			})
		})
	}},
}

const line = "The retry now waits longer each time, and the build is green again; no other file was touched, though\n"

var (
	errReply   = errors.New("the dialog does not hold the end of the reply")
	errPayload = errors.New("the dialog does not hold every line of the argument")
)

func longArgument(size int) string { return strings.Repeat(line, size/len(line)) }

func (t *tab) propose(r *response, argument string) {
	prompt := t.expect(`bench.asking()`)
	r.call(argument)
	prompt()
}

// deny presses Escape, and returns the time from the key to the frame without the dialog.
func (t *tab) deny() float64 {
	closed := t.expect(`!bench.find("dialog[open]")`)
	t.press("Escape", "", 27)
	return closed() - eval[float64](t, `bench.keys.last`)
}

// tapping presses a key that does nothing, every 20 ms while work runs. A Deny at any of those
// moments would have had to wait as long.
func (t *tab) tapping(work func()) {
	finger := *t
	done := make(chan struct{})
	var taps sync.WaitGroup
	taps.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(20 * time.Millisecond):
				finger.press("Shift", "", 16)
			}
		}
	})
	work()
	close(done)
	taps.Wait()
	t.fail(finger.err)
}

// measureScale has only yourcall to measure.
func (b *bench) measureScale(repeat int) error {
	accessible := b.modes[0]
	for _, l := range loads {
		if !b.wants(l.name) {
			continue
		}
		for _, part := range []string{"tenth", "whole", "slowed"} {
			size := l.size
			if part == "tenth" {
				size /= 10
			} else if part == "slowed" && repeat > 0 {
				continue
			}
			err := b.trial(ours, l.earlier(size), accessible, func(t *tab) {
				if part == "slowed" {
					t.slowDown(slowdown)
				}
				l.play(t, size, func(work func()) {
					defer t.inspect(l.name)()
					start, before := time.Now(), t.busy()
					t.tapping(work)
					t.note("time", l.name, part, millis(time.Now())-millis(start))
					t.note("cpu", l.name, part, t.busy()-before)
					t.note("key", l.name, part, eval[float64](t, `bench.keys.longestWait`))
				})
				t.note("deny", l.name, part, t.deny())
			})
			if err != nil {
				return err
			}
		}
	}
	return b.trial(ours, 2, accessible, func(t *tab) {
		t.open(2)
		t.ask(func(r *response) { t.propose(r, longArgument(loads[1].size)) })
		// The raw JSON follows the readable text, so this is about halfway.
		t.expect(`bench.find("dialog .yc-details .yc-piece")`)()
		t.note("deny", "loading", "whole", t.deny())
	})
}

func (b *bench) reportScale(out *report) {
	out.title("Cost beside a tenth of the size, ms")
	out.header("", "", "a tenth", "the whole", "ratio", "target")
	for _, l := range loads {
		for _, metric := range [][2]string{{"time", "time"}, {"cpu", "main-thread CPU"}} {
			tenth, whole := b.samples[key{metric[0], l.name, "tenth"}], b.samples[key{metric[0], l.name, "whole"}]
			out.row(l.name, metric[1], tenth.format(0), whole.format(0), verdict(whole.median()/tenth.median(), 10, 1, "×"))
		}
	}
	out.title("Deny at the whole size, ms")
	out.header("", "longest wait of a key meanwhile", "Deny to closed dialog", "the greater", "target", "a key, with the CPU slowed 4×", "target")
	for _, l := range loads {
		wait, deny := b.samples[key{"key", l.name, "whole"}], b.samples[key{"deny", l.name, "whole"}]
		out.row(l.name, wait.format(0), deny.format(0), verdict(max(wait.median(), deny.median()), 100, 0, " ms"),
			verdict(b.samples[key{"key", l.name, "slowed"}].median(), 200, 0, " ms"))
	}
	deny := b.samples[key{"deny", "loading", "whole"}]
	out.row("halfway through loading that argument", "", deny.format(0), verdict(deny.median(), 100, 0, " ms"), "", "")
}
