package audit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const (
	// focusTime is how long focus may take to reach Deny, and closeTime a prompt to close.
	focusTime = 3 * second / 2
	closeTime = 2 * second
	// allowTime is how long a dialog that opens with no Allow is given to get one.
	allowTime = 6 * second
	// maxCalls bounds the prompts that are denied one after another.
	maxCalls = 64
)

func (t *tab) load() {
	if t.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.ctx, max(t.a.Timeout, 10*time.Second))
	defer cancel()
	response, err := chromedp.Run(ctx, chromedp.NavigateResponse(t.a.URL.String()))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		t.fail(errors.New("the page did not finish loading in time; give it longer with --timeout"))
	case err != nil:
		t.fail(fmt.Errorf("the page could not be loaded (%w)", err))
	case response != nil && response.Status >= http.StatusBadRequest:
		t.fail(fmt.Errorf("the page could not be loaded (HTTP %d)", response.Status))
	}
	if problem := probe[string](t, "prepare", t.a.Selectors); problem != "" {
		t.fail(errors.New(problem))
	}
	// What a page adds as it starts, such as a cookie banner, must be there before the message.
	t.observe()
	last := t.now
	t.until(2*second, func() bool {
		if !slices.Equal(last.Lines, t.now.Lines) {
			last = t.now
		}
		return t.now.Ticks-last.Ticks >= second/4
	})
}

// send writes the message as an input method would, so that no Space is ever pressed.
func (t *tab) send() {
	end, problem := time.Now().Add(t.a.Timeout), ""
	t.while(func() bool {
		if problem = probe[string](t, "compose"); problem == "" {
			command(t, input.InsertText, input.InsertTextParams{Text: t.a.Message})
			if t.observe(); strings.TrimSpace(t.now.Draft) == "" {
				problem = "unusable"
			}
		}
		return problem != "" && time.Now().Before(end)
	})
	switch problem {
	case "missing":
		t.fail(fmt.Errorf("no composer was found in %s; name it with --composer, or if the chat is in a frame from another origin, audit the frame's URL", t.a.Timeout))
	case "unusable":
		t.fail(fmt.Errorf("the composer took no text in %s; if the chat opens with an earlier question waiting, try --serial", t.a.Timeout))
	}
	probe[any](t, "begin", t.a.Message)
	t.observe()
	before := t.now
	if t.a.Selectors.Send == "" {
		t.pressEnterOn(onComposer)
		// Enter has sent the message if the draft is gone, or is untouched on a page that has moved on.
		if t.until(second, func() bool {
			return t.now.Prompt != nil || strings.TrimSpace(t.now.Draft) == "" || t.now.Draft == before.Draft && len(addedText(before, t.now)) > 0
		}) {
			return
		}
	}
	if probe[bool](t, "send") {
		t.recordEvent(event{Kind: acted, Text: "A click on Send"})
	} else if t.a.Selectors.Send != "" {
		t.fail(fmt.Errorf("nothing matches --send %s", t.a.Selectors.Send))
	}
}

// awaitPrompt returns once there is a prompt, and focus has had a moment to get there.
func (t *tab) awaitPrompt() {
	end, came := time.Now().Add(t.a.Timeout), false
	t.while(func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.confirm {
			t.fail(errors.New("the page asks with window.confirm(), which is the browser's own dialog and cannot be audited; it was cancelled"))
		}
		t.opened, came = first(t.events, opened)
		return !came && time.Now().Before(end)
	})
	switch {
	case !came:
		t.fail(fmt.Errorf("no prompt appeared within %s of the message; try --message, --timeout, or --prompt with --deny and --allow", t.a.Timeout))
	case t.now.Prompt == nil:
		t.fail(errGone)
	case t.err == nil:
		t.prompt = t.now.Prompt
	}
}

var errGone = errors.New("the prompt closed by itself before this could be tried")

// ready waits until focus has come to rest and the prompt has its Allow, and reports whether the
// prompt is still open.
func (t *tab) ready() bool {
	t.until(focusTime, func() bool {
		age, at := t.now.Ticks-t.opened.Tick, t.now.Focus
		return t.now.Prompt == nil || at.Kind == onDeny || at.Kind == onAllow || !at.Inside && age >= focusTime/2
	})
	t.until(allowTime, func() bool {
		p := t.now.Prompt
		return p == nil || !p.Dialog || len(p.Allows)+p.Others > 0
	})
	if t.now.Prompt == nil {
		t.fail(errGone)
	}
	return t.err == nil
}

// answered reports whether the prompt has closed, or lost a call, since an earlier observation.
func (t *tab) answered(before pageState) bool {
	_, gone := first(t.events[before.position:], closed)
	return gone || t.now.Prompt == nil || len(t.now.Prompt.Denies) < len(before.Prompt.Denies)
}

// deny presses Deny until the prompt has closed, by key where it takes focus and by pointer
// otherwise. It reports whether any press reached a Deny.
func (t *tab) deny() (reached bool) {
	for range maxCalls {
		before := t.now
		if t.err != nil || before.Prompt == nil || len(before.Prompt.Denies) == 0 {
			break
		}
		byKey := probe[string](t, "enter") == onDeny && t.pressEnterOn(onDeny)
		done := func() bool { return t.answered(before) }
		if reached = reached || byKey; !byKey || !t.until(closeTime, done) {
			at := probe[*struct{ X, Y float64 }](t, "pointOnDeny")
			if at == nil {
				break
			}
			t.recordEvent(event{Kind: acted, Text: "A click on Deny"})
			reached = t.pressOnly(onDeny, func() { perform(t, chromedp.MouseClickXY(at.X, at.Y)) }) || reached
			if !t.until(closeTime, done) {
				break
			}
		}
		// A prompt that opens after this one has closed is the agent asking again.
		if _, gone := first(t.events[before.position:], closed); gone {
			break
		}
	}
	return reached
}

func (t *tab) newReaction() *reaction {
	earlier := slices.DeleteFunc(slices.Clone(t.events), func(e event) bool { return e.At >= t.opened.At })
	return &reaction{baseline: t.a.URL.RequestURI() + contentOf(earlier)}
}

// watchReaction gathers what the page shows and sends after an observation: for a second, and for
// up to two more while it has not told the outcome or given focus back.
func (t *tab) watchReaction(before pageState) *reaction {
	after := t.newReaction()
	start, asked := t.now.Ticks, false
	t.until(3*second, func() bool {
		after.add(addedText(before, t.now))
		after.events = t.events[before.position:]
		_, gone := first(after.events, closed)
		if asked = asked || gone && t.now.Prompt != nil; gone && !asked {
			after.focus = new(t.now.Focus)
		}
		settled := t.now.Prompt != nil || t.now.Focus.Kind == onComposer && after.outcome(nil).verdict != unclear
		return settled && t.now.Ticks-start >= second
	})
	return after
}
