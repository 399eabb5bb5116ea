package server

import (
	"context"
	"encoding/json"
	"fmt"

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

// Call says who allowed a call.
type Call struct {
	// ID is unique, so it can serve as an idempotency key.
	ID   string
	User string // from Config.User
}

// Tool is a function that the agent may propose to call. NewTool makes one; its fields are optional.
type Tool struct {
	// Sentence and Doing are templates over the arguments: "Email {to}", "Emailing {to}."
	Sentence, Doing string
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
	decode := func(text json.RawMessage) (arguments Arguments, err error) {
		err = json.Unmarshal(text, &arguments)
		return arguments, err
	}
	t := Tool{base: tool.Tool{
		Name: name, Description: description, Effect: effect,
		// What fits the schema but not the Go type is refused before anyone is asked.
		Look: func(_ context.Context, text json.RawMessage) (tool.Preview, error) {
			_, err := decode(text)
			return tool.Preview{}, err
		},
		Run: func(ctx context.Context, call tool.Invocation) (string, error) {
			arguments, err := decode(call.Arguments)
			if err != nil {
				return "", err
			}
			return run(ctx, Call{ID: call.ID, User: call.User}, arguments)
		},
	}}
	switch schema, err := jsonschema.For[Arguments](nil); {
	case run == nil:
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

func (t Tool) declare() (*tool.Tool, error) {
	declared := t.base
	declared.Sentence, declared.Doing, declared.Target = t.Sentence, t.Doing, t.Target
	declared.Amount, declared.Currency, declared.RequiresConfirmation = t.Amount, t.Currency, t.RequiresConfirmation
	declared.Buttons = wire.Buttons{Allow: words.Plain(t.AllowLabel), Edit: words.Plain(t.EditLabel), Deny: words.Plain(t.DenyLabel)}
	return &declared, t.err
}
