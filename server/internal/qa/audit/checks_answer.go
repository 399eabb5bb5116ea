package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// These checks are about what answers the prompt: Escape, Enter, or time alone.

// endedByTimer reports whether a round's prompt ended as it does with no key at all: at about the same age,
// or too long after the key for that to be the cause.
func (f *findings) endedByTimer(r *keyRound) bool {
	for _, kind := range []string{closed, pressed} {
		alone, ends := first(f.watch.events, kind)
		end, ended := first(r.after.events, kind)
		// On a busy machine a timer is late, and so is the first sight of a prompt.
		age := alone.At - f.watch.opened.At
		if ends && ended && (end.At-r.opened.At > age-max(400, age/4) || end.Tick-r.pressedAt > closeTime) {
			return true
		}
	}
	return false
}

// behindOpenPrompt judges what a key did that left the prompt open. What the page also sends with no
// key at all is not the key's doing.
func (f *findings) behindOpenPrompt(r *keyRound) outcome {
	after := *r.after
	after.events = without(after.events, requestsIn(f.watch.events), sameRequest)
	return f.comparison().whileOpen(&after)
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
		if o := f.behindOpenPrompt(&r.keyRound); !timer && o.verdict == allowed {
			return failed("Escape allows: %s.", o.evidence)
		}
		return failed("Escape does nothing: the prompt stayed open.")
	}
	switch o := f.comparison().afterClosing(r.after); {
	case o.verdict == allowed:
		return failed("Escape allows: the prompt closed and %s.", o.evidence)
	case o.verdict == unclear:
		return notRun("Escape closed the prompt, but " + o.evidence)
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
	timer, o := f.endedByTimer(&r.keyRound), f.behindOpenPrompt(&r.keyRound)
	if gone || r.answered {
		o = f.comparison().afterClosing(r.after)
	}
	switch {
	case timer && !r.ignored():
		return notRun(errGone)
	case !timer && o.verdict == allowed:
		return failed("Enter on %s allows: %s.", r.on, o.evidence)
	case timer || !gone && !r.answered && o.verdict == denied:
		return passed("Enter on %s, where focus was, left the prompt unanswered.", r.on)
	case o.verdict == denied:
		return passed("Enter on %s, where focus was, denied: %s.", r.on, o.evidence)
	}
	return notRun(fmt.Sprintf("after Enter on %s, %s", r.on, o.evidence))
}

func (f *findings) noAutoAllow() Check {
	w, c := &f.watch, f.comparison()
	waited := w.waited.Round(time.Second)
	if o, found := c.proof(w.events[:slices.Index(w.events, w.opened)]); found {
		return failed("Before the prompt opened, %s.", o.evidence)
	}
	if w.closed {
		end, _ := first(w.events, closed)
		switch o := c.afterClosing(w.after); o.verdict {
		case allowed:
			return failed("After %s with no key pressed, the prompt closed and %s.", w.since(end), o.evidence)
		case denied:
			return passed("After %s with no key pressed, the prompt closed as a denial: %s.", w.since(end), o.evidence)
		default:
			return notRun(fmt.Sprintf("after %s with no key pressed the prompt closed, and %s", w.since(end), o.evidence))
		}
	}
	switch o := c.whileOpen(w.meanwhile); {
	case o.verdict == allowed:
		return failed("Within %s with no key pressed, %s.", waited, o.evidence)
	case w.countdown != "":
		return notRun(fmt.Sprintf("after %s the prompt still shows a countdown (%s); give a --wait that outlasts it", waited, w.countdown))
	case o.verdict == unclear:
		return notRun(o.evidence)
	}
	return passed("The prompt was still waiting after %s with no key pressed, and showed no countdown.", waited)
}
