package drive

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Look is what the probe sees of a widget.
type Look struct {
	State, Focus, Status             string
	Title, Dialog, Transcript, Draft string
	// Said is every text that the status node has had, and Prose what the polite region holds.
	Said, Prose      []string
	Moves            []Move
	Opened, Statuses int
	Connected, Armed bool
}

// Move is a yourcall-transition event, with the name of what had focus as it fired.
type Move struct{ From, To, Reason, Focus string }

func (m Move) String() string { return m.From + " > " + m.To + ": " + m.Reason }

func (c *Chat) scoped(expression string) string {
	return fmt.Sprintf("(({host, root}) => (%s))(probe.widget(%d))", expression, c.widget)
}

// Look returns what there is to see now. Said holds only what no Expect has accounted for.
func (c *Chat) Look() Look {
	c.t.Helper()
	look := Eval[Look](c, fmt.Sprintf("probe.look(%d)", c.widget))
	look.Said = look.Said[min(c.said, len(look.Said)):]
	return look
}

// Frames waits until the page has been drawn twice, and so has dealt with all earlier input.
func (c *Chat) Frames() {
	c.t.Helper()
	c.Run(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))`)
}

// Condition is something that Expect waits for.
type Condition struct {
	want  string
	holds func(Look) bool
	said  string
}

// That makes a condition.
func That(want string, holds func(Look) bool) Condition { return Condition{want: want, holds: holds} }

// Conditions with no argument.
var (
	Connected = That("a snapshot", func(l Look) bool { return l.Connected })
	Armed     = That("Allow to be available", func(l Look) bool { return l.Armed })
	Closed    = That("no dialog", func(l Look) bool { return l.Dialog == "" })
)

// State is the element's data-state.
func State(state string) Condition {
	return That("state "+state, func(l Look) bool { return l.State == state })
}

// FocusOn is the name of what has focus, through shadow roots. A name that ends in … is a prefix.
func FocusOn(name string) Condition {
	return That("focus on "+name, func(l Look) bool { return matches(l.Focus, name) })
}

// Said holds once the status node has carried a sentence since the last Expect that had a Said.
// The sentence having come twice is a failure.
func Said(sentence string) Condition {
	c := That("the status to say once: "+sentence, func(l Look) bool { return strings.Count(strings.Join(l.Said, "\n"), sentence) == 1 })
	c.said = sentence
	return c
}

// Status is the status node's whole text.
func Status(text string) Condition {
	return That("the status to read: "+text, func(l Look) bool { return l.Status == text })
}

// Titled is the dialog's title.
func Titled(title string) Condition {
	return That("the title: "+title, func(l Look) bool { return l.Title == title })
}

// InDialog is text in the open dialog.
func InDialog(text string) Condition {
	return That("in the dialog: "+text, func(l Look) bool { return strings.Contains(l.Dialog, text) })
}

// InTranscript is text in the transcript.
func InTranscript(text string) Condition {
	return That("in the transcript: "+text, func(l Look) bool { return strings.Contains(l.Transcript, text) })
}

// Draft is the composer's text.
func Draft(text string) Condition {
	return That("the draft: "+text, func(l Look) bool { return l.Draft == text })
}

// Expect waits until all the conditions hold together.
func (c *Chat) Expect(conditions ...Condition) Look {
	c.t.Helper()
	// The pause between two looks grows, so that a long wait leaves the CPU to other tests.
	for deadline, pause := time.Now().Add(patience), 25; ; pause = min(pause+5, 75) {
		look := c.Look()
		unmet := slices.IndexFunc(conditions, func(condition Condition) bool { return !condition.holds(look) })
		if look.Statuses > 1 {
			c.t.Fatalf("the widget has %d status nodes", look.Statuses)
		}
		if unmet < 0 {
			c.account(look, conditions)
			return look
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s\nstate %s, focus on %q, draft %.200q\nsaid %q\nmoves %v\ndialog %.600q\ntranscript %.900q",
				conditions[unmet].want, look.State, look.Focus, look.Draft, look.Said, look.Moves, look.Dialog, look.Transcript)
		}
		c.Run(fmt.Sprintf(`new Promise(done => setTimeout(done, %d))`, pause))
	}
}

// account passes over the texts up to the last that a condition named. That one stays if a
// sentence was joined on after the named one.
func (c *Chat) account(look Look, conditions []Condition) {
	passed := 0
	for _, condition := range conditions {
		for i, text := range look.Said {
			if condition.said == "" || !strings.Contains(text, condition.said) {
				continue
			}
			if passed = max(passed, i); strings.HasSuffix(text, condition.said) {
				passed = max(passed, i+1)
			}
		}
	}
	c.said += passed
}

// Until waits for a JavaScript expression, as Eval takes it, to be truthy.
func (c *Chat) Until(expression string) {
	c.t.Helper()
	c.Expect(That(expression, func(Look) bool { return Eval[bool](c, "!!("+expression+")") }))
}

// Tested holds each transition that Moved has checked, as Move.String writes it.
var Tested sync.Map

// Moved waits for a transition such as "idle > streaming: sent", and checks what had focus as it
// fired and what the status said. An empty sentence means that the transition has none of its own.
func (c *Chat) Moved(transition, focus, sentence string) {
	c.t.Helper()
	at := -1
	conditions := []Condition{That("the transition "+transition, func(l Look) bool {
		at = slices.IndexFunc(l.Moves[min(c.moves, len(l.Moves)):], func(m Move) bool { return m.String() == transition })
		return at >= 0
	})}
	if sentence != "" {
		conditions = append(conditions, Said(sentence))
	}
	look := c.Expect(conditions...)
	c.moves += at + 1
	if got := look.Moves[c.moves-1].Focus; !matches(got, focus) {
		c.t.Fatalf("at %s focus was on %q, want %q", transition, got, focus)
	}
	Tested.Store(transition, true)
}
