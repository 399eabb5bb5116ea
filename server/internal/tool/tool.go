// Package tool says what a tool is, and checks and describes calls to one. Its subpackages hold the
// kinds of tool.
package tool

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Errors that a Run wraps to say what became of a call. Any other error means that the call
// failed or, if it had been told to stop, that its outcome is unknown.
var (
	// ErrNothingDone means that the call stopped before it had any effect.
	ErrNothingDone = errors.New("nothing was done")
	// ErrOutcomeUnknown means that the call may have taken effect, as when its reply was lost.
	ErrOutcomeUnknown = errors.New("the outcome is unknown")
)

// Tool is something that an agent can call. With no Effect it is undeclared, and always asks.
type Tool struct {
	Name, Server, Description string
	Schema                    json.RawMessage
	Effect                    wire.Effect
	// Origin, if set, stands for the program or address that runs the tool. A permission and a
	// waiting call lapse when it changes.
	Origin string
	// RequiresConfirmation makes a tool that only reads ask too.
	RequiresConfirmation bool

	// Sentence and Doing are templates over the arguments: "Read {path}", "Reading {path}."
	// Either may be empty. Built-in tools take theirs from the catalogue.
	Sentence, Doing string
	// Prose names the arguments that are read aloud as they are; the others are spelled. It is no
	// part of the Fingerprint, since it changes nothing that a call does.
	Prose []string
	// Target names the argument that a permission is tied to. With none, a permission covers
	// identical arguments only.
	Target string
	// Amount and Currency name the arguments that say how much a call spends.
	Amount, Currency string
	Buttons          wire.Buttons
	// CoversKey, if set, is the catalogue's key for the wording of a permission.
	CoversKey string
	// Note, if set, is shown with each call: see wire.Call.Note.
	Note words.Phrase
	// Unavailable, if set, says why the tool cannot run on this server, as a clause: "the server was
	// started without --allow-shell". Its calls still ask, but Run is never called. An allowed one
	// reads "not run", and the turn goes on.
	Unavailable words.Phrase

	// Look, if set, examines a valid call and changes nothing. An error refuses the call.
	Look func(ctx context.Context, arguments json.RawMessage) (Preview, error)
	// Run does what the call says, and stops when ctx ends. Only the gate calls it.
	Run func(ctx context.Context, call Invocation) (string, error)
	// Undo, if set, takes a call back, given the same Invocation. Only the gate calls it.
	Undo func(ctx context.Context, call Invocation) error

	description *Description // see Described
	ownSchema   *schema      // see KeepOwnSchema
	anyObject   bool         // see Missing
}

// Preview is what Look found.
type Preview struct {
	// Pieces are shown after the arguments: a diff, a folder.
	Pieces []wire.Piece
	// Target, if set, replaces the Target argument: a path with its links and dots resolved.
	Target string
	// Seen is the state of the world that Pieces rest on, such as a file's old content. The
	// journal keeps it; Run refuses if it no longer holds, and Undo restores it.
	Seen []byte
}

// Invocation is one allowed call.
type Invocation struct {
	ID        string // the gate's
	User      string
	Arguments json.RawMessage
	Seen      []byte // from the Preview that the person saw
	// Say, if not nil, takes the phrase that the person is shown in place of Run's text. Run calls it
	// at most once, before it returns. The model still gets the text.
	Say func(words.Phrase)
}

// Prepared is a call that is ready to be shown.
type Prepared struct {
	// Call has Server, Tool, Effect, Sentence, Doing, Irreversible, Buttons, Note and Problem set,
	// and the whole Payload. The gate sets the rest.
	Call wire.Call
	Seen []byte
	// Target is what a permission for this call is tied to; Covers says so in words.
	Target string
	Covers words.Phrase
	// Spend is the amount, as a decimal, of a call that spends. Its currency is part of Target,
	// and Covers names it as what a permission would allow beyond this call.
	Spend string
}
