package machine

import (
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Event is something that happened.
type Event interface{ apply(*step) }

// From the server and the socket.
type (
	// Received is a message from the server.
	Received struct {
		wire.Event
		// Typing means that a dialog would take keys meant for something else.
		Typing bool
	}
	// Lost means that the socket closed or could not be opened.
	Lost struct {
		Why words.Phrase
		// Final means that no new attempt follows.
		Final bool
	}
	// Reconnecting means that the socket is being replaced on purpose.
	Reconnecting struct{}
	// Switched names the conversation that the widget shows from now on.
	Switched struct{ Conversation string }
)

// From the person and the host, outside the dialog.
type (
	// Submitted is Enter in the composer, or its Send button.
	Submitted struct{ Text string }
	// DraftBegun is a printable key other than Space in the composer.
	DraftBegun struct{}
	// Posted is a message from the host's send() or a suggestion; the draft is left alone.
	Posted struct{ Text string }
	// Stopped is Stop, Cancel planning or Cancel remaining.
	Stopped struct{}
	// Retried is Retry.
	Retried struct{}
	// ReviewAsked is Review.
	ReviewAsked struct{}
	// SideRequest is Undo, Delete, Revoke or "Show earlier messages", none of which changes the state.
	// Done is the key of the sentence for its success.
	SideRequest struct {
		Request wire.Request
		Done    string
	}
	// ControlGone means that the control that had focus was just removed.
	ControlGone struct{ InPermissions bool }
	// Told is news that changes nothing but the status. Key names its sentence.
	Told struct{ Key string }
	// Announced is Told, for a sentence with values that is true only for now.
	Announced struct{ Phrase words.Phrase }
	// Configured is a change of the host's options.
	Configured struct{ Options }
)

// From the dialog.
type (
	// Denied is a call's Deny or, with no Call, Deny all or a script's close().
	Denied struct {
		Call, Reason string
		// SendFault is set by "Deny and tell the agent".
		SendFault bool
	}
	// Escaped is the Escape key.
	Escaped struct{ Reason string }
	// Allowed is a call's Allow or, with no Call, "Allow listed tools".
	Allowed struct {
		Call   string
		Reason string // for the calls that were denied
		ByKey  bool
		// At is when the press began, on the clock of Shown.
		At time.Duration
	}
	// Read means that a payload got focus, that its call's heading came on screen or, with neither
	// of those, that its end came on screen.
	Read struct {
		Call, Digest     string
		Focused, Heading bool
	}
	// Unfolded is Change, on a call that has been answered.
	Unfolded struct{ Call string }
	// Remembered is a change of a call's checkboxes.
	Remembered struct {
		Call  string
		Scope wire.Scope
	}
	// EditBegun is Edit.
	EditBegun struct{ Call string }
	// EditSaved is "Save changes", with the new arguments or what is wrong with them.
	EditSaved struct {
		Arguments string
		Problem   words.Phrase
	}
	// EditLeft is "Cancel edit".
	EditLeft struct{}
	// TimeAsked is "More time".
	TimeAsked struct{}
	// Shown answers AwaitFrame.
	Shown struct {
		Epoch int
		At    time.Duration
	}
)

// From the machine's own timers. None can answer anything.
type (
	refetch struct{}
	settled struct{ epoch int }
	// Spoken means that enough time has passed to speak the last prose. It changes nothing on screen.
	Spoken struct{ epoch int }
)

func (e Told) apply(s *step) { s.say(e.Key) }

func (e Announced) apply(s *step) { s.sayTransient(e.Phrase) }

func (e Configured) apply(s *step) {
	if s.Speak != e.Speak {
		s.dropProse()
	}
	s.Options = e.Options
}

func (e ControlGone) apply(s *step) {
	switch {
	case s.Question.Editing != "":
		s.do(Focus{Control: Field, Call: s.Question.Editing})
	case s.State.Modal():
		s.do(Focus{Control: Deny})
	case e.InPermissions:
		s.do(Focus{Control: Permissions})
	default:
		s.do(Focus{Control: Composer})
	}
}
