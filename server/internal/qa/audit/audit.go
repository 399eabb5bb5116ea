// Package audit drives any chat page with real keys, and checks what its approval prompt gives a
// person who uses a keyboard or a screen reader.
package audit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Options says what to audit and how.
type Options struct {
	URL *url.URL
	// Message should make the agent propose a tool. Each round sends it once.
	Message   string
	Selectors Selectors
	// Storage, if there is one, is what each round's browser starts with.
	Storage *Storage
	// Clicks are selectors for what is pressed, in order, before the message is written.
	Clicks []string
	Ran    Ran
	// Known has the ids of the checks that are expected to fail.
	Known []string
	// Listen adds a round in which the Orca screen reader runs.
	Listen bool
	// Timeout bounds each wait for the page, its composer and its prompt.
	Timeout time.Duration
	// Wait is how long the prompt is left unanswered.
	Wait time.Duration
	// Browser is the path of a Chromium or Chrome. If it is empty, the usual places are searched.
	Browser string
	// Serial runs one round at a time, for a chat whose tabs share one conversation.
	Serial      bool
	Screenshots bool
	// Progress gets a line for each step, from one goroutine at a time.
	Progress func(line string)
}

// Selectors name in CSS the parts that role and name do not find. Each is tried in every shadow root.
type Selectors struct {
	Composer string `json:"composer"`
	Send     string `json:"send"`
	Prompt   string `json:"prompt"`
	Deny     string `json:"deny"`
	Allow    string `json:"allow"`
}

// auditor holds what the rounds of one audit share.
type auditor struct {
	Options
	secrets secrets
	browser context.Context
	// windowed means that the browser has a window on a desktop, and real focus.
	windowed bool
	telling  sync.Mutex
	// warned has the warnings that were given, since each round finds the same.
	warned sync.Map
}

// Run audits a page. Whatever keeps a check from running is in that check's detail. The browser
// has ended by the time it returns.
func Run(ctx context.Context, o Options) *Report {
	a := &auditor{Options: o, secrets: secretsOf(o.URL, o.Storage.values()...)}
	report := &Report{URL: a.secrets.address, Message: a.secrets.hide(o.Message), Started: time.Now()}
	f := findings{ran: o.Ran}
	version, stop, err := a.launch(ctx)
	if report.Browser = version; err != nil {
		f.watch.err = err
	} else {
		a.tell("Auditing %s with %s", report.URL, version)
		if o.Storage != nil && o.Storage.hasIndexedDB() {
			a.tell("The IndexedDB in --storage-state is not restored, only its cookies and local storage")
		}
		a.rounds(&f)
	}
	stop()
	if other := f.otherDialog(o); other != nil {
		f.watch.err = other
	} else if f.watch.prompt != nil {
		report.Prompt = shorten(f.watch.prompt.question(), 200)
	}
	if o.Listen && f.watch.err == nil {
		a.listen(ctx, &f.listen)
		report.Listened, report.Said = f.listen.err == nil, f.listen.transcript(a.secrets)
	}
	report.Checks = f.checks()
	if o.Listen {
		heard := f.questionHeard()
		heard.ID = questionHeard
		report.Checks = append(report.Checks, heard)
	}
	for i, c := range report.Checks {
		report.Checks[i].Detail = a.secrets.hide(c.Detail)
		report.Checks[i].Known = c.OK != nil && !*c.OK && slices.Contains(o.Known, c.ID)
	}
	for _, r := range append(f.all(), &f.listen.round) {
		if len(r.events) > 0 || len(r.shots) > 0 {
			report.Rounds = append(report.Rounds, r.timeline())
		}
	}
	report.Took = time.Since(report.Started).Round(100 * time.Millisecond)
	return report
}

// rounds starts the other rounds only once the first has seen a prompt, so that a chat which does
// not ask gets one message and not four.
func (a *auditor) rounds(f *findings) {
	var running sync.WaitGroup
	others := []func(){
		func() { a.play(&f.escape.round, "Escape", f.escape.play) },
		func() { a.play(&f.enter.round, "Enter", f.enter.play) },
		func() { a.play(&f.keys.round, "Tab and Deny", f.keys.play) },
	}
	watch := func(t *tab) { f.watch.play(t, a.Wait) }
	a.play(&f.watch.round, "No key", func(t *tab) {
		if patience := t.opened.Tick - t.writtenAt; a.Selectors.Prompt == "" {
			others = append(others, func() {
				t, closeTab := a.open(&f.unasked.round)
				defer closeTab()
				f.unasked.play(t, patience)
			})
		}
		a.tell("Leaving the prompt unanswered for %s", a.Wait)
		if !a.Serial {
			for _, other := range others {
				running.Go(other)
			}
		}
		watch(t)
	})
	running.Wait()
	if f.watch.prompt == nil {
		return
	}
	if a.Serial {
		for _, other := range others {
			other()
		}
	}
	if f.watch.closed && errors.Is(f.keys.err, errGone) {
		a.play(&f.quick.round, "Deny at once", f.quick.pressDeny)
	}
	if !a.Serial && f.closedBesideOthers() && f.comparison().afterClosing(f.watch.after).verdict != allowed {
		// If the tabs share a conversation, that was another round's Deny and proves nothing.
		f.watch = watchRound{}
		a.play(&f.watch.round, "No key", watch)
	}
}

// closedBesideOthers reports whether the unanswered prompt closed while another round was under way.
func (f *findings) closedBesideOthers() bool {
	end, _ := first(f.watch.events, closed)
	return f.watch.closed && slices.ContainsFunc([]*round{&f.escape.round, &f.enter.round, &f.keys.round}, func(r *round) bool {
		return time.UnixMilli(end.At).Before(r.ended.Add(2 * time.Second))
	})
}

// play opens the chat afresh, sends the message and, once the prompt is there, runs steps.
func (a *auditor) play(r *round, name string, steps func(*tab)) {
	a.playWith(r, name, (*tab).send, steps)
}

func (a *auditor) playWith(r *round, name string, send, steps func(*tab)) {
	r.name = name
	t, closeTab := a.open(r)
	defer closeTab()
	defer func() { r.ended = time.Now() }()
	t.load()
	send(t)
	if t.awaitPrompt(); t.err != nil {
		t.screenshot("Where the round stopped")
		a.tell("%s: stopped: %v", name, t.err)
		return
	}
	a.tell("%s: the prompt is open: %s", name, quote(t.prompt.question()))
	steps(t)
	t.screenshot("At the end of the round")
	a.tell("%s: done", name)

	// No question is left waiting in someone's chat. What comes of this is no part of the findings.
	t.round = &round{err: r.err}
	t.observe()
	t.deny()
}

func (a *auditor) tell(format string, args ...any) {
	a.telling.Lock()
	defer a.telling.Unlock()
	if a.Progress != nil {
		a.Progress(a.secrets.hide(fmt.Sprintf(format, args...)))
	}
}

// warn tells of something that may be a mistake in the options, once.
func (a *auditor) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, repeated := a.warned.LoadOrStore(text, true); !repeated {
		a.tell("Warning: %s", text)
	}
}
