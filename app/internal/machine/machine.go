// Package machine decides the widget's state, focus and speech. It is pure: an event goes in, the
// next machine and its effects come out, and it knows no DOM and no clock.
package machine

import (
	"slices"
	"strconv"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// State is what the element shows as data-state.
type State string

// The states: the server's phases, and AwaitingReview, which stands in for AwaitingConfirm while
// the person is typing.
const (
	Idle            = State(wire.Idle)
	AwaitingConsent = State(wire.AwaitingConsent)
	Streaming       = State(wire.Streaming)
	Planning        = State(wire.Planning)
	AwaitingReview  = State("awaiting_review")
	AwaitingConfirm = State(wire.AwaitingConfirm)
	Executing       = State(wire.Executing)
	Cancelled       = State(wire.Cancelled)
	Failed          = State(wire.Failed)
)

// Reasons for a transition that the server has no word for.
const (
	Reviewed wire.Reason = "reviewed" // the person opened the dialog
	Resumed  wire.Reason = "resumed"  // a snapshot put the widget where the conversation is
	Cleared  wire.Reason = "cleared"  // another conversation was opened
)

// Busy reports whether the agent is at work, and can be stopped.
func (s State) Busy() bool { return s == Streaming || s == Planning || s == Executing }

// Modal reports whether the dialog is open.
func (s State) Modal() bool { return s == AwaitingConfirm || s == AwaitingConsent }

// Resting reports whether the composer can send.
func (s State) Resting() bool { return s == Idle || s == Cancelled || s == Failed }

// Options are the host's choices.
type Options struct {
	TypeAhead bool
	Speak     Speech
	// Context is a JSON object, as text, that goes with each message.
	Context string
}

// Machine holds a widget's state, and decides its focus and speech. Update never changes the value
// that it is called on.
type Machine struct {
	Options
	State    State
	Link     Link
	Question Question // in the three awaiting states

	name         string // starts each request's ID
	requests     int
	conversation string
	server       wire.State // the last that the server reported
	gotSnapshot  bool       // a snapshot has come
	outbox       []outgoing // messages that the server has not confirmed
	drafting     bool       // the person has typed on during this turn
	unsentReason string     // what the dialog's Reason holds
	refusals     refusals
	sideRequests []SideRequest // each Undo or Delete that the server has not confirmed
	retryID      string        // a Retry that the server has not confirmed
	outdatedID   string        // a request about a closed question; its rejection is not announced
	linkProblem  words.Phrase  // why the link is down
	epoch        int           // counts changes of the dialog's content
	prose        prose
	reply        replyPlace
	silence      silence
	onSwitch     words.Phrase // what the next Switched says
}

// New returns an idle machine. The name must be unguessable, since request IDs are made from it.
func New(name string, options Options) Machine {
	return Machine{Options: options, State: Idle, name: name}
}

// step is a copy of the machine, and the effects so far, during one Update.
type step struct {
	Machine
	effects []Effect
}

// Update returns the machine after an event, and what must be done for it, in order.
func (m Machine) Update(event Event) (Machine, []Effect) {
	s := step{Machine: m}
	event.apply(&s)
	if received, ok := event.(Received); ok {
		s.restartSilence(received, m)
	}
	s.rescueReason(m.Question)
	s.keepOpenTurns()
	if r := &s.refusals; r.changed {
		// This goes first, so that a no is stored even if the page dies while it is being sent.
		s.effects, r.changed = slices.Insert(s.effects, 0, Effect(StoreRefusals{r.kept, r.unconfirmedAllows, r.open})), false
	}
	return s.Machine, s.effects
}

func (s *step) do(effects ...Effect) { s.effects = append(s.effects, effects...) }

func (s *step) say(key string) { s.do(Say{Phrase: words.New(key)}) }

// sayTransient says something that is true only in the current state.
func (s *step) sayTransient(phrase words.Phrase) { s.do(Say{Phrase: phrase, Transient: true}) }

// withNewID gives a request its ID.
func (s *step) withNewID(request wire.Request) wire.Request {
	s.requests++
	request.ID = s.name + "-" + strconv.Itoa(s.requests)
	return request
}

func (s *step) request(request wire.Request) string {
	request = s.withNewID(request)
	if request.Type == wire.Answer || request.Type == wire.AnswerHost { // a no goes through refuse
		s.refusals.unconfirmedAllows, s.refusals.changed = append(slices.Clip(s.refusals.unconfirmedAllows), request.ID), true
	}
	s.do(Request{request})
	return request.ID
}

// enter changes the state, and opens or closes the dialog to match.
func (s *step) enter(to State, reason wire.Reason) {
	from := s.State
	if from == to {
		return
	}
	s.State = to
	s.drafting = s.drafting && !to.Resting()
	if from.Modal() {
		s.do(CloseDialog{})
	}
	if to.Modal() {
		s.do(OpenDialog{})
		s.startSettling()
	} else if to != AwaitingReview {
		s.Question = Question{}
	}
	s.do(Transition{From: from, To: to, Reason: reason})
}
