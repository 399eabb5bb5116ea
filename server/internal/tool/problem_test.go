package tool

import (
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestASchemaFaultIsAPlainSentence(t *testing.T) {
	for _, test := range []struct{ schema, value, want string }{
		{`{"type":"number"}`, `"10"`, "a must be a number, but is text"},
		{`{"type":"integer"}`, `1.5`, "a must be a whole number"},
		{`{"type":["array","object"]}`, `1`, "a must be a list or an object"},
		{`{"type":"boolean"}`, `1`, "a must be true or false"},
		{`{"enum":["x","y",3]}`, `1`, `a must be "x", "y" or 3`},
		{`{"enum":[1,2,3,4,5,6,7,8,9,10,11,12]}`, `0`, "a must be 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 or one of 2 other values"},
		{`{"const":false}`, `true`, "a must be false"},
		{`{"minimum":0.01}`, `0`, "a must be at least 0.01"},
		{`{"maximum":1e6}`, `1e7`, "a must be at most 1000000"},
		{`{"exclusiveMinimum":0}`, `-5`, "a must be more than 0"},
		{`{"exclusiveMaximum":-1}`, `-1`, "a must be less than -1"},
		{`{"multipleOf":0.05}`, `0.12`, "a must be a multiple of 0.05"},
		{`{"minLength":1}`, `""`, "a must not be empty"},
		{`{"minLength":3}`, `"x"`, "a must have at least 3 characters"},
		{`{"maxLength":2}`, `"xyz"`, "a must have at most 2 characters"},
		{`{"pattern":"^[A-Z]{3}$"}`, `"x"`, "a must match the pattern ^[A-Z]{3}$"},
		{`{"minItems":2}`, `[]`, "a must have at least 2 items"},
		{`{"maxItems":1}`, `[1,2]`, "a must have at most 1 item"},
		{`{"minProperties":1}`, `{}`, "a must not be empty"},
		{`{"maxProperties":0}`, `{"b":1}`, "a must have at most 0 items"},
		{`{"uniqueItems":true}`, `[1,1]`, "a must not have the same item twice"},
		{`{"items":[{}],"additionalItems":false}`, `[1,2]`, "a has 1 item too many"},
		{`{"items":{"required":["b"]}}`, `[{"b":1},{}]`, "a[1].b is missing"},
		{`{"dependencies":{"b":["c"]}}`, `{"b":1}`, "a.c is missing"},
		{`{"additionalProperties":false}`, `{"0":1}`, "a.0 is not something that this tool takes"},
		{`{"required":["e","d","c","b"]}`, `{}`, "a.b is missing; a.c is missing; a.d is missing"},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `1`, "a must be text or null"},
		{`{"anyOf":[{"type":"number","minimum":2},{"type":"null"}]}`, `1`, "a must be at least 2"},
		{`{"anyOf":[{"required":["b"]},{"required":["c"]}]}`, `{}`, "a is not in a form that this tool takes"},
		{`{"oneOf":[{},{}]}`, `1`, "a is not in a form that this tool takes"},
		{`{"contains":{"type":"string"}}`, `[1]`, "a is not in a form that this tool takes"},
		{`{"not":{}}`, `1`, "a is not in a form that this tool takes"},
	} {
		tool := declared(Tool{}, `{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":`+test.schema+`}}`)
		got := tool.Prepare(t.Context(), `{"a":`+test.value+`}`).Call.Problem
		if got == nil || got.Key != "tools.schema" || got.Args["field"] != "a" || got.Text != "The arguments don't fit the tool's schema: "+test.want+"." {
			t.Errorf("%s with %s: %#v", test.schema, test.value, got)
		}
	}
}

func TestAProblemNamesItsField(t *testing.T) {
	prepare := func(tool Tool, schema, arguments string) Prepared {
		return declared(tool, schema).Prepare(t.Context(), arguments)
	}
	for _, test := range []struct {
		Prepared
		field, text string
	}{
		{prepare(Tool{Effect: wire.Spends, Amount: "n"}, ``, `{"n":0}`), "n", "above zero"},
		{prepare(Tool{}, ``, `{"a":{"b":[1e9999]}}`), "a", "too large"},
		{prepare(Tool{}, ``, `{"a":{"b":1,"B":2}}`), "a", "only by case"},
		{prepare(Tool{}, `{"minProperties":1}`, `{}`), "", "does not take this set of arguments"},
	} {
		if got := test.Call.Problem; !says(problem(test.Prepared), test.text) || got.Args["field"] != test.field {
			t.Errorf("got %#v, want %q about %q", got, test.text, test.field)
		}
	}
}
