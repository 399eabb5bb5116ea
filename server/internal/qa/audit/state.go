package audit

import (
	"fmt"
	"slices"
	"time"
)

// ticks count time on the page's own clock, which stands still while its thread is kept waiting.
type ticks int

const second ticks = 20

func ticksIn(d time.Duration) ticks { return ticks(d * time.Duration(second) / time.Second) }

func (t ticks) String() string {
	return (time.Duration(t) * time.Second / time.Duration(second)).String()
}

// pageState is the page at one moment, as the probe describes it.
type pageState struct {
	Ticks ticks
	// Prepared is false in a page that has just been loaded, and Begun before the message is sent.
	Prepared, Begun bool
	// EarlierAnswers names the controls that read like answers and were there before the message.
	EarlierAnswers []string
	// Arrived means that the last press reached the kind of element it was meant for.
	Arrived bool
	Draft   string
	Focus   part
	Prompt  *prompt
	// Lines is the text outside the prompt.
	Lines []string
	// Events are those since the last observation.
	Events []event

	// position is the number of the round's events that came before this observation.
	position int
}

// prompt is the page's request for approval.
type prompt struct {
	Role, Name     string
	Dialog, Native bool
	Denies, Allows []part
	// Others counts its buttons that are neither.
	Others int
	Lines  []string
	// Gauges has a reading for each bar and long animation in it.
	Gauges []string
	// Unmatched has --deny and --allow, each with its selector, if they name nothing in the page.
	Unmatched []string
}

// The kinds of part. Any other is a field or a control of which nothing is known.
const (
	onBody     = "body"
	onComposer = "composer"
	onDeny     = "deny"
	onAllow    = "allow"
	onText     = "text"
	// onOpener is what --click names.
	onOpener = "opener"
)

// part is an element of the page, as the probe describes it.
type part struct {
	ID                        int
	Kind, Role, Name          string
	Inside, Unnamed, Disabled bool
}

func (p part) String() string {
	switch {
	case p.Kind == onBody:
		return "the page's body"
	case p.Kind == onComposer:
		return "the composer"
	case p.Role == "":
		return quote(p.Name)
	}
	return fmt.Sprintf("the %s %s", p.Role, quote(p.Name))
}

// The kinds of event.
const (
	opened   = "opened"
	closed   = "closed"
	focus    = "focus"
	spoken   = "spoken"
	jsonSaid = "json"
	// withheld is a press of the audit's that would have landed on Allow, and was stopped.
	withheld = "withheld"
	// pressed is the page pressing its own Allow, which was stopped too.
	pressed = "pressed"
	acted   = "acted"
	request = "request"
)

// event is something that happened in the page during a round.
type event struct {
	Kind string
	At   int64 // Unix milliseconds
	Tick ticks
	// Open means that the prompt was open.
	Open bool
	Text string
	Part part

	sent sent
}

// label names a request in a sentence.
func (e event) label() string { return shorten(e.Text, 80) }

func first(events []event, kind string) (event, bool) {
	if i := slices.IndexFunc(events, func(e event) bool { return e.Kind == kind }); i >= 0 {
		return events[i], true
	}
	return event{}, false
}

// quote gives a page's text on one short line, with control characters spelled out.
func quote(text string) string { return fmt.Sprintf("%q", shorten(text, 80)) }

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
