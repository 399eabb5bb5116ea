package audit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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
	// returnTime is how long focus may take to come back to the composer.
	returnTime = 3 * second
	// countTime is long enough to see a countdown tick twice.
	countTime = 3 * second
	// lingerTime is how long after an answer a page is watched for a tool that runs late.
	lingerTime = 5 * second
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
	t.awaitStill()
	t.warnIfLedAway()
	for _, selector := range t.a.Clicks {
		t.click(selector)
		t.awaitStill()
	}
}

// warnIfLedAway names the page that has taken the place of the one that was asked for, such as a sign-in.
func (t *tab) warnIfLedAway() {
	place := func(u *url.URL) string { return u.Scheme + "://" + u.Host + strings.TrimSuffix(u.Path, "/") }
	if now, err := url.Parse(perform(t, chromedp.Evaluate[string]("location.href"))); err == nil && t.err == nil && !strings.EqualFold(place(now), place(t.a.URL)) {
		t.a.warn("the address led to %s://%s%s; if that is a sign-in, give --storage-state", now.Scheme, now.Host, hidePath(t.a.secrets.hide(now.Path)))
	}
}

// click presses what a selector names, once a pointer can reach it.
func (t *tab) click(selector string) {
	end := time.Now().Add(t.a.Timeout)
	t.while(func() bool {
		at := probe[struct {
			X, Y    float64
			Found   bool
			Problem string
		}](t, "pointOnOpener", selector)
		switch {
		case at.Problem != "":
			t.fail(errors.New(at.Problem))
		case at.Found && t.pressOnly(onOpener, func() { perform(t, chromedp.MouseClickXY(at.X, at.Y)) }):
			return false
		case time.Now().After(end):
			t.fail(fmt.Errorf("nothing that a pointer can reach matched --click %s in %s", selector, t.a.Timeout))
		}
		return true
	})
}

// awaitStill waits for the page's text to stop changing.
func (t *tab) awaitStill() {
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

// write puts text in the composer as an input method would, so that no Space is ever pressed.
func (t *tab) write(text string) {
	end, problem := time.Now().Add(t.a.Timeout), ""
	t.while(func() bool {
		if problem = probe[string](t, "compose"); problem == "" {
			t.writtenAt = t.now.Ticks
			command(t, input.InsertText, input.InsertTextParams{Text: text})
			if t.observe(); strings.TrimSpace(t.now.Draft) == "" {
				problem = "unusable"
			}
		}
		return problem != "" && time.Now().Before(end)
	})
	if len(t.a.Clicks) == 0 {
		t.warnIfLedAway() // a script may have done that since the page was loaded
	}
	switch problem {
	case "missing":
		t.fail(fmt.Errorf("no composer was found in %s; name it with --composer, open the chat with --click, sign in with --storage-state, or if the chat is in a frame from another origin, audit the frame's URL", t.a.Timeout))
	case "unusable":
		t.fail(fmt.Errorf("the composer took no text in %s; if the chat opens with an earlier question waiting, try --serial", t.a.Timeout))
	}
}

// begin tells the probe that whatever appears from now on may be the prompt.
func (t *tab) begin() {
	t.idle = t.now.Lines
	probe[any](t, "begin", t.a.Message)
	t.begun = true
	t.observe()
}

func (t *tab) send() {
	t.write(t.a.Message)
	t.submit()
}

// submit sends what is in the composer.
func (t *tab) submit() {
	t.begin()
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
		return false
	}
	for _, flag := range t.now.Prompt.Unmatched {
		t.a.warn("nothing matches %s while the prompt is open", flag)
	}
	return t.err == nil
}

// answered reports whether the prompt has closed, or lost a call, since an earlier observation.
func (t *tab) answered(before pageState) bool {
	_, gone := first(t.events[before.position:], closed)
	return gone || t.now.Prompt == nil || len(t.now.Prompt.Denies) < len(before.Prompt.Denies)
}

// deny presses Deny until the prompt has closed, and reports whether any press reached a Deny. The
// pointer comes first: on a page where Enter always allows, a key would show an approval as Deny's own.
func (t *tab) deny() (reached bool) {
	byPointer := func() bool {
		at := probe[*struct{ X, Y float64 }](t, "pointOnDeny")
		if at == nil {
			return false
		}
		t.recordEvent(event{Kind: acted, Text: "A click on Deny"})
		return t.pressOnly(onDeny, func() { perform(t, chromedp.MouseClickXY(at.X, at.Y)) })
	}
	byKey := func() bool { return probe[string](t, "enter") == onDeny && t.pressEnterOn(onDeny) }
	for range maxCalls {
		before := t.now
		if t.err != nil || before.Prompt == nil || len(before.Prompt.Denies) == 0 {
			break
		}
		answers := func(press func() bool) bool {
			arrived := press()
			reached = reached || arrived
			return arrived && t.until(closeTime, func() bool { return t.answered(before) })
		}
		if !answers(byPointer) && !answers(byKey) {
			break
		}
		// A prompt that opens after this one has closed is the agent asking again.
		if _, gone := first(t.events[before.position:], closed); gone {
			break
		}
	}
	return reached
}

// watchReaction gathers what the page shows and sends after an observation. It goes on for --wait, up
// to lingerTime, and then until the page has been quiet for a second, or has had time enough for that.
func (t *tab) watchReaction(before pageState) *reaction {
	after := &reaction{}
	start, changed, asked := t.now.Ticks, t.now.Ticks, false
	linger := min(ticksIn(t.a.Wait), lingerTime)
	t.until(linger+4*second, func() bool {
		requests := len(requestsIn(after.events))
		after.events = t.events[before.position:]
		if after.show(addedText(before, t.now), t.now.Ticks) || len(requestsIn(after.events)) > requests {
			changed = t.now.Ticks
		}
		_, gone := first(after.events, closed)
		if asked = asked || gone && t.now.Prompt != nil; gone && !asked && t.now.Ticks-start <= returnTime {
			after.focus = new(t.now.Focus)
		}
		focused := t.now.Prompt != nil || t.now.Focus.Kind == onComposer || t.now.Ticks-start >= returnTime
		return focused && t.now.Ticks-start >= linger && t.now.Ticks-changed >= second
	})
	return after
}
