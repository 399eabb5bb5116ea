package yamlfile

import (
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Value is what a key holds. The zero Value is absent, and reads as empty.
type Value struct {
	Key  string
	file *File
	node *yaml.Node
	line int // of its key
}

// Present reports whether the key is in the file, and no fault has been found.
func (v Value) Present() bool { return v.node != nil && v.file.err == nil }

// Fail records a fault at the value's line.
func (v Value) Fail(format string, args ...any) {
	if v.Present() {
		v.file.err = fmt.Errorf("%s:%d: %s", v.file.Path, v.line, fmt.Sprintf(format, args...))
	}
}

func (v Value) child(key string, node *yaml.Node, line int) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{key, v.file, node, line}
}

// IsMapping reports whether the value has keys of its own.
func (v Value) IsMapping() bool { return v.Present() && v.node.Kind == yaml.MappingNode }

// variable matches ${NAME} and ${NAME:-default}, and $${ for the characters ${ themselves.
var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Text returns a single value, with the environment filled in. That comes after parsing, so nothing in
// a variable can add a key.
func (v Value) Text() string {
	if !v.Present() {
		return ""
	}
	if v.node.Tag == "!!null" {
		v.Fail("%s is empty; give it a value, or leave it out", v.Key)
		return ""
	}
	if v.node.Kind != yaml.ScalarNode {
		v.Fail(`%s needs a single value; put text that begins with "{" or "[" in quotes`, v.Key)
		return ""
	}
	return variable.ReplaceAllStringFunc(v.node.Value, func(found string) string {
		match := variable.FindStringSubmatch(found)
		value, _ := v.file.environment(match[1])
		switch {
		case match[1] == "":
			return "${"
		case value == "" && match[2] == "": // an empty secret would be one that everyone knows
			v.Fail("%s needs the environment variable %s, which is not set or is empty", v.Key, match[1])
		case value == "":
			return strings.TrimPrefix(match[2], ":-")
		}
		return value
	})
}

// URL is Text for an http or https address.
func (v Value) URL() string {
	text := v.Text()
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		v.Fail("%s must be an address that begins with http:// or https://", v.Key)
	}
	return text
}

// Switch returns true or false, or otherwise if the value is absent.
func (v Value) Switch(otherwise bool) bool {
	if !v.Present() {
		return otherwise
	}
	on := otherwise
	if (&yaml.Node{Kind: yaml.ScalarNode, Value: v.Text()}).Decode(&on) != nil {
		v.Fail("%s must be true or false", v.Key)
	}
	return on
}

// OneOf is Text for a value that must be one of some words.
func (v Value) OneOf(words ...string) string {
	text := v.Text()
	if !slices.Contains(words, text) {
		v.Fail("%s cannot be %.40q; %s", v.Key, text, Advice(text, words))
	}
	return text
}

// Items returns the values of a list. A single value is a list of one.
func (v Value) Items() (items []Value) {
	switch {
	case !v.Present():
		return nil
	case v.node.Kind != yaml.SequenceNode:
		return []Value{v}
	}
	for _, node := range v.node.Content {
		items = append(items, v.child(v.Key, node, node.Line))
	}
	return items
}

// Pairs yields a mapping's keys and values, in the file's order.
func (v Value) Pairs() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsMapping() {
			v.Fail(`%s needs keys of its own, indented under it, each with ": " after its name`, v.Key)
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(v.node.Content, 2) {
			value := v.child(pair[0].Value, pair[1], pair[0].Line)
			if seen[value.Key] {
				value.Fail("%s is given twice; remove one", value.Key)
			}
			if seen[value.Key] = true; !yield(value.Key, value) {
				return
			}
		}
	}
}

// Fields is a mapping whose keys are known to be right.
type Fields struct {
	Value
	values map[string]Value
}

// Fields reads a mapping, and refuses any key but those named.
func (v Value) Fields(keys ...string) Fields {
	fields := Fields{v, map[string]Value{}}
	for key, value := range v.Pairs() {
		if fields.values[key] = value; !slices.Contains(keys, key) {
			value.Fail("%s has no key %.40q; %s", v.Key, key, Advice(key, keys))
		}
	}
	return fields
}

// Get returns a key's value, which may be absent.
func (f Fields) Get(key string) Value { return f.values[key] }

// Require is Get for a key that must be there.
func (f Fields) Require(key string) Value {
	if _, ok := f.values[key]; !ok {
		f.Fail("%s needs the key %s", f.Key, key)
	}
	return f.values[key]
}

// Advice names the word that was probably meant, or else all of them.
func Advice(given string, words []string) string {
	const longest = 40
	given = strings.ToLower(given[:min(len(given), longest)])
	distance := func(word string) int { return levenshtein.ComputeDistance(given, word) }
	nearest := slices.MinFunc(words, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(len(nearest)/3, min(2, len(nearest)-2)) {
		return "write " + nearest
	}
	return "use one of: " + strings.Join(words, ", ")
}
