package lab

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxSeconds = 60
	maxTimers  = 32
)

// control is a tester's press, from any window. None of them can answer a proposal.
type control struct {
	Do string `json:"do"`
	// Text is the hold to release, the message to send, or the query of a new run.
	Text string `json:"text"`
	// After puts the control off, so that the tester can get back to the chat first. For is how
	// long a stall or a disconnection lasts. Both are in seconds.
	After float64 `json:"after"`
	For   float64 `json:"for"`
}

var actions = map[string]func(*run, control) error{
	"pause": (*run).pause, "resume": (*run).resume, "step": (*run).step, "release": (*run).releaseHold,
	"stall": (*run).stall, "disconnect": (*run).disconnect, "send": (*run).send, "restart": (*run).restart,
}

// obey carries a control out, or says in the timeline why not. All of this file belongs inside change.
func (r *run) obey(c control) {
	var err error
	switch action := actions[c.Do]; {
	case action == nil:
		err = errors.New("the lab has no such control; reload this window")
	case min(c.After, c.For) < 0 || max(c.After, c.For) > maxSeconds:
		err = fmt.Errorf("give times from 0 to %d seconds", maxSeconds)
	case c.After > 0:
		due := c
		due.After = 0
		if err = r.after(c.After, func() { r.obey(due) }); err == nil {
			r.note(kindLab, fmt.Sprintf("Will %s in %v s", c.Do, c.After))
		}
	default:
		err = action(r, c)
	}
	if err != nil {
		r.record(entry{Kind: kindLab, Text: "Could not " + c.Do, Detail: err.Error()})
	}
}

func (r *run) after(seconds float64, edit func()) error {
	if r.timers == maxTimers {
		return fmt.Errorf("%d controls are waiting already", maxTimers)
	}
	r.timers++
	time.AfterFunc(time.Duration(seconds*float64(time.Second)), func() {
		r.change(func() {
			r.timers--
			edit()
		})
	})
	return nil
}

func (r *run) pause(control) error {
	r.paused = true
	r.note(kindLab, "Paused")
	return nil
}

func (r *run) resume(control) error {
	r.paused = false
	r.note(kindLab, "Resumed")
	return nil
}

// step lets one chunk pass, even a held one, and pauses after it.
func (r *run) step(control) error {
	p := r.current()
	if p == nil {
		return errors.New("nothing is streaming")
	}
	r.paused = true
	p.steps++
	r.note(kindLab, "Stepped")
	return nil
}

// releaseHold goes by name, so that a press meant for one hold does not release the next.
func (r *run) releaseHold(c control) error {
	p := r.current()
	switch {
	case p == nil || !p.held:
		return errors.New("nothing is held")
	case c.Text != "" && c.Text != p.due.Name:
		return fmt.Errorf("the stream is held at %s, not at %s", p.due.Name, c.Text)
	}
	p.held = false
	r.note(kindLab, "Released "+p.due.Name)
	return nil
}

func (r *run) stall(c control) error {
	return r.during(c.For, &r.stalls, "Stalled", "The stall is over")
}

func (r *run) disconnect(c control) error {
	err := r.during(c.For, &r.outages, "Disconnected", "The chat may connect again")
	if err == nil {
		r.hooks.Disconnect(r.conversation)
	}
	return err
}

// during raises a count for a time. Such times may overlap.
func (r *run) during(seconds float64, count *int, begins, ends string) error {
	err := r.after(seconds, func() {
		if *count--; *count == 0 {
			r.note(kindLab, ends)
		}
	})
	if err == nil {
		*count++
		r.note(kindLab, fmt.Sprintf("%s for %v s", begins, seconds))
	}
	return err
}

var errNoChat = errors.New("no window is showing this run's chat")

func (r *run) send(c control) error {
	switch {
	case strings.TrimSpace(c.Text) == "":
		return errors.New("the message is empty")
	case utf8.RuneCountInString(c.Text) > maxText:
		return fmt.Errorf("the message is over %d characters; type it in the chat instead", maxText)
	case r.chats == 0:
		return errNoChat
	}
	r.record(entry{Kind: kindLab, Text: "Second message", Detail: c.Text, Send: c.Text})
	return nil
}

func (r *run) restart(c control) error {
	query, err := url.ParseQuery(c.Text)
	if err != nil {
		return err
	}
	s, err := r.read(query)
	if err != nil {
		return err
	}
	if r.chats == 0 {
		return errNoChat
	}
	r.record(entry{Kind: kindLab, Text: "New run", Detail: s.Query(), Open: s.Query()})
	return nil
}
