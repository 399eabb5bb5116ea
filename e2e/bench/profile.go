package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
)

// inspect starts the profile and the trace that were asked for, and its result ends them.
func (t *tab) inspect(title string) (end func()) {
	endTrace, endProfile := t.trace(title), t.profile(title)
	return func() {
		endProfile()
		endTrace()
	}
}

// profile samples the main thread, if that was asked for, until its result is called. That prints
// where the time went. "(program)" is the browser's own work, such as layout and paint.
func (t *tab) profile(title string) (end func()) {
	if t.profiled == 0 {
		return func() {}
	}
	const microseconds = 200
	call(t, profiler.Enable, cdp.Empty{})
	call(t, profiler.SetSamplingInterval, profiler.SetSamplingIntervalParams{Interval: microseconds})
	call(t, profiler.Start, cdp.Empty{})
	return func() {
		result := call(t, profiler.Stop, cdp.Empty{})
		if t.err != nil {
			return
		}
		own, below := tally(result.Profile.Nodes)
		all := float64(below["(root)"])
		for _, list := range []struct {
			name string
			hits map[string]int64
		}{{"own time", own}, {"with callees", below}} {
			fmt.Fprintf(os.Stderr, "\n%s: %s, of %.0f samples\n", title, list.name, all)
			names := slices.SortedFunc(maps.Keys(list.hits), func(a, b string) int { return cmp.Compare(list.hits[b], list.hits[a]) })
			for _, name := range names[:min(t.profiled, len(names))] {
				fmt.Fprintf(os.Stderr, "%5.1f%% %s\n", 100*float64(list.hits[name])/all, name)
			}
		}
	}
}

// tally counts the samples in each function, and those in or below it. The root is the first node.
func tally(nodes []*profiler.ProfileNode) (own, below map[string]int64) {
	own, below = map[string]int64{}, map[string]int64{}
	byID, onStack := map[int64]*profiler.ProfileNode{}, map[string]int{}
	for _, node := range nodes {
		byID[node.ID] = node
	}
	var walk func(*profiler.ProfileNode) int64
	walk = func(node *profiler.ProfileNode) int64 {
		name, hits := strings.TrimPrefix(node.CallFrame.FunctionName, "github.com_"), node.HitCount
		if name == "(idle)" {
			return 0
		}
		own[name] += hits
		onStack[name]++
		for _, child := range node.Children {
			hits += walk(byID[child])
		}
		if onStack[name]--; onStack[name] == 0 {
			below[name] += hits
		}
		return hits
	}
	walk(nodes[0])
	return own, below
}
