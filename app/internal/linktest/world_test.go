//go:build !js

package linktest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

// world is the simulation for one seed. Its tasks run one at a time on the test's goroutine, each
// once the server is idle, so that a seed gives the same trace each time.
type world struct {
	t      *testing.T
	random *rand.Rand
	began  time.Time
	tasks  []task // by time

	script script
	host   host
	tabs   []*tab
	person person
	history

	sockets    int
	trace      []traceLine
	violations []violation
	counts     map[situation]int

	mu      sync.Mutex
	reports []report
	wake    chan struct{}
}

type task struct {
	at time.Duration
	do func()
}

// report is a task from another goroutine. Those of one instant run in the order of their sources.
type report struct {
	source int
	do     func()
}

type traceLine struct {
	at     time.Duration
	format string
	args   []any
}

// violation is one case of a broken rule.
type violation struct {
	rule   rule
	detail string
}

func (w *world) now() time.Duration { return time.Since(w.began) }

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

// between is exact to the nanosecond, so that no task ties with one of the server's timers.
func (w *world) between(least, most time.Duration) time.Duration {
	return least + time.Duration(w.random.Int64N(int64(most-least)))
}

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *world) after(wait time.Duration, do func()) {
	at := w.now() + wait
	n := sort.Search(len(w.tasks), func(n int) bool { return w.tasks[n].at > at })
	w.tasks = slices.Insert(w.tasks, n, task{at, do})
}

// report is the only method that other goroutines may call.
func (w *world) report(source int, do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reports = append(w.reports, report{source, do})
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// advance moves the virtual clock on, and runs the tasks that fall due.
func (w *world) advance(length time.Duration) {
	for end := w.now() + length; ; {
		synctest.Wait()
		w.mu.Lock()
		reports := w.reports
		w.reports = nil
		w.mu.Unlock()
		slices.SortStableFunc(reports, func(a, b report) int { return cmp.Compare(a.source, b.source) })
		for _, r := range reports {
			r.do()
		}
		next := end
		if len(w.tasks) > 0 {
			next = min(end, w.tasks[0].at)
		}
		switch {
		case len(reports) > 0:
		case next > w.now():
			select {
			case <-w.wake:
			case <-time.After(next - w.now()):
			}
		case w.now() >= end:
			return
		default:
			first := w.tasks[0]
			w.tasks = w.tasks[1:]
			first.do()
		}
	}
}

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, traceLine{w.now(), format, args})
}

func (w *world) count(s situation) { w.counts[s]++ }

func (w *world) violate(r rule, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	w.violations = append(w.violations, violation{r, detail})
	w.logf("VIOLATION (%s): %s", r, detail)
}

var serverID = regexp.MustCompile(`\b(call|prop|perm)_\w{8,}`)

// traceText returns the trace, with the server's random IDs numbered.
func (w *world) traceText() string {
	var trace strings.Builder
	for _, line := range w.trace {
		fmt.Fprintf(&trace, "%8.3f  %s\n", line.at.Seconds(), fmt.Sprintf(line.format, line.args...))
	}
	names, counts := map[string]string{}, map[string]int{}
	return serverID.ReplaceAllStringFunc(trace.String(), func(id string) string {
		if kind := id[:4]; names[id] == "" {
			counts[kind]++
			names[id] = fmt.Sprint(kind, counts[kind])
		}
		return names[id]
	})
}
