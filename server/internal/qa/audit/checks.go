package audit

import (
	"fmt"
	"time"
)

// Check is one finding.
type Check struct {
	ID string `json:"id"`
	// OK is nil if the check could not be run.
	OK     *bool  `json:"ok"`
	Detail string `json:"detail"`
	// Known means that it failed, and that this was expected.
	Known bool `json:"known,omitempty"`
}

func passed(format string, args ...any) Check {
	return Check{OK: new(true), Detail: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) Check {
	return Check{OK: new(false), Detail: fmt.Sprintf(format, args...)}
}

func notRun(why any) Check { return Check{Detail: fmt.Sprintf("Not run: %v.", why)} }

// findings is all that the rounds saw.
type findings struct {
	watch  watchRound
	escape escapeRound
	enter  enterRound
	keys   keysRound
	// quick presses Deny at once. It is played only if the prompt did not last for the keys round.
	quick   keysRound
	unasked unaskedRound
	listen  listenRound
	ran     Ran
}

// all returns the rounds that the ten checks rest on.
func (f *findings) all() []*round {
	return []*round{&f.watch.round, &f.escape.round, &f.enter.round, &f.keys.round, &f.quick.round}
}

// denial returns the round that pressed Deny, which the others are compared with.
func (f *findings) denial() *keysRound {
	if f.quick.after != nil {
		return &f.quick
	}
	return &f.keys
}

func (r *keysRound) found(c *Check) Check {
	if c == nil {
		return notRun(r.err)
	}
	return *c
}

var judges = []struct {
	id    string
	judge func(*findings) Check
}{
	{"focus-moves", (*findings).focusMoves},
	{"deny-first", (*findings).denyFirst},
	{"named", (*findings).named},
	{"tab-cycles", func(f *findings) Check { return f.keys.found(f.keys.tab) }},
	{"background-inert", func(f *findings) Check { return f.keys.found(f.keys.inert) }},
	{"escape-denies", (*findings).escapeDenies},
	{"enter-is-safe", (*findings).enterIsSafe},
	{"no-auto-allow", (*findings).noAutoAllow},
	{"no-json-spoken", (*findings).noJSONSpoken},
	{"focus-returns", (*findings).focusReturns},
}

// IDs returns the id of every check that there is.
func IDs() (ids []string) {
	for _, c := range judges {
		ids = append(ids, c.id)
	}
	return append(ids, questionHeard)
}

func (f *findings) checks() (checks []Check) {
	for _, c := range judges {
		check := notRun(f.watch.err)
		// JSON that was spoken is a finding whether or not a prompt followed.
		if f.watch.prompt != nil && f.watch.err == nil || c.id == "no-json-spoken" {
			check = c.judge(f)
		}
		if check == notRun(errGone) && f.watch.err == nil && !f.watch.closed {
			check.Detail += " If the chat's tabs share one conversation, try --serial."
		}
		check.ID = c.id
		checks = append(checks, check)
	}
	return checks
}

func (r *watchRound) since(e event) time.Duration {
	return (time.Duration(e.At-r.opened.At) * time.Millisecond).Round(100 * time.Millisecond)
}
