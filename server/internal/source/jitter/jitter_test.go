package jitter

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

func TestParse(t *testing.T) {
	for _, p := range Profiles() {
		if got, err := Parse(string(p)); got != p || err != nil {
			t.Errorf("%s: %v, %v", p, got, err)
		}
	}
	if _, err := Parse("fast"); err == nil || !strings.Contains(err.Error(), "use none, slow") {
		t.Error(err)
	}
}

func TestChaosAddsUnderTenSecondsToAnyTurn(t *testing.T) {
	for seed := range int64(10) {
		var total time.Duration
		for step := range 80 {
			plan := NewPlan(Chaos, seed, step)
			for i := range 2000 {
				total += plan.Delay(Part(i) % (Final + 1))
			}
		}
		if total > 9*time.Second || total < 5*time.Second {
			t.Errorf("seed %d: %v", seed, total)
		}
	}
}

type live []stream.Event

func (live) Host() string { return "models.test" }

func (l live) Step(_ context.Context, _ source.Request, emit func(stream.Event)) (source.Reply, error) {
	for _, event := range l {
		emit(event)
	}
	return source.Reply{State: []byte("1")}, nil
}

var response = live{
	{Kind: stream.Text, Text: "潮汐 é 🌊 and tides"},
	{Kind: stream.CallBegun}, {Kind: stream.CallNamed, Name: "f"}, {Kind: stream.CallEnded, Name: "f"}, {Kind: stream.CallRan, Name: "f"},
	{Kind: stream.CallBegun, Call: 1}, {Kind: stream.CallNamed, Call: 1, Name: "g"}, {Kind: stream.CallEnded, Call: 1, Name: "g"},
}

func play(t *testing.T, p Profile, seed int64) (joined live, times []time.Duration) {
	wrapped, start := Wrap(response, p, seed), time.Now()
	reply, err := wrapped.Step(t.Context(), source.Request{}, func(e stream.Event) {
		if times = append(times, time.Since(start)); !utf8.ValidString(e.Text) {
			t.Errorf("%s cut a character: %q", p, e.Text)
		}
		if e.Kind == stream.Text && joined != nil {
			joined[0].Text += e.Text
		} else {
			joined = append(joined, e)
		}
	})
	if err != nil || string(reply.State) != "1" || wrapped.Host() != response.Host() {
		t.Errorf("%s: %v, %v, %s", p, reply, err, wrapped.Host())
	}
	return joined, times
}

func TestWrapChangesOnlyTimingAndRepeatsBySeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, p := range Profiles() {
			for seed := range int64(20) {
				events, times := play(t, p, seed)
				_, again := play(t, p, seed)
				_, other := play(t, p, seed+1)
				if !reflect.DeepEqual(events, response) || !reflect.DeepEqual(times, again) || reflect.DeepEqual(times, other) != (p == None) {
					t.Fatalf("%s, seed %d: %+v at %v, then %v; next seed %v", p, seed, events, times, again, other)
				}
			}
		}
	})
}

func TestLateHoldsBackOnlyTheLastEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, times := play(t, Late, 1); times[6] != 0 || times[7] < 2500*ms {
			t.Fatal(times)
		}
	})
}

func TestStopDuringTheLateWaitEndsNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var last stream.Event
		_, err := Wrap(response, Late, 1).Step(ctx, source.Request{}, func(e stream.Event) { last = e })
		if !errors.Is(err, context.DeadlineExceeded) || last.Kind != stream.CallNamed {
			t.Fatal(err, last)
		}
	})
}
