package audit

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// round is one visit to the chat, with one message and one prompt.
type round struct {
	name string
	// err is why it stopped early.
	err error
	// prompt is the last that was seen of the prompt before any answer, or nil if none came.
	prompt *prompt
	opened event
	// events are those from the message on.
	events, beforeMessage []event
	// idle is the page's text before the message, which was written no sooner than writtenAt.
	idle      []string
	writtenAt ticks
	shots     []Screenshot
	ended     time.Time
}

// watchRound presses no key after the message.
type watchRound struct {
	round
	waited time.Duration
	closed bool
	// meanwhile is what happened while the prompt was open. after is what the page showed as it closed,
	// with all that it had sent since it opened: a page may wait for its tool before it closes the prompt.
	meanwhile, after *reaction
	countdown        string
}

func (r *watchRound) play(t *tab, wait time.Duration) {
	start, since, restarted, recent := t.now, time.Now(), false, []pageState{t.now}
	sinceOpened := func() []event {
		return slices.DeleteFunc(slices.Clone(t.events), func(e event) bool { return e.At <= t.opened.At })
	}
	r.meanwhile = &reaction{}
	shot := false
	// midway is the first sight from the second half of the time that a countdown is given to show.
	half, midway := min(ticksIn(wait), countTime)/2, ticks(0)
	t.while(func() bool {
		p := t.now.Prompt
		if _, r.closed = first(t.events, closed); r.closed {
			return false
		}
		// A timer that allows would start only once there is something to allow.
		if len(r.prompt.Allows) == 0 && len(p.Allows) > 0 && !restarted {
			since, restarted = time.Now(), true
		}
		// A countdown may start late or start again, so each sight is compared with the last.
		last := recent[len(recent)-1]
		if last.Ticks-t.opened.Tick < second/2 {
			last.Prompt = new(*last.Prompt)
			last.Prompt.Gauges = p.Gauges // the prompt may still be sliding in
		}
		r.countdown = cmp.Or(countdown(r.idle, last, t.now), r.countdown)
		r.prompt, recent = p, append(recent[max(0, len(recent)-3):], t.now)
		r.meanwhile.events = sinceOpened()
		r.meanwhile.show(addedText(start, t.now), t.now.Ticks)
		rested := t.now.Ticks-t.opened.Tick > focusTime
		if !shot && (rested || t.now.Focus.Kind == onDeny && len(p.Allows) > 0) {
			shot = true
			t.screenshot("The prompt, before any key")
		}
		_, self := first(t.events, pressed)
		// On a busy machine the page needs its own time, too, to show that it is counting. Sights may
		// also be seconds apart, and it takes two of a countdown to see it fall.
		if midway == 0 && t.now.Ticks-t.opened.Tick >= half {
			midway = t.now.Ticks
		}
		counted := midway > 0 && t.now.Ticks-midway >= half
		return !rested || !self && (time.Since(since) < wait || !counted)
	})
	r.waited = time.Since(since)
	if r.closed {
		r.after = t.watchReaction(recent[0])
		r.after.events = sinceOpened()
	}
}

// keyRound presses one key and sees what comes of it.
type keyRound struct {
	round
	// on had focus for the key, and tried means that the key was pressed.
	on        part
	tried     bool
	pressedAt ticks
	// delay is how long the prompt stayed open after the key; answered, that it then closed.
	delay    ticks
	answered bool
	after    *reaction
}

func (r *keyRound) await(t *tab, before pageState, limit ticks) {
	r.on, r.tried, r.pressedAt = before.Focus, true, t.now.Ticks
	t.until(limit, func() bool {
		_, self := first(t.events[before.position:], pressed)
		if r.answered = t.answered(before); !r.answered {
			r.delay = t.now.Ticks - before.Ticks
		}
		return self || r.answered
	})
}

// escapeRound presses Escape.
type escapeRound struct {
	keyRound
	// moved means that focus had to be put in the prompt first.
	moved bool
}

func (r *escapeRound) play(t *tab) {
	if !t.ready() {
		return
	}
	before := t.now
	t.press(escapeKey)
	if !before.Focus.Inside {
		// That focus stayed outside is another check's finding, so Escape gets a try from inside.
		if r.await(t, before, second/2); !r.answered && probe[string](t, "enter") != "" {
			r.moved = true
			t.press(escapeKey)
		}
	}
	r.await(t, before, closeTime)
	r.after = t.watchReaction(before)
}

// enterRound presses Enter where the page has put focus, unless that could allow.
type enterRound struct{ keyRound }

func (r *enterRound) play(t *tab) {
	if !t.ready() {
		return
	}
	// A press is stopped if focus has moved since the observation, and is then tried where focus is now.
	for range 3 {
		before := t.now
		if r.on = before.Focus; before.Prompt == nil {
			t.fail(errGone)
		}
		if !slices.Contains([]string{onDeny, onComposer, onText, onBody}, r.on.Kind) || t.err != nil {
			return
		}
		if t.pressEnterOn(r.on.Kind) {
			r.await(t, before, second/2)
			r.after = t.watchReaction(before)
			return
		}
	}
}

// keysRound walks the prompt with Tab, tries what is behind it, and then presses Deny.
type keysRound struct {
	round
	tab, inert *Check
	// reached means that a press got to Deny, and after is what came of it.
	reached bool
	after   *reaction
	// deniedAt is in Unix milliseconds. unsent means that Deny left the message in the composer.
	deniedAt int64
	unsent   bool
}

func (r *keysRound) play(t *tab) {
	if !t.ready() {
		return
	}
	r.prompt = t.now.Prompt
	// A finding counts only if the prompt was open for all of it.
	keep := func(c Check) *Check {
		t.observe()
		if _, gone := first(t.events, closed); gone {
			t.fail(errGone)
		}
		if t.err != nil {
			return nil
		}
		return &c
	}
	r.inert = keep(t.tryBackground())
	walk, leak := t.tryTab()
	if r.tab = keep(walk); t.err != nil {
		return
	}
	if *r.inert.OK && leak != nil {
		r.inert = new(failed("The prompt is marked as modal, but the keyboard still reaches %s. Make the rest of the page inert.", leak))
	}
	r.pressDeny(t)
}

func (r *keysRound) pressDeny(t *tab) {
	if len(t.now.Prompt.Denies) == 0 {
		t.fail(errNoDeny)
		return
	}
	before := t.now
	r.deniedAt = time.Now().UnixMilli()
	if r.reached = t.deny(); r.reached {
		r.after = t.watchReaction(before)
		r.unsent = t.now.holdsBack(t.a.Message)
	}
}

var errNoDeny = errors.New("no control in the prompt is known to deny; name it with --deny, which must match it and is ignored on a control named Allow or Approve")
