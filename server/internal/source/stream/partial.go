package stream

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/yourcall/yourcall/app/wire"
)

// node is a JSON value that Gemini sends leaf by leaf. Members keep the order in which they came.
type node struct {
	key      string
	children []*node
	byKey    map[string]*node
	array    bool

	literal string // a number, a boolean or null, as written
	text    []byte // a string's content, still escaped, so that it may be split anywhere
}

// pathStep matches the next step of a JSONPath: .name, [0], ['name'] or ["name"].
var pathStep = regexp.MustCompile(`^(?:\.([^.\[]+)|\[(\d+)\]|\.?\['((?:[^'\\]|\\.)*)'\]|\.?\["((?:[^"\\]|\\.)*)"\])`)

var unescapeKey = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

// set puts one of partialArgs at its path, and returns about how much longer the JSON became.
func (n *node) set(path string, argument gjson.Result) (grown int, ok bool) {
	path, ok = strings.CutPrefix(path, "$")
	for depth := 0; ok && path != ""; depth++ {
		step := pathStep.FindStringSubmatch(path)
		// Somewhat past the limit on depth, which is the gate's to judge.
		if step == nil || depth > 2*wire.MaxDepth {
			return 0, false
		}
		path = path[len(step[0]):]
		key, array := step[1]+step[2]+unescapeKey.Replace(step[3]+step[4]), step[2] != ""
		if n.children == nil {
			n.array, n.byKey = array, map[string]*node{}
		}
		child := n.byKey[key]
		if n.array != array || child == nil && array && key != strconv.Itoa(len(n.children)) {
			return 0, false
		}
		if child == nil {
			child = &node{key: key}
			n.byKey[key], n.children = child, append(n.children, child)
			grown++
			if !array {
				grown += len(key)
			}
		}
		n = child
	}
	if text := argument.Get("stringValue"); text.Type == gjson.String {
		n.text = append(n.text, text.Raw[1:len(text.Raw)-1]...)
		return grown + len(text.Str), ok
	}
	if value := firstPresent(argument, "numberValue", "boolValue"); value.Exists() {
		n.literal = value.Raw
	} else if argument.Get("nullValue").Exists() {
		n.literal = "null"
	}
	return grown + len(n.literal), ok
}

func (n *node) appendJSON(out []byte) []byte {
	if n.children == nil {
		if n.literal != "" {
			return append(out, n.literal...)
		}
		return append(out, quote(unescape(string(n.text)))...)
	}
	brackets := "{}"
	if n.array {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if !n.array {
			out = append(append(out, quote(child.key)...), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}
