package lab

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/replay"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// rig is a run's stream alone, in a bubble's time.
type rig struct {
	*run
	t *testing.T
}

func play(t *testing.T, script string, s setup, test func(rig)) {
	t.Helper()
	var err error
	if s.scenario, err = replay.Parse("script.yaml", []byte(script)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		r := &run{setup: s, began: time.Now(), changed: make(chan struct{}), pacing: pacing{paused: s.Paused}}
		go func() {
			_, _ = pacedSource{r}.Step(t.Context(), source.Request{History: []source.Message{{FromUser: true}}}, func(stream.Event) {})
		}()
		synctest.Wait()
		test(rig{r, t})
	})
}

// press lets a second pass after a control.
func (r rig) press(c control) {
	r.change(func() { r.obey(c) })
	time.Sleep(time.Second)
}

// expect compares the whole timeline after its first entry, as "milliseconds text detail".
func (r rig) expect(want ...string) {
	r.t.Helper()
	synctest.Wait()
	f, _ := r.frame(1)
	var got []string
	for _, e := range f.Entries {
		got = append(got, strings.TrimSpace(fmt.Sprint(e.At, " ", e.Text, " ", e.Detail)))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the timeline is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const abc = "interval: 600ms\nsteps:\n  - say: [a, b, c]\n"

func TestPauseStepAndResume(t *testing.T) {
	play(t, abc, setup{}, func(r rig) {
		for _, do := range []string{"pause", "step", "pause", "resume", "step"} {
			r.press(control{Do: do})
		}
		r.expect("0 Paused", "1000 Stepped", `1000 text "a"`, "2000 Paused", "3000 Resumed", `3000 text "b"`, `3600 text "c"`,
			"3600 Response 1 ended", "4000 Could not step nothing is streaming")
	})
}

func TestAStepPausesAStreamThatWasFlowing(t *testing.T) {
	play(t, abc, setup{Speed: 2}, func(r rig) {
		r.press(control{Do: "step"})
		r.expect("0 Stepped", `300 text "a"`)
	})
}

func TestStallsOverlapAndAControlCanBePutOff(t *testing.T) {
	play(t, abc, setup{}, func(r rig) {
		r.press(control{Do: "stall", For: 2})
		r.press(control{Do: "stall", For: 2, After: 0.5})
		time.Sleep(2 * time.Second)
		r.expect("0 Stalled for 2 s", "1000 Will stall in 0.5 s", "1500 Stalled for 2 s", "3500 The stall is over", `3500 text "a"`)
	})
}

func TestAHoldWaitsForItsOwnRelease(t *testing.T) {
	script := "interval: 0s\nsteps:\n  - say: [hold: one, a, hold: two, b]\n"
	play(t, script, setup{}, func(r rig) {
		for _, c := range []control{{Do: "resume"}, {Do: "release", Text: "one"}, {Do: "release", Text: "one"}, {Do: "step"}, {Do: "release"}} {
			r.press(c)
		}
		r.expect("0 Held at one", "0 Resumed", "1000 Released one", `1000 one "a"`, "1000 Held at two",
			"2000 Could not release the stream is held at two, not at one", "3000 Stepped", `3000 two "b"`, "3000 Response 1 ended",
			"4000 Could not release nothing is held")
	})
}

func TestAURLHoldsAtTheFirstChunkOfAName(t *testing.T) {
	script := "interval: 0s\nsteps:\n  - say: [a, b]\n    calls: [{tool: go, arguments: {}}]\n"
	play(t, script, setup{Holds: []string{"text", "go.end"}}, func(r rig) {
		r.press(control{Do: "release"})
		r.press(control{Do: "release"})
		r.expect("0 Held at text", "0 Released text", `0 text "a"`, `0 text "b"`, `0 go.name "go"`, "0 Call 1 began", "0 Call 1 named go",
			"0 Held at go.end", "1000 Released go.end", `1000 go.end "{}"`, "1000 Call 1 complete go", "1000 Response 1 ended")
	})
}

func TestABadControlSaysWhyAndDoesNothing(t *testing.T) {
	play(t, abc, setup{Paused: true}, func(r rig) {
		for _, c := range []control{{Do: "allow"}, {Do: "stall", For: 61}, {Do: "resume", After: -1}, {Do: "send", Text: " "}, {Do: "send", Text: "hi"}} {
			r.press(c)
		}
		r.expect("0 Could not allow the lab has no such control; reload this window", "1000 Could not stall give times from 0 to 60 seconds",
			"2000 Could not resume give times from 0 to 60 seconds", "3000 Could not send the message is empty",
			"4000 Could not send no window is showing this run's chat")
		for range maxTimers + 1 {
			r.press(control{Do: "pause", After: maxSeconds})
		}
		if f, _ := r.frame(0); f.Entries[len(f.Entries)-1].Detail != "32 controls are waiting already" {
			t.Errorf("the last entry is %+v", f.Entries[len(f.Entries)-1])
		}
	})
}

func TestTheSameURLGivesTheSameChunks(t *testing.T) {
	w := newWorld(t, Config{})
	chunks := func(seed string) []string {
		r := w.run("scenario=read-env&jitter=split&speed=100&seed=" + seed)
		v := w.window(r, "")
		w.widget(r)
		v.await("Response 1 ended")
		return v.lines(kindStream)
	}
	if first := chunks("7"); !slices.Equal(first, chunks("7")) || slices.Equal(first, chunks("8")) {
		t.Error("the seed does not decide the chunks")
	}
}

func TestDisconnectCutsTheWidgetAndKeepsItOut(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("scenario=read-env")
	c, v := w.widget(r), w.window(r, "")
	c.Reach(wire.AwaitingConfirm)
	v.press(control{Do: "disconnect"})
	for open := true; open; {
		_, open = c.Next()
	}
	v.await("The chat may connect again")
	v.press(control{Do: "disconnect", For: maxSeconds})
	v.await("Disconnected for 60 s")
	if code, _ := w.ask("GET", r.prefix()+"/ws", ""); code != http.StatusServiceUnavailable {
		t.Errorf("the socket gave %d", code)
	}
}

func TestASecondWindowSteersTheChatsAndFollowsIt(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("")
	chat, second := w.window(r, "chat"), w.window(r, "")
	second.press(control{Do: "send", Text: "again"})
	if got := chat.await("Second message").Send; got != "again" {
		t.Errorf("the chat is to send %q", got)
	}
	second.press(control{Do: "restart", Text: "seed=x"})
	second.await(`Could not restart seed is "x"`)
	second.press(control{Do: "restart", Text: "scenario=refund&token=secret"})
	open := chat.await("New run").Open
	if open != "scenario=refund&jitter=none&seed=0" {
		t.Errorf("the chat is to open %q", open)
	}
	next := w.run(open)
	w.ask("POST", r.prefix()+"/next?run="+next.id, "")
	second.until("the next run", func() bool { return second.Status.Next == next.id })
}

func TestOnlyTheChatsWindowObservesAndNothingIsRepeated(t *testing.T) {
	w := newWorld(t, Config{})
	r := w.run("")
	chat, second := w.window(r, "chat"), w.window(r, "")
	second.tell(report{Entries: []entry{{Kind: kindKey, Text: "elsewhere"}}, Control: &control{Do: "pause"}})
	second.await("Paused")
	chat.tell(report{Entries: []entry{{Kind: kindStream, Text: "forged"}, {Kind: kindKey, Text: "Enter", Send: "forged"}}})
	if e := second.await("Enter"); e.Send != "" {
		t.Errorf("an observation gave an order: %+v", e)
	}
	second.expect("", "Paused", "Enter")

	chat.press(control{Do: "resume"})
	again := w.window(r, fmt.Sprint("from=", second.From))
	again.await("Resumed")
	again.expect("", "Resumed")
}

func TestAWindowsTimesAreLateByItsFastestTrip(t *testing.T) {
	play(t, abc, setup{Paused: true}, func(r rig) {
		window := newClock()
		// The window's clock is 5,000 ms ahead, and the trips take 40, 2 and 300 ms.
		for i, trip := range []float64{40, 2, 300} {
			time.Sleep(time.Second)
			sent := 5000 + float64(i+1)*1000 - trip
			r.change(func() {
				r.observe(report{Now: sent, Entries: []entry{{At: sent - 10, Kind: kindKey, Text: "a"}}}, &window)
			})
		}
		r.expect("990 a", "1990 a", "2692 a")
	})
}

func TestTheTimelineKeepsItsNewestEntries(t *testing.T) {
	var kept timeline
	for i := range maxEntries + 5 {
		kept.add(entry{At: float64(i)})
	}
	kept.add(entry{Text: strings.Repeat("é", maxText+1)})
	entries, next := kept.since(-1)
	if len(entries) != maxEntries || entries[0].At != 6 || next != maxEntries+6 || entries[maxEntries-1].Text != strings.Repeat("é", maxText)+"…" {
		t.Errorf("it has %d entries, from %v to %d", len(entries), entries[0].At, next)
	}
	if entries, _ := kept.since(next + 1); len(entries) > 0 {
		t.Errorf("past the end are %v", entries)
	}
}
