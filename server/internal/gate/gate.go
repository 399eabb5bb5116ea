// Package gate decides what happens in a conversation. A gated call runs only after its owner's Allow
// or under a permission that they granted, and at most once.
//
// The gate is pure. Update takes a state, a command and the time, and returns the next state with
// what to store, what to tell the widgets and what to do. It has no lock, clock, file or socket:
// package runner supplies those.
package gate

import (
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// State is one conversation, as far as deciding needs it. It is a value: Update never changes the
// state that it is given, so a caller that cannot store the outcome just keeps the old one.
type State struct {
	head        Head
	rules       *Rules
	page        *PageTools
	id, owner   string
	permissions permissions
	history     history
	work        work
	// following means that any work which goes on is another server's.
	following bool

	// remote holds the allowed calls whose results the agent's backend still owes.
	remote []*Call
	// stopping holds the calls that were told to stop and have not returned.
	stopping []*Call
	// undoing holds the calls whose Undo is under way.
	undoing []*Call
	// stoppedResponses holds the responses that were told to stop and have not returned.
	stoppedResponses []stoppedResponse

	// heldDeny is the ID of a Deny that awaits its GoOn. Any change of phase, or a Stop, ends that wait.
	heldDeny *string

	// New IDs are made from the seed and a count, since the gate has no random numbers of its own.
	seed    string
	idsMade int
}

// Outcome is what follows from a command. The runner stores the Writes, then publishes the Events,
// then carries out the Effects. If it cannot store them, none of it has happened.
type Outcome struct {
	Writes  Writes
	Events  []wire.Event
	Effects []Effect
	// Err is a words.Phrase if the command was rejected, or ErrNoEvent or ErrDamaged. The rest of the
	// outcome holds all the same: a question may have expired just before its answer came.
	Err error
	// ClosesQuestion is set if the command closes a question with no Allow. See Interrupted.
	ClosesQuestion bool
}

var (
	// ErrNoEvent means that a request was taken but causes no event, so it needs an acknowledgement.
	ErrNoEvent = errors.New("the request causes no event")
	// ErrDamaged means that something read from the store is not what was written.
	ErrDamaged = errors.New("the journal is damaged")
)

// Update decides what a command does at a time.
func (s State) Update(command Command, now time.Time) (State, Outcome) {
	u := &update{State: s.clone(), now: now}
	u.out.Err = command.apply(u)
	if u.sharedPermissionsChanged {
		u.out.Effects = slices.Insert(u.out.Effects, 0, Effect(SharePermissions{u.by}))
	}
	if u.permissionsChanged {
		u.out.Events = slices.Insert(u.out.Events, 0, wire.Event{Type: wire.PermissionsChanged, By: u.by, Permissions: u.permissions.list()})
		u.by = ""
		u.recheck()
	}
	if u.headChanged && (u.Begun() || u.erased) {
		u.out.Writes.Head, u.out.Writes.Wake = u.storedHead(), u.storedWake()
	}
	return u.State, u.out
}

// WakeAt is when the state next needs a Tick, or zero for never.
func (s State) WakeAt() time.Time {
	var first time.Time
	for _, at := range []time.Time{s.work.flushAt, s.work.showAt, s.deadlineAt()} {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// clone copies all that an update changes in place. Every other slice and map is replaced whole.
func (s State) clone() State {
	s.head.Step, s.remote = s.head.Step.clone(), cloneCalls(s.remote)
	if s.head.Reply != nil {
		s.head.Reply = new(*s.head.Reply)
	}
	return s
}

// update is an Update in progress: the next state, and the outcome so far.
type update struct {
	State
	out Outcome
	now time.Time
	// by is the ID of the request that the events answer.
	by string
	// asker has the tools of the tab that made the request.
	asker *PageTools

	headChanged, erased                          bool
	permissionsChanged, sharedPermissionsChanged bool
}

func (u *update) write(row Write) {
	u.out.Writes.Rows, u.headChanged = append(u.out.Writes.Rows, row), true
}

func (u *update) emit(event wire.Event) {
	event.By = u.by
	u.out.Events = append(u.out.Events, event)
}

func (u *update) do(effect Effect) { u.out.Effects = append(u.out.Effects, effect) }

// unprompted runs change so that its events do not pass for the answer to the current request.
func (u *update) unprompted(change func()) {
	by := u.by
	u.by = ""
	change()
	u.by = by
}

// enter changes the phase, or announces it again with a changed proposal.
func (u *update) enter(phase wire.Phase, reason wire.Reason, detail *words.Phrase) {
	u.flushText()
	h := &u.head
	h.Phase, h.Reason, h.Detail, u.headChanged, u.heldDeny = phase, reason, detail, true, nil
	if phase != wire.AwaitingConsent && h.Consent != nil {
		if phase != wire.Streaming { // its message was not sent
			u.withdraw(h.Consent.Request)
		}
		h.Consent, h.ConsentContext = nil, nil
	}
	u.emit(wire.Event{Type: wire.StateChanged, State: u.shownState(u.now)})
}

func (u *update) newID(kind string) string {
	u.idsMade++
	sum := sha256.Sum256([]byte(u.seed + " " + strconv.Itoa(u.idsMade)))
	return kind + "_" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:26])
}

// with returns a list with one more item. Unlike append, it never changes the memory of the old list.
func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// without returns a list without its item at an index, and leaves the old list as it is.
func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }
