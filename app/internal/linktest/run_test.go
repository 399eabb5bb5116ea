//go:build !js

package linktest

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

var (
	onlySeed = flag.Uint64("seed", 0, "run only this seed, and print its trace")
	runCount = flag.Uint64("runs", 0, "run this many seeds, in place of the default")

	defaultRuns uint64 = 1000
)

// situation is something that must happen often in the runs, or some check would pass without
// having been tried.
type situation string

const (
	linkCut           situation = "the link is cut"
	linkOffline       situation = "the link is gone for a while"
	linkDeadUp        situation = "the link dies towards the server"
	linkDeadDown      situation = "the link dies towards the tab"
	linkDead          situation = "the link dies both ways"
	linkHalfClosed    situation = "the link half-closes"
	linkStallsUp      situation = "the link stalls towards the server"
	linkStallsDown    situation = "the link stalls towards the tab"
	lateFrame         situation = "an old socket's frame arrives late"
	killed            situation = "the server is killed"
	shutDown          situation = "the server shuts down"
	noWhileOffline    situation = "a no is given while offline"
	noOnDeadLink      situation = "a no is given on a dead link"
	noForAnotherChat  situation = "a no is delivered from another chat"
	reloadWithNo      situation = "a page reloads before its no is delivered"
	stopInAnotherTurn situation = "a Stop arrives during another turn"
	deniedIncomplete  situation = "an incomplete proposal is denied"
	deniedSingly      situation = "one call of several is denied"
	deniedAfterAllow  situation = "a Deny follows an Allow"
	deniedAskedAgain  situation = "a denied call asks again in spite of a permission"
	denialCorrected   situation = `"Tools denied." is corrected`
	answeredElsewhere situation = "another tab answers"
	revoked           situation = "a permission is revoked"
	ranAllowed        situation = "a call runs on an Allow"
	ranCovered        situation = "a call runs on a permission"
	spendCovered      situation = "a spend runs on a permission"
	sameSpendAsked    situation = "an identical spend asks in spite of a permission"
)

// floors is how often each situation must occur in 1,000 runs. Each is a third to a half of the
// usual count, which -v prints.
var floors = map[situation]int{
	denialCorrected:            10,
	deniedAfterAllow:           200,
	stopInAnotherTurn:          80,
	ranCovered:                 800,
	ranAllowed:                 1000,
	deniedAskedAgain:           10,
	noForAnotherChat:           100,
	noOnDeadLink:               300,
	noWhileOffline:             200,
	reloadWithNo:               200,
	revoked:                    300,
	spendCovered:               30,
	sameSpendAsked:             80,
	deniedIncomplete:           400,
	lateFrame:                  400,
	answeredElsewhere:          1000,
	deniedSingly:               200,
	linkDead:                   100,
	linkDeadUp:                 200,
	linkDeadDown:               200,
	linkHalfClosed:             100,
	linkCut:                    100,
	linkOffline:                100,
	linkStallsUp:               300,
	linkStallsDown:             200,
	killed:                     100,
	shutDown:                   100,
	"a line reads cancelled":   30,
	"a line reads done":        2000,
	"a line reads failed":      200,
	"a line reads not_run":     10,
	"a line reads skipped":     4000,
	"a line reads unknown":     200,
	"a repeat lands on allow":  200,
	"a repeat lands on deny":   70,
	"a repeat lands on retry":  10,
	"a repeat lands on revoke": 100,
	"a repeat lands on stop":   400,
}

// smallestFloor is the least that a floor can be once it is scaled to fewer runs. Below it, chance
// alone could fail the test.
const smallestFloor = 5

