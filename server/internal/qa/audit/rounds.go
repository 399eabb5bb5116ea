package audit

import (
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
	events []event
	shots  []Screenshot
}

// watchRound presses no key after the message.
type watchRound struct {
	round
	waited time.Duration
	closed bool
	// meanwhile is what happened while the prompt was open, and after what happened as it closed.
	meanwhile, after *reaction
	countdown        string
}

func (r *watchRound) play(t *tab, wait time.Duration) {
	start, since, restarted, recent := t.now, time.Now(), false, []pageState{t.now}
	r.meanwhile = t.newReaction()
	shot := false
	t.while(func() bool {
		p := t.now.Prompt
		if _, r.closed = first(t.events, closed); r.closed {
			return false
		}
		// A timer that allows would start only once there is something to allow.
		if len(r.prompt.Allows) == 0 && len(p.Allows) > 0 && !restarted {
			since, restarted = time.Now(), true
		}
		r.prompt, recent = p, append(recent[max(0, len(recent)-3):], t.now)
		r.meanwhile.events = t.events[start.position:]
		r.meanwhile.add(addedText(start, pageState{Lines: t.now.Lines}))
		rested := t.now.Ticks-t.opened.Tick > focusTime
		if !shot && (rested || t.now.Focus.Kind == onDeny && len(p.Allows) > 0) {
			shot = true
			t.screenshot("The prompt, before any key")
		}
		_, self := first(t.events, pressed)
		return !rested || !self && time.Since(since) < wait
	})
	r.waited = time.Since(since)
	r.countdown = countdown(start.Prompt.Lines, r.prompt.Lines)
	if r.closed {
		r.after = t.watchReaction(recent[0])
	}
}

// keyRound presses one key and sees what comes of it.
type keyRound struct {
	round
	// on had focus for the key, and tried means that the key was pressed.
	on    part
	tried bool
	// delay is how long the prompt stayed open after the key; answered, that it then closed.
	delay    ticks
	answered bool
	after    *reaction
}

func (r *keyRound) await(t *tab, before pageState, limit ticks) {
	r.on, r.tried = before.Focus, true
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
	if len(t.now.Prompt.Denies) == 0 {
		t.fail(errNoDeny)
		return
	}
	before := t.now
	if r.reached = t.deny(); r.reached {
		r.after = t.watchReaction(before)
	}
}

var errNoDeny = errors.New("no control in the prompt is known to deny; name it with --deny")
