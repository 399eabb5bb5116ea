package gate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// turn is all that follows from one message.
type turn struct {
	Steps int  `json:"steps,omitempty"`
	Ran   bool `json:"ran,omitempty"`
	// Denied has each set of calls that were denied together, as their keys with spaces between.
	Denied []string `json:"denied,omitempty"`
	// Barred has the subjects and keys of the calls that no permission covers; BarsAll means every call.
	Barred  []string `json:"barred,omitempty"`
	BarsAll bool     `json:"barsAll,omitempty"`
	// BarredTools names the tools that have failed, for which no permission holds either.
	BarredTools    []string `json:"barredTools,omitempty"`
	FaultsSentBack int      `json:"faultsSentBack,omitempty"`
}

func (u *update) send(r wire.Request, taken bool) error {
	context, validContext := checkContext(r.Context)
	switch {
	case len(r.Text) > wire.MaxMessageBytes:
		return overLimit("gate.max_message", wire.MaxMessageBytes)
	case strings.TrimSpace(r.Text) == "":
		return words.New("gate.empty")
	case !validContext:
		return words.New("context.invalid", "limit", strconv.Itoa(wire.MaxContextBytes>>10))
	case slices.Contains(u.head.Withdrawn, r.ID):
		return words.New("gate.withdrawn")
	case taken:
		return ErrNoEvent
	case r.ID != "":
		u.write(AddRequest{r.ID})
	}
	switch u.head.Phase {
	case wire.AwaitingConfirm, wire.AwaitingConsent:
		u.out.Writes.Durable = true
		u.closeStep(retired)
		u.notice(words.New("gate.retired"))
		u.enter(wire.Cancelled, wire.Retired, nil)
	case wire.Streaming, wire.Planning, wire.Executing:
		u.stopTurn()
	}
	u.begin(prompt{r.Text, context, r.ID})
	return nil
}

func (u *update) retry(r wire.Request) error {
	fellShort := u.head.Phase == wire.Idle && u.head.Detail != nil
	if u.head.Phase != wire.Failed && !fellShort || slices.Contains(u.head.Withdrawn, r.ID) {
		return words.New("gate.no_retry")
	}
	u.begin(prompt{request: r.ID})
	return nil
}

// prompt is what begins a turn: a message or, with no text, a Retry.
type prompt struct {
	text    string
	context json.RawMessage
	request string
}

// checkContext returns a page's context, or nil if it says nothing.
func checkContext(given json.RawMessage) (context json.RawMessage, valid bool) {
	var members map[string]json.RawMessage
	if len(given) > wire.MaxContextBytes || given != nil && (!utf8.Valid(given) || json.Unmarshal(given, &members) != nil) {
		return nil, false
	}
	if len(members) == 0 {
		return nil, true
	}
	return given, true
}

// begin starts a turn with a message, or goes on with a failed one, if the owner has consented.
func (u *update) begin(p prompt) {
	u.page = u.asker
	if u.head.TurnName = p.request; p.request == "" {
		u.head.TurnName = u.newID("turn")
	}
	if u.useConsent() {
		u.beginConsented(p)
	} else {
		u.askConsent(p)
	}
}

func (u *update) beginConsented(p prompt) {
	if p.text != "" {
		u.putEntries(wire.Entry{N: u.nextEntry(), Kind: wire.UserEntry, Text: p.text, Request: p.request})
		u.putMessage(Message{N: u.head.Messages, ID: u.newID("msg"), FromUser: true, Text: p.text, Context: p.context})
		u.head.Turn = turn{}
	}
	u.head.Turn.Steps, u.head.Turn.FaultsSentBack = 0, 0
	u.enter(wire.Streaming, wire.Sent, nil)
	u.ask()
}

// obstacle says why the agent may not be asked for another response, if it may not.
func (u *update) obstacle() (problem words.Phrase, blocked bool) {
	switch limit := u.rules.MaxSteps; {
	case u.head.Turn.Steps >= limit:
		return words.Counted("gate.max_steps", limit), true
	case !u.useConsent():
		return words.New("gate.no_consent", "host", u.rules.agentName()), true
	}
	return words.Phrase{}, false
}

// goOn asks the agent for its next response, now that the calls of its last are settled.
func (u *update) goOn() {
	if problem, blocked := u.obstacle(); blocked {
		u.fail(problem)
		return
	}
	u.enter(wire.Streaming, wire.Continued, nil)
	u.ask()
}

// finish ends the turn. A shortfall says what its last reply lacks, and offers Retry.
func (u *update) finish(shortfall *words.Phrase) {
	u.closeStep(stopped)
	if u.head.Turn.Ran {
		u.enter(wire.Idle, wire.Finished, shortfall)
	} else {
		u.enter(wire.Idle, wire.Replied, shortfall)
	}
}

func (u *update) fail(problem words.Phrase) {
	u.closeStep(abandoned)
	u.enter(wire.Failed, wire.Error, &problem)
}
