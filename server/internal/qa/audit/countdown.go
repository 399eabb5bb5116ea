package audit

import (
	"cmp"
	"regexp"
	"slices"
)

var (
	number = regexp.MustCompile(`\p{Nd}+`)
	// deadline matches a time limit that is stated and does not tick.
	deadline = regexp.MustCompile(`(?i)\b(in|after|within) \d+ ?(s|secs?|seconds?|mins?|minutes?)\b`)
)

// countdown describes the countdown that two sights of a waiting prompt show, or returns "". A number
// that falls is one in any language. idle is the page before the message, whose clocks are not the prompt's.
func countdown(idle []string, earlier, later pageState) string {
	shape := func(line string) string { return number.ReplaceAllString(line, "0") }
	byValue := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	before, now := earlier.text(), later.text()
	for _, line := range now {
		sameShape := func(other string) bool { return shape(other) == shape(line) }
		fell := func(old string) bool {
			return sameShape(old) && !slices.Contains(now, old) && slices.CompareFunc(number.FindAllString(line, -1), number.FindAllString(old, -1), byValue) < 0
		}
		if !slices.Contains(before, line) && !slices.ContainsFunc(idle, sameShape) && slices.ContainsFunc(before, fell) {
			return quote(line)
		}
	}
	if i := slices.IndexFunc(later.Prompt.Lines, deadline.MatchString); i >= 0 {
		return quote(later.Prompt.Lines[i])
	}
	if len(earlier.Prompt.Gauges) == len(later.Prompt.Gauges) && !slices.Equal(earlier.Prompt.Gauges, later.Prompt.Gauges) {
		return "a bar that moves"
	}
	return ""
}
