package provider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAPropertysSchemaIsAdapted(t *testing.T) {
	const definitions = `"$defs":{"a/b":{"type":"integer"},"tree":{"type":"object","properties":{"up":{"$ref":"#/$defs/tree"}}}}`
	for _, test := range []struct{ given, want, gemini string }{
		{`true`, `{}`, ``},
		{`false`, ``, ``},
		{`{"type":"string","effect":"sends","x-order":1,"required":true}`, `{"type":"string"}`, ``},
		{`{"pattern":"^[^a-z]+\\.txt$"}`, `{"pattern":"^[^a-z]+\\.txt$"}`, ``},
		{`{"pattern":"[a-z]+","description":"A name."}`, `{"description":"A name. (pattern: [a-z]+)"}`, ``},
		{`{"pattern":"^a$|^b$"}`, `{"description":"(pattern: ^a$|^b$)"}`, ``},
		{`{"pattern":"^(?!a).$"}`, `{"description":"(pattern: ^(?!a).$)"}`, ``},
		{`{"pattern":"^\\d$"}`, `{"description":"(pattern: ^\\d$)"}`, ``},
		{`{"maxLength":100000,"exclusiveMinimum":true}`, `{"description":"(maxLength: 100000; exclusiveMinimum: true)"}`, ``},
		{`{"maximum":18446744073709551615}`, `{"maximum":18446744073709551615}`, ``},
		{`{"type":"array","items":true}`, `{"items":{},"type":"array"}`, ``},
		{`{"type":"array","items":[{"type":"string"},true]}`, `{"description":"(types of the items, in order: [\"string\"])","items":{"anyOf":[{"type":"string"},{}]},"type":"array"}`, ``},
		{`{"allOf":[{"$ref":"#/$defs/a~1b"}],"title":"N"}`, `{"title":"N","type":"integer"}`, ``},
		{`{"$ref":"https://elsewhere.test/s.json"}`, `{}`, ``},
		{`{"$ref":"#/$defs/tree"}`, `{"properties":{"up":{"description":"(recursive: the same form as the value that holds it)","type":"object"}},"type":"object"}`, ``},
		{`{"type":["string","null"]}`, `{"type":["string","null"]}`, `{"nullable":true,"type":"string"}`},
		{`{"oneOf":[{"const":"a"},{"type":"null"}]}`, `{"anyOf":[{"const":"a"},{"type":"null"}]}`, `{"anyOf":[{"enum":["a"],"type":"string"}],"nullable":true}`},
		{`{"enum":[1,2],"format":"uri"}`, `{"enum":[1,2],"format":"uri"}`, `{"description":"(enum: [1,2]; format: uri)"}`},
		{
			`{"type":"object","properties":{"z":true,"effect":true},"required":["z","y"],"additionalProperties":false}`,
			`{"additionalProperties":false,"properties":{"z":{},"effect":{}},"required":["z","y"],"type":"object"}`,
			`{"description":"(additionalProperties: false)","properties":{"z":{},"effect":{}},"required":["z"],"type":"object"}`,
		},
	} {
		if test.gemini == "" {
			test.gemini = test.want
		}
		for gemini, want := range map[bool]string{false: test.want, true: test.gemini} {
			adapted := schemaAdapter{gemini: gemini}.adapt([]byte(`{"properties":{"p":` + test.given + `},` + definitions + `}`))
			got := gjson.GetBytes(adapted["properties"], "p").Raw
			if gemini { // TestNoSchemaFailsTheRequest checks that each schema has a type
				got = strings.NewReplacer(`"anyOf":`+anyScalar+",", "", `"anyOf":`+anyScalar, "").Replace(got)
			}
			if got != want {
				t.Errorf("%s, for Gemini %t:\n got %s\nwant %s", test.given, gemini, got, want)
			}
		}
	}
}

func TestTheTopOfASchemaIsOneObject(t *testing.T) {
	for given, want := range map[string]string{
		``:     `{"properties":{},"type":"object"}`,
		`true`: `{"properties":{},"type":"object"}`,
		`{"$schema":"x","effect":"sends","requires_confirmation":true,"not":{"required":["a"]}}`: `{"description":"(not: {\"required\":[\"a\"]})","properties":{},"type":"object"}`,
		`{"allOf":[{"properties":{"b":{}},"required":["b"]},{"properties":{"a":{}}}]}`:           `{"properties":{"b":{},"a":{}},"required":["b"],"type":"object"}`,
		`{"properties":{"ids[]":{"type":"string"}},"additionalProperties":false}`:                `{"description":"(property ids[]: {\"type\":\"string\"})","properties":{},"type":"object"}`,
		`{"properties":{"a":{"type":"string"}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`: `{"description":"(anyOf: [{\"required\":[\"a\"]},{\"required\":[\"b\"]}])","properties":{"a":{"type":"string"}},"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1}},"required":["k"]},{"properties":{"k":{"const":2},"n":{}},"required":["k","n"]}]}`: `{"description":"(oneOf: [{\"k\":1,\"required\":[\"k\"]},{\"k\":2,\"required\":[\"k\",\"n\"]}])",` +
			`"properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"n":{}},"required":["k"],"type":"object"}`,
	} {
		if got := string(encode(schemaAdapter{claude: true}.adapt([]byte(given)))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", given, got, want)
		}
	}
}

func TestReferencesThatDoubleStaySmall(t *testing.T) {
	var definitions []string
	for i := range 16 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"properties":{"l":{"$ref":"#/$defs/d%d"},"r":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1))
	}
	adapted := schemaAdapter{}.adapt([]byte(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(definitions, ",") + `}}`))
	if size := len(encode(adapted)); size > 20_000 {
		t.Errorf("the schema has %d bytes", size)
	}
}
