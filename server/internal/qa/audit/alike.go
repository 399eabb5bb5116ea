package audit

import (
	"regexp"
	"strings"
)

var (
	// moment matches a time of day, a length of time, or a measure with a fraction.
	moment = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+|\b\d\d?(:\d\d)+\b|\d+[.,]\d+\s?(ms|s)\b|\d+\.\d+|\b\d+\s?(ms|s|secs?|seconds?)\b`)
	token  = regexp.MustCompile(`[\w-]+|[^\w\s-]`)
	digit  = regexp.MustCompile(`\d`)
	// generated matches a token that a program made up: a long number, or a jumble of letters and digits.
	generated = regexp.MustCompile(`\d{4}|^[a-zA-Z]+[_-]?\d+$|\d[a-zA-Z_-]|[a-zA-Z]\d|[a-z][A-Z]{2}.*[a-z]`)
	// counterName matches the end of the text before a number that counts, and so decides nothing.
	counterName = regexp.MustCompile(`(#|((?i:\b(id|seq|n|t|ts|at|time|turn|version|elapsed|duration)|_id|ms)|Id|ID|At)\W{1,4})$`)
	// choiceName matches the end of the text before an id that is itself the answer.
	choiceName = regexp.MustCompile(`(?i)(option|choice|answer|decision|verdict|button)[_-]?id\W{1,4}$`)
)

// alike reports whether two texts differ at most in their times and ids, which differ in any two
// rounds. Other numbers count, since "0 files" is not "12 files" and allow=0 is not allow=1.
func alike(a, b string) bool {
	if a == b {
		return true
	}
	a, b = moment.ReplaceAllString(a, "time"), moment.ReplaceAllString(b, "time")
	places, others := token.FindAllStringIndex(a, -1), token.FindAllString(b, -1)
	if len(places) != len(others) {
		return false
	}
	for i, at := range places {
		x, y := a[at[0]:at[1]], others[i]
		if x == y {
			continue
		}
		before, after := a[max(0, at[0]-24):at[0]], a[at[1]:]
		counts := counterName.MatchString(before) || strings.HasSuffix(before, "/") && strings.HasPrefix(after, "/")
		// A random id may happen to have no digit, so one that looks generated speaks for both.
		isID := generated.MatchString(x) && (generated.MatchString(y) || len(y) >= 8) || generated.MatchString(y) && len(x) >= 8
		if choiceName.MatchString(before) || !isID && (!counts || !digit.MatchString(x) || !digit.MatchString(y)) {
			return false
		}
	}
	return true
}
