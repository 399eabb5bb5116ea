package describe

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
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

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Edited returns the arguments with a new value for each of their Fields, as a form holds them. Its
// error is as Join's, and says what kind of value a field needs, going by the one that it had.
func Edited(arguments string, values []string) (string, error) {
	fields := Fields(arguments)
	if len(values) != len(fields) {
		return "", words.New("status.changed")
	}
	for i, field := range fields {
		// A textarea turns every line end into \n. What was not touched must come back as it was.
		switch value := values[i]; {
		case value == lineEnds.Replace(field.Value):
		case field.JSON && !json.Valid([]byte(value)):
			return "", fault(needs(field.Value), field)
		case strings.Count(field.Value, "\r\n") == strings.Count(field.Value, "\n") && strings.Contains(field.Value, "\n"):
			fields[i].Value = strings.ReplaceAll(value, "\n", "\r\n")
		default:
			fields[i].Value = value
		}
	}
	return Join(fields)
}

// needs returns the key of the sentence that says how to write a value like the given JSON.
func needs(value string) string {
	switch value[0] {
	case 't', 'f':
		return "dialog.edit.needs.boolean"
	case '[':
		return "dialog.edit.needs.list"
	case '{':
		return "dialog.edit.needs.object"
	case 'n':
		return "dialog.edit.needs.value"
	}
	return "dialog.edit.needs.number"
}

func fault(key string, field Field) words.Phrase {
	return words.New(key, "name", Line(field.Name), "field", field.Name)
}

// Join is the reverse of Fields. Its error is a words.Phrase; where one field is at fault, the
// phrase's argument "field" is that field's name, and "name" is the same made fit to show.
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
			return "", fault("tools.field_not_json", field)
		}
		if err := Check("{" + members[i] + "}"); err != nil {
			return "", fault("tools.field", field).With("problem", words.Of(err))
		}
	}
	arguments := "{" + strings.Join(members, ",") + "}"
	if err := Check(arguments); err != nil {
		return "", err
	}
	return arguments, nil
}

// quote writes a JSON string, and leaves <, > and & readable.
func quote(text string) string { return string(wire.Marshal(text)) }
