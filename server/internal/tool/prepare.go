package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
)

// Prepare checks a call and describes it. One that cannot be allowed has a Problem, and still
// its sentence and payload. Prepare changes nothing, and is safe for concurrent use.
func (t *Tool) Prepare(ctx context.Context, arguments string) Prepared {
	p := Prepared{Call: wire.Call{
		Server: t.Server, Tool: t.Name, Effect: t.Effect, Buttons: t.Buttons, Note: t.note(), Prose: t.Prose,
		Sentence:     describe.Sentence(t.Sentence, t.Name, arguments),
		Doing:        describe.Doing(t.Doing, t.Name, arguments),
		Irreversible: describe.Irreversible(t.Effect),
	}}
	pieces, err := t.checkAndPreview(ctx, arguments, &p)
	if err != nil {
		problem := words.Plain(err.Error())
		errors.As(err, &problem)
		p = Prepared{Call: p.Call}
		p.Call.Problem = &problem
	}
	p.Call.Payload = describe.Payload(arguments, pieces...)
	p.Call.Pieces = len(p.Call.Payload)
	t.reword(&p, arguments)
	return p
}

// note is what a call shows beside its sentence. That the call will not run matters most.
func (t *Tool) note() *words.Phrase {
	note := t.Note
	if !t.Unavailable.IsZero() {
		note = words.New("tools.unavailable").With("cause", t.Unavailable)
	}
	if note.IsZero() {
		return nil
	}
	return &note
}

func (t *Tool) checkAndPreview(ctx context.Context, arguments string, p *Prepared) (pieces []wire.Piece, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = words.New("tools.examine_crashed", "name", t.Name, "problem", fmt.Sprint(cause))
		}
	}()
	if t.description != nil && t.description.Disabled {
		return nil, words.New("tools.disabled")
	}
	values, err := t.read(arguments)
	if err != nil {
		return nil, err
	}
	if t.Amount != "" {
		if p.Spend = decimal(values[t.Amount]); p.Spend == "" {
			return nil, About(t.Amount, words.New("tools.amount", "name", t.Amount))
		}
	}
	var preview Preview
	if t.Look != nil {
		if preview, err = t.Look(ctx, json.RawMessage(arguments)); err != nil {
			return nil, err
		}
	}
	p.Seen = preview.Seen
	t.describePermission(p, values, preview.Target)
	return preview.Pieces, nil
}

func (t *Tool) read(arguments string) (map[string]any, error) {
	if err := describe.Check(arguments); err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
	values, _ := document.(map[string]any)
	if err != nil || t.anyObject {
		return values, err
	}
	s := t.schema()
	if err := checkUnambiguous(values, []*jsonschema.Schema{s.compiled}, t.Target, t.Amount, t.Currency); err != nil {
		return nil, err
	}
	return values, s.validate(values)
}

// describePermission says what a permission for the call would cover. A spend of no known amount
// has no total to show, so it gets no Covers and cannot be remembered.
func (t *Tool) describePermission(p *Prepared, values map[string]any, resolved string) {
	target, key := values[t.Target], "tools.covers_target"
	if resolved != "" {
		target = resolved
	}
	if t.Target == "" || target == nil || t.Effect == wire.Undeclared {
		target, key = values, "tools.covers_same"
	}
	shown, isText := target.(string)
	if !isText {
		shown = compact(target)
	}
	// A digest begins with "#", so a target that is stored as plain text must not.
	if p.Target = shown; !isText || len(shown) > 200 || shown == "" || shown[0] == '#' {
		p.Target = "#" + digest.JSON([]any{key, target})
	}
	if text, ok := values[t.Target].(string); ok && t.CoversKey != "" && t.Effect == wire.Undeclared {
		shown = text
	}
	pairs := []string{"name", describe.Line(t.Name), "target", describe.Line(shown)}
	if p.Spend != "" {
		total := p.Spend
		if currency := values[t.Currency]; t.Currency != "" && currency != nil {
			total += " " + describe.Line(fmt.Sprint(currency))
			p.Target += " " + strconv.Quote(fmt.Sprint(currency))
		}
		key, pairs = "tools.covers_spend", append(pairs, "amount", total)
	} else if t.Effect == wire.Spends {
		return
	}
	p.Covers = words.New(cmp.Or(t.CoversKey, key), pairs...)
}

func compact(value any) string { return string(wire.Marshal(value)) }

var plainDecimal = regexp.MustCompile(`^[0-9]{1,30}(\.[0-9]{1,30})?$`)

// decimal writes an amount above zero with no exponent. For anything else it is empty.
func decimal(value any) string {
	text, _ := value.(string)
	number, isNumber := value.(json.Number)
	if isNumber {
		text = string(number)
	}
	if isNumber && strings.ContainsAny(text, "eE") {
		if amount, ok := new(big.Rat).SetString(text); ok {
			digits, _ := amount.FloatPrec()
			text = amount.FloatString(digits)
		}
	}
	if !plainDecimal.MatchString(text) || strings.Trim(text, "0.") == "" {
		return ""
	}
	return text
}
