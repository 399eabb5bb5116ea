package replay

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

const timedScript = `
steps:
  - say: "Tides 潮汐 turn twice a day 🌊, and so does this sentence, which has many words."
    calls:
      - {tool: read_file, arguments: {path: config/dev.env}}
      - {tool: send_message, arguments: {to: ops, text: "A longer text, which comes in several chunks."}}
`

// A bug report names a profile and a seed, so those must give the same cuts and times in every release.
func TestASeedKeepsItsTiming(t *testing.T) {
	scenario, err := Parse("timed.yaml", []byte(timedScript))
	if err != nil {
		t.Fatal(err)
	}
	request := source.Request{History: []source.Message{{FromUser: true, Text: "go"}}}
	for want, with := range map[string]func(jitter.Profile, int64) source.Source{
		"138c8f08270a6a7a": func(p jitter.Profile, seed int64) source.Source {
			return New(Options{Scenario: scenario, Jitter: p, Seed: seed})
		},
		"12ae96797eed5500": func(p jitter.Profile, seed int64) source.Source {
			return jitter.Wrap(New(Options{Scenario: scenario}), p, seed)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var arrivals []string
			start := time.Now()
			for _, p := range jitter.Profiles() {
				for seed := range int64(20) {
					_, err := with(p, seed).Step(t.Context(), request, func(e stream.Event) {
						arrivals = append(arrivals, fmt.Sprint(time.Since(start), e.Kind, e.Text, e.Name))
					})
					if err != nil {
						t.Fatal(err)
					}
				}
			}
			if got := digest.Parts(arrivals...)[:16]; got != want {
				t.Errorf("%d arrivals have the digest %s, want %s", len(arrivals), got, want)
			}
		})
	}
}
