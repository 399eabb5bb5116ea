package describe

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/words"
)

// Field is one top-level argument as a person edits it.
type Field struct {
	Name, Value string
	// JSON is false for a string, whose Value is its text.
	JSON bool
}

// Fields lists the top-level arguments in the order written. Malformed arguments have none.
func Fields(arguments string) []Field {
	if Check(arguments) != nil {
		return nil
	}
	var fields []Field
	s := scanner{text: arguments}
	s.peek()
	for s.at++; s.more(); {
		name := s.name()
		value := s.skip()
		fields = append(fields, Field{Name: name, Value: readable(value), JSON: value[0] != '"'})
	}
	return fields
}

// Join is the reverse of Fields. Its error is a words.Phrase; where one field is at fault, the
// phrase's argument "name" is that field's.
func Join(fields []Field) (string, error) {
	members := make([]string, len(fields))
	for i, field := range fields {
		value := strings.TrimSpace(field.Value)
		if !field.JSON {
			value = quote(field.Value)
		}
		members[i] = quote(field.Name) + ":" + value
		// The value must be valid by itself, or `1,"other":2` would add an argument.
		if !utf8.ValidString(field.Value) || !json.Valid([]byte(value)) {
			return "", words.New("tools.field_not_json", "name", Line(field.Name))
		}
		if err := Check("{" + members[i] + "}"); err != nil {
			return "", words.New("tools.field", "name", Line(field.Name), "problem", err.Error())
		}
	}
	arguments := "{" + strings.Join(members, ",") + "}"
	if err := Check(arguments); err != nil {
		return "", err
	}
	return arguments, nil
}

// quote writes a JSON string, and leaves <, > and & readable.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