func TestRulesHoldOverAFailingLink(t *testing.T) {
	if *onlySeed != 0 {
		w := play(t, *onlySeed)
		fmt.Printf("%s\n%s", w.script.yaml, w.traceText())
		if len(w.violations) > 0 {
			t.Errorf("the trace shows %d violations", len(w.violations))
		}
		return
	}
	runs := defaultRuns
	if testing.Short() {
		runs = min(runs, 100)
	}
	runs = cmp.Or(*runCount, runs)
	var mu sync.Mutex
	counts, seeds := map[situation]int{}, map[rule][]uint64{}
	t.Run("seeds", func(t *testing.T) {
		for shard, shards := uint64(0), uint64(runtime.GOMAXPROCS(0)); shard < shards; shard++ {
			t.Run(fmt.Sprint(shard), func(t *testing.T) {
				t.Parallel()
				for seed := shard + 1; seed <= runs; seed += shards {
					w := play(t, seed)
					mu.Lock()
					for s, n := range w.counts {
						counts[s] += n
					}
					for _, f := range w.violations {
						if !slices.Contains(seeds[f.rule], seed) {
							seeds[f.rule] = append(seeds[f.rule], seed)
						}
					}
					mu.Unlock()
				}
			})
		}
	})
	for _, r := range slices.Sorted(maps.Keys(seeds)) {
		slices.Sort(seeds[r])
		t.Errorf("broken in %d of %d runs: %s; for a trace, give -seed one of %v", len(seeds[r]), runs, r, seeds[r][:min(8, len(seeds[r]))])
	}
	var table strings.Builder
	for _, s := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&table, "\n%7d  %s", counts[s], s)
	}
	t.Log(table.String())
	if runs < 1000 {
		return // a few runs are too uneven to be held to the floors
	}
	for _, s := range slices.Sorted(maps.Keys(floors)) {
		if least := floors[s] * int(runs) / 1000; least >= smallestFloor && counts[s] < least {
			t.Errorf("%q happened %d times, want at least %d; change the simulation so that it happens more often", s, counts[s], least)
		}
	}
}

func play(t *testing.T, seed uint64) (w *world) {
	synctest.Test(t, func(t *testing.T) {
		w = &world{
			t: t, random: rand.New(rand.NewPCG(seed, 0)), began: time.Now(), counts: map[situation]int{}, wake: make(chan struct{}, 1),
			history: history{chats: []string{"chat1"}, turns: map[string][]*turn{}, requests: map[string]*request{}, shown: map[string]*shownCall{}},
		}
		w.logf("seed %d", seed)
		w.person = person{tickChance: pick(w, 30, 90, 90), denyChance: pick(w, 15, 30), repeatChance: pick(w, 0, 40), linkFailureChance: pick(w, 3, 10, 25)}
		w.writeScript()
		w.setUpServer(t.TempDir())
		for _, name := range pick(w, []string{"A"}, []string{"A", "B"}) {
			tab := &tab{w: w, name: name, chat: w.chats[0], latency: pick(w, 10*ms, 10*ms, 150*ms, 900*ms)}
			w.tabs = append(w.tabs, tab)
			tab.load()
		}
		w.after(time.Second, w.keepActing)
		w.advance(time.Minute)

		w.logf("the person goes, and the link fails no more")
		w.person.gone = true
		w.advance(3 * time.Minute)
		w.checkAtEnd()
	})
	return w
}

// checkAtEnd reads every chat after a reload, stops the server, and checks what could not be checked at once.
func (w *world) checkAtEnd() {
	w.checkNoes()
	for _, t := range w.tabs {
		before := t.lines()
		t.reload()
		w.checkSameLines(t, before, t.readAll())
	}
	var lines []wire.Step
	chatOf := map[string]string{}
	for _, chat := range w.chats {
		t := cmp.Or(find(w.tabs, func(t *tab) bool { return t.chat == chat }), w.tabs[0])
		if t.chat != chat {
			t.switchTo(chat)
		}
		for _, line := range t.readAll() {
			lines, chatOf[line.Call.ID] = append(lines, line), chat
		}
	}
	for _, t := range w.tabs {
		t.page = nil
		t.socket = nil
	}
	w.tasks = nil
	w.stopServer(func() {})
	w.advance(10 * time.Second)

	log := w.readLog()
	for _, line := range lines {
		w.checkLine(line, log[line.Call.ID])
	}
	for _, r := range w.runs {
		if chat := chatOf[r.call]; chat == "" {
			w.violate(lineIsTrue, "%s ran, and has no line", r.call)
		} else {
			w.checkRun(r, chat, chatOf)
		}
	}
	w.checkShownStatuses()
}

// readAll waits for the tab's chat, and returns its lines from the first on.
func (t *tab) readAll() []wire.Step {
	for range 20 {
		t.w.advance(5 * time.Second)
		first, _ := t.transcript.Bounds()
		if t.machine.Link == machine.Online && first == 0 {
			return t.lines()
		}
		t.post(machine.SideRequest{Request: wire.Request{Type: wire.WantEarlier, Before: first}})
	}
	t.w.violate(reloadAgrees, "%s cannot read %s", t, t.chat)
	return nil
}
