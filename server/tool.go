package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// Effect is what a tool does to the world. It decides whether the tool asks, and for how long an
// Allow can be remembered.
type Effect = wire.Effect

// The effects.
const (
	Undeclared = wire.Undeclared // asks; remembered in this chat, for identical arguments
	Reads      = wire.Reads      // asks only with RequiresConfirmation; remembered in this chat or always
	Changes    = wire.Changes    // asks; remembered in this chat or always
	Sends      = wire.Sends      // asks; remembered in this chat
	Deletes    = wire.Deletes    // likewise
	Spends     = wire.Spends     // likewise, up to a total
)

// Errors that a tool's function wraps to say what became of a call. Any other error means that it failed.
var (
	// ErrNothingDone means that the call ended before it had any effect. It reads "not run".
	ErrNothingDone = tool.ErrNothingDone
	// ErrOutcomeUnknown means that the call may have taken effect, as when its reply was lost.
	ErrOutcomeUnknown = tool.ErrOutcomeUnknown
)

// Call says who allowed a call, and what they saw.
type Call struct {
	// ID is unique, so it can serve as an idempotency key.
	ID   string
	User string // from Config.User
	// Seen is from the Preview that the call was allowed with. It is empty if the tool has none.
	Seen string
}

// ToolFuncs holds the functions of a tool that has a preview or an Undo. Only Run is required.
type ToolFuncs[Arguments any] struct {
	// Preview says what a call would do. It runs before anyone has allowed the call, and again
	// after an edit, so it must change nothing and show only what user may see. An error leaves a
	// call that can only be edited or denied; the person and the model may be told its text.
	Preview func(ctx context.Context, user string, arguments Arguments) (Preview, error)
	// Run is as in NewTool. If call.Seen no longer holds, it should return ErrNothingDone.
	Run func(ctx context.Context, call Call, arguments Arguments) (string, error)
	// Undo takes back a call that ran, when its user presses Undo. It gets what Run got. After an
	// error, which the person is shown, they can try again.
	Undo func(ctx context.Context, call Call, arguments Arguments) error
}

// Tool is a function that the agent may propose to call. NewTool or NewToolFrom makes one; its
// fields are optional.
type Tool struct {
	// Sentence and Doing are templates over the arguments: "Email {to}", "Emailing {to}."
	Sentence, Doing string
	// Prose names the arguments that a screen reader reads as they are, such as a message's text.
	// The others are spelled.
	Prose []string
	// Target names the argument that a remembered Allow is tied to. With none, it covers
	// identical arguments only.
	Target string
	// Amount and Currency name the arguments that say how much a call spends.
	Amount, Currency string
	// RequiresConfirmation makes a tool that only reads ask too.
	RequiresConfirmation bool
	// AllowLabel, EditLabel and DenyLabel rename the dialog's buttons.
	AllowLabel, EditLabel, DenyLabel string

	base tool.Tool
	err  error
}

// NewTool makes a tool of a function. The fields of the struct Arguments are its schema: a json
// tag names one, omitempty makes it optional, and a jsonschema tag describes it to the model.
//
// Only the gate calls run: at most once a call, with the arguments that the person saw, and from
// many conversations at a time. It should stop when ctx ends. Its result goes to the model.
func NewTool[Arguments any](name, description string, effect Effect,
	run func(ctx context.Context, call Call, arguments Arguments) (string, error),
) Tool {
	return NewToolFrom(name, description, effect, ToolFuncs[Arguments]{Run: run})
}

// NewToolFrom is NewTool for a tool that also has a preview or an Undo.
func NewToolFrom[Arguments any](name, description string, effect Effect, funcs ToolFuncs[Arguments]) Tool {
	t := Tool{base: tool.Tool{Name: name, Description: description, Effect: effect, Look: funcs.look, Run: funcs.run}}
	if funcs.Undo != nil {
		t.base.Undo = funcs.undo
	}
	switch schema, err := jsonschema.For[Arguments](nil); {
	case funcs.Run == nil:
		t.err = fmt.Errorf("server: tool %q has no function", name)
	case err != nil:
		t.err = fmt.Errorf("server: the arguments of tool %q have no JSON schema: %w", name, err)
	case schema.Type != "object":
		t.err = fmt.Errorf("server: the arguments of tool %q must be a struct", name)
	default:
		t.base.Schema, t.err = json.Marshal(schema)
	}
	return t
}

// look also refuses arguments that fit the schema but not the Go type, before anyone is asked.
func (f ToolFuncs[Arguments]) look(ctx context.Context, text json.RawMessage) (tool.Preview, error) {
	var arguments Arguments
	if err := json.Unmarshal(text, &arguments); err != nil || f.Preview == nil {
		return tool.Preview{}, err
	}
	preview, err := f.Preview(ctx, tool.UserOf(ctx), arguments)
	if err != nil {
		return tool.Preview{}, err
	}
	return tool.Preview{Pieces: preview.pieces(), Seen: []byte(preview.Seen)}, nil
}

func (f ToolFuncs[Arguments]) run(ctx context.Context, call tool.Invocation) (string, error) {
	var arguments Arguments
	if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
		return "", err
	}
	return f.Run(ctx, Call{ID: call.ID, User: call.User, Seen: string(call.Seen)}, arguments)
}

func (f ToolFuncs[Arguments]) undo(ctx context.Context, call tool.Invocation) error {
	var arguments Arguments
	if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
		return err
	}
	return f.Undo(ctx, Call{ID: call.ID, User: call.User, Seen: string(call.Seen)}, arguments)
}

func (t Tool) declare() (*tool.Tool, error) {
	declared := t.base
	declared.Sentence, declared.Doing, declared.Target = t.Sentence, t.Doing, t.Target
	declared.Prose = slices.Clone(t.Prose)
	declared.Amount, declared.Currency, declared.RequiresConfirmation = t.Amount, t.Currency, t.RequiresConfirmation
	declared.Buttons = wire.Buttons{Allow: words.Plain(t.AllowLabel), Edit: words.Plain(t.EditLabel), Deny: words.Plain(t.DenyLabel)}
	return &declared, t.err
}
