package machine

import (
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Effect is something to do once the new state is on screen.
type Effect interface{ effect() }

type (
	// Request sends a message to the server.
	Request struct{ wire.Request }
	// OpenDialog shows the dialog and ends with focus on Deny.
	OpenDialog struct{}
	// CloseDialog closes it, and gives focus to the host's control that had it or to the composer.
	CloseDialog struct{}
	// Focus moves focus to a control, of the given call if it has one for each.
	Focus struct {
		Control Control
		Call    string
	}
	// Say puts a sentence in the status node. An empty one clears it.
	Say struct {
		Phrase words.Phrase
		// Transient marks a sentence that the next state makes untrue, so that it may be dropped.
		Transient bool
		// Describes marks a sentence that has just become the focused field's description.
		Describes bool
	}
	// Speak appends prose to the polite region.
	Speak struct{ Text string }
	// After brings an event back later.
	After struct {
		Wait  time.Duration
		Event Event
	}
	// AwaitFrame asks for a Shown event, with the time at which the dialog's content was drawn.
	AwaitFrame struct{ Epoch int }
	// ClearDraft empties the composer.
	ClearDraft struct{}
	// RestoreDraft puts a message that was not sent back in the composer, before what is there.
	RestoreDraft struct{ Text string }
	// Transition tells the host of a change of state, once focus has settled.
	Transition struct {
		From   State
		To     State
		Reason wire.Reason
	}
	// Proposed tells the host of a proposal that can now be answered.
	Proposed struct {
		Proposal string
		Items    []Item
	}
	// Decided tells the host what the person answered here.
	Decided struct {
		Proposal string
		Verdicts []wire.Verdict
	}
)

// Control names something that can have focus.
type Control string

// The controls that the machine sends focus to.
const (
	Composer    Control = "composer"
	Deny        Control = "deny"
	Payload     Control = "payload"
	Permissions Control = "permissions"
	Field       Control = "field" // of Edit
)

func (Request) effect()      {}
func (OpenDialog) effect()   {}
func (CloseDialog) effect()  {}
func (Focus) effect()        {}
func (Say) effect()          {}
func (Speak) effect()        {}
func (After) effect()        {}
func (AwaitFrame) effect()   {}
func (ClearDraft) effect()   {}
func (RestoreDraft) effect() {}
func (Transition) effect()   {}
func (Proposed) effect()     {}
func (Decided) effect()      {}
