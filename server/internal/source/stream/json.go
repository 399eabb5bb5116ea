package stream

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/wire"
)

// nesting follows the brackets and strings of JSON that arrives in parts, at one look a byte.
type nesting struct {
	depth             int
	inString, escaped bool
	last              byte // outside strings and white space
}

func (n *nesting) step(b byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case n.inString:
		n.escaped, n.inString = b == '\\', b != '"'
	case b > ' ':
		n.last, n.inString = b, b == '"'
		switch b {
		case '{', '[':
			n.depth++
		case '}', ']':
			n.depth--
		}
	}
}

// whole reports whether an object or array has been opened and closed.
func (n *nesting) whole() bool { return n.depth == 0 && (n.last == '}' || n.last == ']') }

// wantsValue reports whether an object could come next.
func (n *nesting) wantsValue() bool { return n.last == ':' || n.last == '[' || n.last == ',' }

// joiner decodes JSON strings that are parts of one text. A part may end inside a character,
// between the halves of a surrogate pair or between UTF-8 bytes; that end waits for the next part.
type joiner struct{ held string }

func (j *joiner) add(v gjson.Result) string {
	if v.Type != gjson.String {
		return ""
	}
	raw := j.held + v.Raw[1:len(v.Raw)-1]
	end := len(raw) - unfinished(raw)
	j.held = strings.Clone(raw[end:])
	return unescape(raw[:end])
}

func (j *joiner) flush() string {
	held := j.held
	j.held = ""
	return unescape(held)
}

// unfinished counts the bytes at the end of a JSON string's content that begin a character.
func unfinished(raw string) int {
	if at := len(raw) - len(`\ud800`); at >= 0 && raw[at:at+2] == `\u` && raw[at+2]|0x20 == 'd' && strings.IndexByte("89abAB", raw[at+3]) >= 0 {
		if backslashes := at - len(strings.TrimRight(raw[:at], `\`)); backslashes%2 == 0 {
			return len(raw) - at
		}
	}
	for n := 1; n < utf8.UTFMax && n <= len(raw); n++ {
		if tail := raw[len(raw)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRuneInString(tail) {
			return n
		}
	}
	return 0
}

func unescape(raw string) string {
	if !strings.Contains(raw, `\`) && utf8.ValidString(raw) {
		return strings.Clone(raw)
	}
	var text string
	_ = json.Unmarshal([]byte(`"`+raw+`"`), &text) // raw is part of a chunk that was found valid
	return text
}

// textOf is a field that may be text or a value: a string's content, else the JSON as written.
func textOf(v gjson.Result) string {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return unescape(v.Raw[1 : len(v.Raw)-1])
	}
	return strings.ToValidUTF8(v.Raw, "\uFFFD")
}

// firstPresent is the first of the fields that is there and not null.
func firstPresent(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if field := v.Get(path); field.Type != gjson.Null {
			return field
		}
	}
	return gjson.Result{}
}

func quote(text string) string { return string(wire.Marshal(text)) }

// sameJSON reports whether two texts are one value, white space aside.
func sameJSON(a, b string) bool {
	var x, y bytes.Buffer
	return json.Compact(&y, []byte(b)) == nil && json.Compact(&x, []byte(a)) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

func opensObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }
