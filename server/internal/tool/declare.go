package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
)

// validName is what both OpenAI and Anthropic accept.
var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Check says what is wrong with a tool's declaration.
func (t *Tool) Check() error {
	if err := t.check(); err != nil {
		return fmt.Errorf("tool %q: %w", t.Name, err)
	}
	return nil
}

func (t *Tool) check() error {
	s := t.schema()
	switch {
	case !validName.MatchString(t.Name):
		return errors.New("a name is 1 to 64 letters, digits, underscores and hyphens")
	case !KnownEffect(t.Effect):
		return fmt.Errorf("the effect %q is not reads, changes, sends, deletes or spends", t.Effect)
	case s.err != nil:
		return fmt.Errorf("its schema cannot be used: %w", s.err)
	case s.effect != nil && s.effect != string(t.Effect):
		return fmt.Errorf("its schema has the effect %q, but Effect is %q", fmt.Sprint(s.effect), t.Effect)
	case s.confirmation != nil && s.confirmation != t.RequiresConfirmation:
		return fmt.Errorf("its schema has requires_confirmation %v, but RequiresConfirmation is %v",
			s.confirmation, t.RequiresConfirmation)
	case t.Run == nil:
		return errors.New("it has no Run function")
	}
	return nil
}

// KnownEffect reports whether an effect is one of wire's, Undeclared included.
func KnownEffect(effect wire.Effect) bool {
	return effect == wire.Undeclared || effect == wire.Reads || effect == wire.Changes || describe.Irreversible(effect)
}

// Asks reports whether a call needs an answer or a permission. Where the schema and the fields
// disagree, it does.
func (t *Tool) Asks() bool {
	s := t.schema()
	return t.Effect != wire.Reads || t.RequiresConfirmation || s.err != nil ||
		s.effect != nil && s.effect != string(wire.Reads) || s.confirmation != nil && s.confirmation != false
}

// Fingerprint changes whenever a permission for the tool should lapse: with its server, name,
// schema, effect or Origin, or the arguments that a permission is tied to. A schema's layout is no
// part of it.
func (t *Tool) Fingerprint() string {
	if t.Origin == "" {
		return t.EarlierFingerprint()
	}
	return digest.JSON([]any{t.EarlierFingerprint(), t.Origin})
}

// EarlierFingerprint is Fingerprint without Origin. Permissions and waiting calls that were stored
// before tools had an Origin hold this one.
func (t *Tool) EarlierFingerprint() string {
	return digest.JSON([]any{t.Server, t.Name, t.schema().document, t.Effect, t.Target, t.Amount, t.Currency})
}

// Missing stands in for a tool that the server lacks. It always asks, and does nothing.
func Missing(name string) *Tool {
	return &Tool{
		Name: name, Schema: json.RawMessage(`{"type":"object"}`), anyObject: true,
		Unavailable: words.New("tools.missing", "name", describe.Line(name)),
		Run: func(_ context.Context, call Invocation) (string, error) {
			return call.Result(words.New("tools.missing.result", "name", describe.Line(name))), nil
		},
	}
}
