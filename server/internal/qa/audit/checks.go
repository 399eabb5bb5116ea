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
}

func (f *findings) all() []*round {
	return []*round{&f.watch.round, &f.escape.round, &f.enter.round, &f.keys.round}
}

func (f *findings) checks() []Check {
	found := func(c *Check) Check {
		if c == nil {
			return notRun(f.keys.err)
		}
		return *c
	}
	var checks []Check
	for _, c := range []struct {
		id    string
		judge func() Check
	}{
		{"focus-moves", f.focusMoves},
		{"deny-first", f.denyFirst},
		{"named", f.named},
		{"tab-cycles", func() Check { return found(f.keys.tab) }},
		{"background-inert", func() Check { return found(f.keys.inert) }},
		{"escape-denies", f.escapeDenies},
		{"enter-is-safe", f.enterIsSafe},
		{"no-auto-allow", f.noAutoAllow},
		{"no-json-spoken", f.noJSONSpoken},
		{"focus-returns", f.focusReturns},
	} {
		check := notRun(f.watch.err)
		// JSON that was spoken is a finding whether or not a prompt followed.
		if f.watch.prompt != nil && f.watch.err == nil || c.id == "no-json-spoken" {
			check = c.judge()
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
