package audit

import "slices"

// These checks are about where focus goes when the prompt opens and closes.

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

func (f *findings) focusReturns() Check {
	ways := []struct {
		name  string
		after *reaction
	}{{"Deny", f.denial().after}, {"Escape", f.escape.after}}
	if f.denial().err != nil {
		ways[0].after = nil
	}
	// Where Deny was also pressed by key, that counts: a page may leave a pointer's focus alone.
	if r := &f.enter; r.err == nil && r.on.Kind == onDeny && r.after != nil && r.after.focus != nil && !f.endedByTimer(&r.keyRound) {
		ways[0].after = r.after
	}
	if f.escape.err != nil || f.endedByTimer(&f.escape.keyRound) {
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
