package twice

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	. "github.com/yourcall/yourcall/e2e/drive"
)

// way is one way of pressing twice.
type way struct {
	hand   hand
	screen screen
	// slow means that the server hears of the first press only after the second. On a quick link,
	// its answer is on screen before the second.
	slow bool
	gap  time.Duration
}

func (w way) String() string {
	link := "quick"
	if w.slow {
		link = "slow"
	}
	return fmt.Sprintf("%s,%s,%s,%s", w.hand, w.screen, link, w.gap)
}

// ways combines each hand, screen and link. The gaps take turns, so that each hand and screen meets all.
func (c control) ways() []way {
	var ways []way
	for h, by := range []hand{mouse, touch, enter, space} {
		if c.keysOnly && !by.isKey() || by.isKey() && cmp.Or(c.only, by) != by {
			continue
		}
		for s, on := range screens {
			for g, gap := range gaps {
				for _, slow := range []bool{false, true} {
					if w := (way{by, on, slow, gap}); g == (h+s)%len(gaps) && (everyCombination || c.byDefault(w)) {
						ways = append(ways, w)
					}
				}
			}
		}
	}
	return ways
}

// byDefault picks the ways that can differ most: a mouse, a finger and a key, each on a screen of
// its own. The link matters only to a press that asks for something, and the screen matters most
// where an answered call folds and moves the next one's buttons.
func (c control) byDefault(w way) bool {
	home := map[hand]screen{mouse: desktop, touch: phone, enter: zoomed, space: zoomed}[w.hand]
	switch {
	case w.hand == space && c.only != space && c.verdicts == "":
		return false
	case w.slow:
		return c.asks != "" && w.screen == home && (w.hand == mouse || c.keysOnly)
	case c.verdicts != "" && w.hand == mouse:
		return true
	}
	return w.screen == home
}

func TestTheSecondPressDoesNothing(t *testing.T) {
	t.Parallel()
	for n, c := range controls {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			flags := scripted()
			if c.flags != nil {
				flags = c.flags
			}
			r := newRig(t, flags(t)...)
			ways := c.ways()
			for i, w := range ways {
				if testing.Short() && len(ways) > 1 && (n+i)%2 == 1 {
					continue
				}
				r.run(w.String(), w.hand, w.screen, func(r *rig) { r.twice(c, w) })
			}
		})
	}
}

func (r *rig) twice(c control, w way) {
	done := cmp.Or(c.then, "true")
	c.reach(r)
	on := r.aim(cmp.Or(c.target, do(c.kind)))
	r.checkControlsAreListed()
	r.beginEvidence()
	if w.slow {
		r.link.Hold()
	}

	at := time.Now()
	first := r.press(at, on, 1)
	if first.Control != c.kind {
		r.t.Fatalf("the first press landed on %s %q", first.Control, first.Name)
	}
	if !w.slow {
		r.Until(done)
	}
	r.Frames()
	second := r.press(at.Add(w.gap), on, 2)
	r.t.Logf("the second press landed on %s %q", second.Control, second.Name)
	if apart := second.At - first.At; math.Abs(apart-float64(w.gap.Milliseconds())) > 5 {
		r.t.Fatalf("the page saw the presses %.0f ms apart", apart)
	}

	asked := r.asked()
	if c.opens && second.Opening && strings.HasSuffix(asked, "deny all") {
		c.asks, done = strings.TrimPrefix(c.asks+"; deny all", "; "), state("cancelled")
	}
	if asked != c.asks && !w.slow {
		r.t.Fatalf("the widget asked for %q, want %q", asked, c.asks)
	}
	r.link.Release()
	r.Expect(That(done, func(Look) bool { return r.asked() != c.asks && r.asked() != "" || Eval[bool](r.Chat, "!!("+done+")") }))
	r.judge(c)
}

// judge checks that all that has happened is what one press of the control does.
func (r *rig) judge(c control) {
	r.want("the widget asked for", r.asked(), c.asks)
	r.want("the files that changed", strings.Join(r.changed(r.files), " "), c.changes)
	if verdicts := r.verdicts(); c.verdicts != "" || strings.Trim(verdicts, "- ") != "" {
		r.want("the dialog's verdicts", verdicts, c.verdicts)
	}
	for _, scope := range Eval[[]string](r.Chat, `[...root.querySelectorAll("dialog input:checked")].map(box => box.dataset.scope)`) {
		if !strings.Contains(c.ticks, scope) {
			r.t.Errorf("the box for the scope %q is ticked", scope)
		}
	}
	for _, event := range r.link.Events()[r.events:] {
		if event.Type == wire.Rejected {
			r.t.Errorf("the server rejected a request: %+v", *event.Problem)
		}
	}
	r.checkControlsAreListed()
}

func listed(kind string) bool {
	return slices.ContainsFunc(controls, func(c control) bool { return c.kind == kind })
}

func (r *rig) checkControlsAreListed() {
	r.t.Helper()
	for _, kind := range Eval[[]string](r.Chat, `[...new Set([...root.querySelectorAll("[data-do]")].map(c => c.dataset.do))]`) {
		if !listed(kind) {
			r.t.Errorf("the widget has a control with data-do=%q that no test presses twice", kind)
		}
	}
}

// A control that no run brings on screen can be found only in the view's source. There, a data-do
// value is the first text that is given to one of the functions that make buttons.
func TestEveryControlOfTheViewIsPressed(t *testing.T) {
	t.Parallel()
	making := regexp.MustCompile(`(?:\b(?:button|iconButton|toggle)\(|\bonly\([^"\n]*|"data-do", )"([a-z-]+)"`)
	files, _ := filepath.Glob(filepath.Join(Root(), "app", "internal", "view", "*.go"))
	drawn := map[string]bool{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range making.FindAllSubmatch(source, -1) {
			drawn[string(match[1])] = true
		}
	}
	for kind := range drawn {
		if !listed(kind) {
			t.Errorf("the view has a control with data-do=%q; add it to controls", kind)
		}
	}
	for _, c := range controls {
		if element := c.kind == "input" || c.kind == "textarea" || c.kind == "summary"; !element && !drawn[c.kind] {
			t.Errorf("data-do=%q was not found in the view: either it is gone, or this test no longer finds every control", c.kind)
		}
	}
}
