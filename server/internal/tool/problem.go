package tool

import (
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// About gives a problem the exact name of the top-level argument at fault, as its argument "field".
// The widget marks that field of an Edit as invalid.
func About(field string, err error) error {
	const longest = 1024 // a name may be megabytes long, and a problem is sent with every state
	var problem words.Phrase
	if !errors.As(err, &problem) {
		return err
	}
	args := map[string]string{}
	maps.Copy(args, problem.Args)
	if args["field"] = field; len(field) > longest {
		delete(args, "field")
	}
	problem.Args = args
	return problem
}

// fault is one way in which the value at a path breaks its schema.
type fault struct {
	path []string
	kind jsonschema.ErrorKind
}

// schemaProblem puts the first few faults into words. Its field is that of the first one that has any.
func schemaProblem(invalid *jsonschema.ValidationError, arguments any) error {
	const most = 3
	all := faults(invalid)
	slices.SortStableFunc(all, func(a, b fault) int { return slices.Compare(a.path, b.path) }) // the validator's order is that of a map
	var clauses []words.Phrase
	var fields []string
	for _, f := range all {
		if clause := f.clause(arguments); !hasText(clauses, clause.Text) {
			clauses, fields = append(clauses, clause), append(fields, f.path[:min(1, len(f.path))]...)
		}
		if len(clauses) == most {
			break
		}
	}
	problem := words.New("tools.schema").With("problem", words.Join("tools.schema.clauses", clauses...))
	if len(fields) == 0 {
		return problem
	}
	return About(fields[0], problem)
}

// faults flattens the validator's tree. A missing or unknown key is a fault at that key's own path.
func faults(e *jsonschema.ValidationError) (all []fault) {
	var keys []string
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			all = append(all, faults(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		all = faultsOfAlternatives(e)
	case *kind.Required:
		keys = k.Missing
	case *kind.DependentRequired:
		keys = k.Missing
	case *kind.Dependency:
		keys = k.Missing
	case *kind.AdditionalProperties:
		keys = k.Properties
	}
	for _, key := range keys {
		all = append(all, fault{append(slices.Clone(e.InstanceLocation), key), e.ErrorKind})
	}
	if len(all) == 0 {
		return []fault{{e.InstanceLocation, e.ErrorKind}}
	}
	return all
}

// faultsOfAlternatives reports on the one alternative that has the value's type, or lists the types
// if none has it. Of several it reports nothing, since no one of their rules has to hold.
func faultsOfAlternatives(e *jsonschema.ValidationError) []fault {
	var types []string
	var candidates [][]fault
	for _, cause := range e.Causes {
		found := faults(cause)
		if wrong, ok := found[0].kind.(*kind.Type); ok && len(found[0].path) == len(e.InstanceLocation) {
			types = append(types, wrong.Want...)
		} else {
			candidates = append(candidates, found)
		}
	}
	switch {
	case len(candidates) == 1:
		return candidates[0]
	case len(candidates) == 0 && len(types) > 0:
		return []fault{{e.InstanceLocation, &kind.Type{Want: types}}}
	}
	return nil
}

// clause says what the value must be, with no full stop: "amount must be more than 0".
func (f fault) clause(arguments any) words.Phrase {
	if len(f.path) == 0 {
		return words.New("tools.schema.together")
	}
	name := label(f.path, arguments)
	say := func(key, want string) words.Phrase { return words.New("tools.schema."+key, "name", name, "want", want) }
	count := func(key string, n int) words.Phrase { return words.Counted("tools.schema."+key, n, "name", name) }
	switch k := f.kind.(type) {
	case *kind.Type:
		if k.Got == "string" { // the dialog shows "5" and 5 alike
			return say("be_not_text", "").With("want", listChoices(k.Want, typeName))
		}
		return say("be", "").With("want", listChoices(k.Want, typeName))
	case *kind.Enum:
		return say("be", "").With("want", listChoices(k.Want, literal))
	case *kind.Const:
		return say("be", literal(k.Want).Text)
	case *kind.Required, *kind.DependentRequired, *kind.Dependency:
		return say("missing", "")
	case *kind.AdditionalProperties, *kind.FalseSchema:
		return say("extra", "")
	case *kind.Minimum:
		return say("at_least", digits(k.Want))
	case *kind.Maximum:
		return say("at_most", digits(k.Want))
	case *kind.ExclusiveMinimum:
		return say("more_than", digits(k.Want))
	case *kind.ExclusiveMaximum:
		return say("less_than", digits(k.Want))
	case *kind.MultipleOf:
		return say("multiple", digits(k.Want))
	case *kind.MinLength:
		return count("min_length", k.Want)
	case *kind.MaxLength:
		return count("max_length", k.Want)
	case *kind.Pattern:
		return say("pattern", describe.Line(k.Want))
	case *kind.MinItems:
		return count("min_items", k.Want)
	case *kind.MinProperties:
		return count("min_items", k.Want)
	case *kind.MaxItems:
		return count("max_items", k.Want)
	case *kind.MaxProperties:
		return count("max_items", k.Want)
	case *kind.AdditionalItems:
		return count("extra_items", k.Count)
	case *kind.UniqueItems:
		return say("unique", "")
	}
	return say("other", "")
}

// label writes a path as the payload does: edits[0].oldText.
func label(path []string, value any) string {
	var out strings.Builder
	for i, step := range path {
		if list, ok := value.([]any); ok {
			out.WriteString("[" + step + "]")
			if n, err := strconv.Atoi(step); err == nil && n >= 0 && n < len(list) {
				value = list[n]
			}
			continue
		}
		if i > 0 {
			out.WriteByte('.')
		}
		out.WriteString(step)
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return describe.Line(out.String())
}

// listChoices lists choices as "a, b or c", and counts those past the first few.
func listChoices[T any](choices []T, word func(T) words.Phrase) words.Phrase {
	const most = 10
	var list []words.Phrase
	for _, choice := range choices[:min(most, len(choices))] {
		if phrase := word(choice); !hasText(list, phrase.Text) {
			list = append(list, phrase)
		}
	}
	if len(choices) > most {
		list = append(list, words.Counted("tools.schema.others", len(choices)-most))
	}
	last := len(list) - 1
	if last < 1 {
		return words.Join("tools.schema.choices", list...)
	}
	return words.New("tools.schema.or").With("first", words.Join("tools.schema.choices", list[:last]...)).With("last", list[last])
}

func hasText(phrases []words.Phrase, text string) bool {
	return slices.ContainsFunc(phrases, func(p words.Phrase) bool { return p.Text == text })
}

func typeName(name string) words.Phrase { return words.New("tools.type." + name) }

func literal(value any) words.Phrase { return words.Plain(describe.Line(compact(value))) }

// digits writes a number that was read from JSON with no exponent.
func digits(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return describe.Line(number.FloatString(places))
}
