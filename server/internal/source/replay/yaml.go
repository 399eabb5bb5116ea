package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// reader walks a script's YAML. It keeps the first fault and then yields only zero values, so
// that its callers need not check each field.
type reader struct {
	err error
	// spent weighs what has been read. Aliases and repeats can make a short file unfold for ever.
	spent int
	depth int
}

const (
	nodeWeight = 256
	maxNesting = 256 // well past a proposal's limit, so that a script can test that
)

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// document parses the one YAML document of a file. Its errors begin with a line number.
func document(text []byte) (*yaml.Node, error) {
	line := 0
	for content := range bytes.Lines(text) {
		if line++; !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return nil, fmt.Errorf("%d: this is not UTF-8 text; save the script as UTF-8", line)
		}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("1: the script is empty; give it steps")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			line := 1
			if match := yamlError.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
				line, _ = strconv.Atoi(match[1])
			}
			return nil, fmt.Errorf(`%d: %s; indent with spaces, and quote text that holds ": "`, line, yamlError.ReplaceAllString(err.Error(), ""))
		case len(next.Content) == 0 || next.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("%d: a second YAML document begins; keep one script in a file", next.Line)
		default:
			root = next.Content[0]
		}
	}
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%d: %s", n.Line, fmt.Sprintf(format, args...))
	}
}

func (r *reader) spend(n *yaml.Node, weight int) {
	if r.spent += weight; r.spent > stream.MaxRecordingBytes {
		r.fail(n, "the script unfolds to more than %d MB; use fewer aliases and repeats", stream.MaxRecordingBytes>>20)
	}
}

// visit resolves an alias. It returns nil for a missing node, and after a fault.
func (r *reader) visit(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if r.depth > maxNesting {
		r.fail(n, "this is nested more than %d deep, or holds itself; flatten it", maxNesting)
	}
	if r.spend(n, nodeWeight+len(n.Value)); r.err != nil {
		return nil
	}
	return n
}

// fields returns a mapping's values, and refuses any key but those named.
func (r *reader) fields(n *yaml.Node, what string, keys ...string) map[string]*yaml.Node {
	fields, known := map[string]*yaml.Node{}, strings.Join(keys, ", ")
	if n = r.visit(n); n == nil {
		return fields
	}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s is not a mapping; give it keys from: %s", what, known)
		return fields
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if !slices.Contains(keys, key.Value) {
			r.fail(key, "%s has no key %.40q; use one of: %s", what, key.Value, known)
		} else if fields[key.Value] != nil {
			r.fail(key, "%s is given twice; remove one", key.Value)
		}
		fields[key.Value] = pair[1]
	}
	return fields
}

func (r *reader) list(n *yaml.Node, key string) []*yaml.Node {
	if n = r.visit(n); n == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
		r.fail(n, `%s is not a list with items; begin each item with "- "`, key)
		return nil
	}
	return n.Content
}

func (r *reader) text(n *yaml.Node, key string) string {
	if n = r.visit(n); n == nil {
		return ""
	}
	if n.Kind != yaml.ScalarNode || n.Tag == "!!null" {
		r.fail(n, "%s is not text; put its text in quotes", key)
	}
	return n.Value
}

func (r *reader) duration(n *yaml.Node, key string, otherwise time.Duration) time.Duration {
	if n == nil {
		return otherwise
	}
	d, err := time.ParseDuration(r.text(n, key))
	if err != nil || d < 0 || d > 24*time.Hour {
		r.fail(n, "%s is not a time of up to 24h; write one like 250ms or 2s", key)
	}
	return d
}

func (r *reader) count(n *yaml.Node, key string, otherwise int) int {
	if n == nil {
		return otherwise
	}
	count, err := strconv.ParseInt(r.text(n, key), 10, 32)
	if err != nil || count < 1 {
		r.fail(n, "%s is not a count; write a whole number from 1 up", key)
		return otherwise
	}
	return int(count)
}

func (r *reader) flag(n *yaml.Node, key string) (set bool) {
	if n = r.visit(n); n != nil && n.Decode(&set) != nil {
		r.fail(n, "%s is not a switch; write true or false", key)
	}
	return set
}

// json writes a value as JSON, with its keys in order and its numbers as they were written.
func (r *reader) json(out *bytes.Buffer, n *yaml.Node) {
	if n = r.visit(n); n == nil {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	switch {
	case n.Kind == yaml.MappingNode:
		out.WriteByte('{')
		for i := 0; i < len(n.Content); i += 2 {
			if i > 0 {
				out.WriteByte(',')
			}
			if n.Content[i].Tag == "!!merge" {
				r.fail(n.Content[i], "arguments cannot be merged with <<; write the keys out")
			}
			out.Write(wire.Marshal(r.text(n.Content[i], "an argument's name")))
			out.WriteByte(':')
			r.json(out, n.Content[i+1])
		}
		out.WriteByte('}')
	case n.Kind == yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range n.Content {
			if i > 0 {
				out.WriteByte(',')
			}
			r.json(out, item)
		}
		out.WriteByte(']')
	case n.Tag == "!!null":
		out.WriteString("null")
	case n.Tag == "!!bool":
		out.WriteString(strconv.FormatBool(r.flag(n, "the value")))
	case n.Tag == "!!int", n.Tag == "!!float":
		if !json.Valid([]byte(n.Value)) {
			r.fail(n, "%.40s may be a number or text; put it in quotes, or write a plain decimal", n.Value)
		}
		out.WriteString(n.Value)
	default:
		out.Write(wire.Marshal(n.Value))
	}
}
