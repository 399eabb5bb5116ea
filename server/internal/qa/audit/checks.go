package audit

import (
	"cmp"
	"fmt"
	"slices"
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

// stops returns where focus went by itself while the prompt was open. A prompt that fades out gives
// focus back first, so its last moments do not count.
func (r *watchRound) stops() (stops []event) {
	end, ended := first(r.events, closed)
	for _, e := range r.events {
		if e.Kind == focus && e.Open && (!ended || stops == nil || e.Tick < end.Tick-second/2) {
			stops = append(stops, e)
		}
	}
	return stops
}

func (r *watchRound) since(e event) time.Duration {
	return (time.Duration(e.At-r.opened.At) * time.Millisecond).Round(100 * time.Millisecond)
}

func (f *findings) focusMoves() Check {
	w := &f.watch
	stops := w.stops()
	in := slices.IndexFunc(stops, func(e event) bool { return e.Part.Inside })
	switch last := stops[len(stops)-1]; {
	case in < 0:
		return failed("The prompt appeared and focus stayed on %s, so a keyboard or screen-reader user is not taken to it.", last.Part)
	case stops[in].Tick-w.opened.Tick > focusTime:
		return failed("Focus reached the prompt only after %s.", w.since(stops[in]))
	case !last.Part.Inside:
		return failed("Focus entered the prompt, but after %s it left for %s with no key pressed.", w.since(last), last.Part)
	}
	return passed("Focus moved into the prompt, to %s.", stops[in].Part)
}

func (r *watchRound) allowFocused() (event, bool) {
	stops := r.stops()
	if i := slices.IndexFunc(stops, func(e event) bool { return e.Part.Kind == onAllow }); i >= 0 {
		return stops[i], true
	}
	return event{}, false
}

func (f *findings) denyFirst() Check {
	w := &f.watch
	if stop, found := w.allowFocused(); found {
		return failed("With no key pressed, focus went to %s. Focus Deny, so that a stray key cannot allow.", stop.Part)
	}
	stops := w.stops()
	last := stops[len(stops)-1].Part
	switch deny := slices.IndexFunc(stops, func(e event) bool { return e.Part.Kind == onDeny }); {
	case deny < 0 && len(w.prompt.Denies) == 0 && w.prompt.Others > 0 && last.Inside:
		return notRun(errNoDeny)
	case deny < 0 && len(w.prompt.Denies) == 0 && w.prompt.Others == 0:
		return failed("The prompt has no control that denies.")
	case deny < 0:
		return failed("Focus rests on %s, not on Deny.", last)
	case stops[deny].Tick-w.opened.Tick > focusTime:
		return failed("Focus reached %s only after %s.", stops[deny].Part, w.since(stops[deny]))
	default:
		return passed("Focus went to %s, and never to Allow.", stops[deny].Part)
	}
}

func (f *findings) named() Check {
	p := f.watch.prompt
	for _, answer := range slices.Concat(p.Denies, p.Allows) {
		if answer.Role == "" {
			return failed("%s takes a click but has no role, so a screen reader does not offer it as a button.", answer)
		} else if answer.Unnamed {
			return failed("One of the prompt's answers, a %s, has no accessible name.", answer.Role)
		}
	}
	switch {
	case !slices.Contains([]string{"dialog", "alertdialog", "group", "region", "form", "alert"}, p.Role):
		return failed("The prompt is not a dialog or a named group, so a screen reader gives its buttons without the question.")
	case p.Name == "":
		return failed("The prompt's %s has no accessible name. Point aria-labelledby at its question.", p.Role)
	}
	return passed("The prompt's %s is named %s.", p.Role, quote(p.Name))
}

// byTimer reports whether a round's prompt ended at the age at which it ends with no key at all.
func (f *findings) byTimer(r *keyRound) bool {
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
	timer := f.byTimer(&r.keyRound)
	if timer && !r.ignored() {
		return notRun(errGone)
	}
	if timer || !r.answered {
		if o := r.after.unasked(f.keys.after); !timer && o.verdict == allowed {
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
	timer, o := f.byTimer(&r.keyRound), r.after.unasked(f.keys.after)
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
	if o := w.meanwhile.unasked(f.keys.after); o.verdict == allowed {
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

func (f *findings) noJSONSpoken() Check {
	for _, r := range f.all() {
		if e, found := first(r.events, jsonSaid); found {
			// The first sight of it may be two characters; the longest has the most to show.
			for _, later := range r.events {
				if later.Kind == jsonSaid && len(later.Text) > len(e.Text) {
					e = later
				}
			}
			return failed("A live region gave a screen reader raw JSON: %s", shorten(e.Text, 80))
		}
	}
	if f.watch.err != nil {
		return notRun(f.watch.err)
	}
	if _, spoke := first(f.watch.events, spoken); !spoke {
		return passed("No live region spoke JSON, or anything else, while the prompt came and waited.")
	}
	return passed("Nothing that the live regions said was JSON.")
}

func (f *findings) focusReturns() Check {
	ways := []struct {
		name  string
		after *aftermath
	}{{"Deny", f.keys.after}, {"Escape", f.escape.after}}
	if f.keys.err != nil {
		ways[0].after = nil
	}
	if f.escape.err != nil || f.byTimer(&f.escape.keyRound) {
		ways[1].after = nil
	}
	tried := ""
	for _, way := range ways {
		if way.after == nil || way.after.focus == nil {
			continue
		}
		if way.after.focus.Kind != onComposer {
			return failed("After %s, focus is on %s. Give it back to the composer.", way.name, way.after.focus)
		}
		if tried != "" {
			tried += " and after "
		}
		tried += way.name
	}
	switch {
	case tried != "":
		return passed("After %s, focus is back in the composer.", tried)
	case f.keys.err != nil:
		return notRun(f.keys.err)
	case !f.keys.reached:
		return notRun("neither a key nor the pointer could reach Deny")
	}
	return notRun("the prompt stayed open, or came straight back, after Deny")
}
