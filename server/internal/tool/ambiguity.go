package tool

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// checkUnambiguous refuses arguments that the validator and the tool could read differently.
//
// encoding/json matches keys without regard to case, so {"path":"a","PATH":"b"} is checked and
// described as a, and would run as b. Names lists the keys that this object is known to have.
func checkUnambiguous(value any, schemas []*jsonschema.Schema, names ...string) error {
	switch value := value.(type) {
	case json.Number:
		// The validator works in exact fractions: 1e999999 is slow, and 1e9999999 makes it panic.
		_, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		if len(value) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3 {
			return words.New("tools.number", "number", describe.Line(string(value)))
		}
	case []any:
		var items []*jsonschema.Schema
		for _, s := range withReferencedSchemas(schemas) {
			one, _ := s.Items.(*jsonschema.Schema)
			each, _ := s.Items.([]*jsonschema.Schema)
			items = slices.Concat(items, each, s.PrefixItems, []*jsonschema.Schema{one, s.Items2020})
		}
		for _, item := range value {
			if err := checkUnambiguous(item, items); err != nil {
				return err
			}
		}
	case map[string]any:
		return checkUnambiguousObject(value, withReferencedSchemas(schemas), names)
	}
	return nil
}

func checkUnambiguousObject(object map[string]any, schemas []*jsonschema.Schema, names []string) error {
	var others []*jsonschema.Schema
	for _, s := range schemas {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
		others = slices.AppendSeq(others, maps.Values(s.PatternProperties))
		if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			others = append(others, other)
		}
	}
	// An object that is declared as a map, such as an environment, may hold both spellings.
	isMap := len(names) == 0 && len(others) > 0
	spelled := map[string]string{}
	for _, name := range names {
		spelled[fold(name)] = name
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		folded := fold(key)
		if other, taken := spelled[folded]; taken && !isMap && !slices.Contains(names, key) {
			return About(key, words.New("tools.case", "name", describe.Line(key), "other", describe.Line(other)))
		}
		spelled[folded] = key
		var below []*jsonschema.Schema
		for _, s := range schemas {
			if property := s.Properties[key]; property != nil {
				below = append(below, property)
			}
		}
		if below == nil {
			below = others
		}
		if err := checkUnambiguous(object[key], below); err != nil {
			return About(key, err) // the outermost key is set last, and so is the one that is named
		}
	}
	return nil
}

// withReferencedSchemas adds the schemas that these refer to or are combined from.
func withReferencedSchemas(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	var all []*jsonschema.Schema
	for queue := schemas; len(queue) > 0; {
		s := queue[0]
		if queue = queue[1:]; s != nil && !slices.Contains(all, s) {
			all = append(all, s)
			queue = slices.Concat(queue, s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.Then, s.Else})
		}
	}
	return all
}

// fold gives one spelling to all the names that encoding/json treats as equal, such as k, K and
// the Kelvin sign.
func fold(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToUpper(unicode.ToLower(r)) }, name)
}
