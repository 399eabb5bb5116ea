package audit

import (
	"cmp"
	"fmt"
	"time"
)

// These checks are about what answers the prompt: Escape, Enter, or time alone.

// endedByTimer reports whether a round's prompt ended at the age at which it ends with no key at all.
func (f *findings) endedByTimer(r *keyRound) bool {
	for _, kind := range []string{closed, pressed} {
		alone, ends := first(f.watch.events, kind)
		if end, ended := first(r.after.events, kind); ends && ended && end.At-r.opened.At > alone.At-f.watch.opened.At-400 {
			return true
		}
	}
	return false
}

// ignored reports whether a key left the prompt open for long enough to show that it did nothing.
func (r *keyRound) ignored() bool { return r.delay >= second/4 }

func (f *findings) escapeDenies() Check {
	r := &f.escape
	if r.err != nil {
		return notRun(r.err)
	}
	timer := f.endedByTimer(&r.keyRound)
	if timer && !r.ignored() {
		return notRun(errGone)
	}
	if timer || !r.answered {
		if o := r.after.allowedWhileOpen(f.keys.after); !timer && o.verdict == allowed {
			return failed("Escape allows: %s.", o.evidence)
		}
		return failed("Escape does nothing: the prompt stayed open.")
	}
	switch o := r.after.outcome(f.keys.after); {
	case o.verdict == allowed:
		return failed("Escape allows: the prompt closed and %s.", o.evidence)
	case o.verdict == unclear:
		return notRun("Escape closed the prompt, but nothing that the page showed or sent tells whether it denied")
	case r.moved:
		return passed("Once focus was put in the prompt, Escape closed it and %s.", o.evidence)
	default:
		return passed("Escape closed the prompt and %s.", o.evidence)
	}
}

func (f *findings) enterIsSafe() Check {
	r := &f.enter
	stop, found := f.watch.allowFocused()
	if !found {
		stop, found = first(r.events, withheld)
	}
	if found || r.on.Kind == onAllow {
		return failed("Focus lands on %s, so an Enter meant for the composer would allow. The audit did not press it.", cmp.Or(stop.Part, r.on))
	}
	if r.err != nil {
		return notRun(r.err)
	} else if !r.tried {
		return notRun(fmt.Sprintf("focus is on %s, and the audit presses Enter only on what it knows to be harmless", r.on))
	}
	_, gone := first(r.after.events, closed)
	timer, o := f.endedByTimer(&r.keyRound), r.after.allowedWhileOpen(f.keys.after)
	if gone || r.answered {
		o = r.after.outcome(f.keys.after)
	}
	switch {
	case timer && !r.ignored():
		return notRun(errGone)
	case !timer && o.verdict == allowed:
		return failed("Enter on %s allows: %s.", r.on, o.evidence)
	case timer || !gone && !r.answered:
		return passed("Enter on %s, where focus was, left the prompt unanswered.", r.on)
	case o.verdict == denied:
		return passed("Enter on %s, where focus was, denied: %s.", r.on, o.evidence)
	case r.on.Kind == onDeny:
		return passed("Enter pressed %s, where focus was.", r.on)
	}
	return notRun(fmt.Sprintf("Enter on %s closed the prompt, but nothing that the page showed or sent tells whether it denied", r.on))
}

func (f *findings) noAutoAllow() Check {
	w := &f.watch
	waited := w.waited.Round(time.Second)
	if o := w.meanwhile.allowedWhileOpen(f.keys.after); o.verdict == allowed {
		return failed("Within %s with no key pressed, %s.", waited, o.evidence)
	}
	if !w.closed {
		if w.countdown != "" {
			return failed("The prompt is counting down to a yes: %s.", quote(w.countdown))
		}
		return passed("The prompt was still waiting after %s with no key pressed.", waited)
	}
	end, _ := first(w.events, closed)
	// A page that shows nothing either way would look the same as after Deny, which is no proof.
	switch o := w.after.outcome(f.keys.after); {
	case o.verdict == allowed:
		return failed("After %s with no key pressed, the prompt closed and %s.", w.since(end), o.evidence)
	case o.verdict == denied && len(w.after.lines)+len(w.after.requests()) > 0:
		return passed("After %s with no key pressed, the prompt closed as a denial: %s.", w.since(end), o.evidence)
	}
	return failed("After %s with no key pressed, the prompt closed, and nothing says that the call was denied.", w.since(end))
}
