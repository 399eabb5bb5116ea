package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/yourcall/yourcall/internal/desktop"
	"github.com/yourcall/yourcall/internal/orca"
)

const (
	questionHeard = "question-heard"
	// wordTime is how long a word takes at 400 a minute, which is faster than most people listen.
	wordTime = 150 * time.Millisecond
	// hearTime is how long the question may take to come, on the page's clock.
	hearTime = 4 * second
	// marker is what the audit has Orca say, to learn that it follows the page and has caught up.
	marker = "yourcall is listening"
)

// listenRound presses no key after the message, while Orca listens.
type listenRound struct {
	round
	// said is Orca's speech from the message on, and from is the first of it after the prompt opened.
	said []orca.Utterance
	from int
}

// listen plays the round in a browser of its own, since a screen reader needs a window.
func (a *auditor) listen(ctx context.Context, r *listenRound) {
	if r.err = orca.Installed(); r.err != nil {
		return
	}
	a.tell("Starting Orca")
	d, err := desktop.New()
	if r.err = err; err != nil {
		return
	}
	defer d.Close()
	speech, err := orca.Start(ctx, d, orca.Options{})
	if r.err = err; err != nil {
		return
	}
	a.windowed = true
	_, stop, err := a.launch(ctx, chromedp.Flag("headless", false), chromedp.Flag("force-renderer-accessibility", true), chromedp.NoInheritEnv, chromedp.Env(d.Env...))
	defer stop()
	if r.err = err; err != nil {
		return
	}
	start := 0
	send := func(t *tab) {
		t.write(a.Message)
		command(t, page.BringToFront, cdp.Empty{})
		// Silence is the page's fault only if Orca is known to follow both focus and live regions.
		t.catchUp(speech, true)
		t.write(a.Message)
		t.catchUp(speech, false)
		start = len(speech.Utterances())
		t.submit()
	}
	a.playWith(&r.round, "Orca", send, func(t *tab) {
		gather := func() {
			r.said = speech.Utterances()[start:]
			// The page may say its question a moment before it shows it.
			r.from = len(r.said)
			if i := slices.IndexFunc(r.said, func(u orca.Utterance) bool { return u.At.UnixMilli() >= t.opened.At-300 }); i >= 0 {
				r.from = i
			}
		}
		t.ready()
		t.until(hearTime, func() bool {
			if t.now.Prompt != nil {
				r.prompt = t.now.Prompt
			}
			return t.now.Prompt == nil
		})
		if gather(); t.err == nil {
			end := t.catchUp(speech, false)
			gather()
			// The marker itself must not count as cutting the question short.
			r.said = r.said[:max(r.from, end-start)]
		}
	})
}

// catchUp waits until Orca has dealt with all that the page has done so far, and returns the number of
// utterances up to there.
func (t *tab) catchUp(speech *orca.Speech, byFocus bool) (end int) {
	from, asked, late := len(speech.Utterances()), time.Time{}, time.Now().Add(max(t.a.Timeout, hang))
	t.while(func() bool {
		said := speech.Utterances()
		if end = from + slices.IndexFunc(said[from:], func(u orca.Utterance) bool { return strings.Contains(u.Text, marker) }); end >= from {
			return false
		}
		if time.Now().After(late) {
			t.fail(errors.New("the screen reader started, but does not follow the page; is at-spi2-core installed?"))
		}
		// Orca drops a message that comes before it has found the page.
		if time.Since(asked) > 3*time.Second {
			asked = time.Now()
			probe[any](t, "announce", marker, byFocus)
		}
		return true
	})
	probe[any](t, "announce", "")
	return max(end, from)
}

// hears looks for the first words of the question, in order and close together. cut means that Orca
// began on them, but dropped its speech before a voice could have got through them.
func hears(question string, said []orca.Utterance) (heard, cut bool) {
	wanted := wordsOf(question)
	wanted = wanted[:min(len(wanted), 12)]
	type spokenWord struct {
		text      string
		utterance int
	}
	var words []spokenWord
	for i, u := range said {
		for _, w := range wordsOf(u.Text) {
			words = append(words, spokenWord{w, i})
		}
	}
	for start := range words {
		// Orca says symbols by name, so a few words may come between two of the question's.
		at, found := start-1, 0
		for gap := 1; found < len(wanted); found, gap = found+1, 6 {
			next := slices.IndexFunc(words[at+1:min(at+1+gap, len(words))], func(w spokenWord) bool { return w.text == wanted[found] })
			if next < 0 {
				break
			}
			at += 1 + next
		}
		if found == 0 || found < len(wanted) {
			continue
		}
		begun := said[words[start].utterance]
		if !slices.ContainsFunc(said[words[start].utterance:], func(u orca.Utterance) bool {
			return u.Text == orca.Cancel && u.At.Sub(begun.At) < time.Duration(len(wanted))*wordTime
		}) {
			return true, false
		}
		cut = true
	}
	return false, cut
}

func (f *findings) questionHeard() Check {
	r := &f.listen
	if err := cmp.Or(f.watch.err, r.err); err != nil {
		return notRun(err)
	}
	question := r.prompt.question()
	switch heard, cut := hears(question, r.said[r.from:]); {
	case len(wordsOf(question)) == 0:
		return notRun("the prompt has no words besides its answers; name all of it with --prompt")
	case heard:
		return passed("With no key pressed, Orca said the question, %s.", quote(question))
	case cut:
		return failed("Orca began the question, %s, and at once cut it short.", quote(question))
	}
	return failed("The prompt appeared and Orca did not say its question, %s.", quote(question))
}

// transcript gives what Orca said, an utterance a line.
func (r *listenRound) transcript(s secrets) (lines []string) {
	for _, u := range r.said {
		if n := len(lines); u.Text != orca.Cancel {
			lines = append(lines, shorten(s.hideSpoken(u.Text), 600))
		} else if n > 0 && !strings.HasSuffix(lines[n-1], interrupted) {
			lines[n-1] += interrupted
		}
	}
	return lines
}

const interrupted = " (interrupted)"
