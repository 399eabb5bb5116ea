package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// schema is a compiled JSON Schema, or the reason why it could not be compiled.
type schema struct {
	compiled *jsonschema.Schema
	document any
	// effect and confirmation are the schema's own keywords, or nil.
	effect, confirmation any
	err                  error
}

// schemas holds each schema by its text, so that a Tool stays a plain value that can be copied.
var schemas sync.Map

func compile(text json.RawMessage) *schema {
	if len(text) == 0 {
		text = json.RawMessage(`{"type":"object"}`)
	}
	s := &schema{}
	if s.document, s.err = jsonschema.UnmarshalJSON(bytes.NewReader(text)); s.err == nil {
		s.err = s.compile()
	}
	return s
}

// KeepOwnSchema is for a tool that comes and goes: its compiled schema is freed with it. Schema must
// not change afterwards.
func (t *Tool) KeepOwnSchema() { t.ownSchema = compile(t.Schema) }

func (t *Tool) schema() *schema {
	if t.ownSchema != nil {
		return t.ownSchema
	}
	known, ok := schemas.Load(string(t.Schema))
	if !ok {
		known, _ = schemas.LoadOrStore(string(t.Schema), compile(t.Schema))
	}
	return known.(*schema)
}

func (s *schema) compile() (err error) {
	keywords, ok := s.document.(map[string]any)
	if !ok {
		return errors.New("it is not a JSON object")
	}
	s.effect, s.confirmation = keywords["effect"], keywords["requires_confirmation"]
	const address = "tool:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	if err := compiler.AddResource(address, s.document); err != nil {
		return err
	}
	if s.compiled, err = compiler.Compile(address); err == nil {
		ignoreFormats(compiler, address+"#", s.document)
	}
	return err
}

// ignoreFormats makes "format" an annotation, as it is in current drafts. The validator enforces it in
// older ones, often more strictly than the tool does, and has no switch for that.
func ignoreFormats(compiler *jsonschema.Compiler, location string, value any) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			ignoreFormats(compiler, location+"/"+strconv.Itoa(i), item)
		}
	case map[string]any:
		if _, has := value["format"].(string); has {
			// The compiler gives back the part that it has already compiled.
			if part, err := compiler.Compile(location); err == nil {
				part.Format = nil
			}
		}
		for name, member := range value {
			ignoreFormats(compiler, location+"/"+url.PathEscape(pointerEscapes.Replace(name)), member)
		}
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// noLoader replaces the validator's own, which reads any file that a schema names.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a $ref may only point inside the schema")
}

// validate returns a words.Phrase with the first few ways in which the arguments do not fit.
func (s *schema) validate(arguments any) error {
	if s.err != nil {
		return words.New("tools.schema", "problem", describe.Line(s.err.Error()))
	}
	var invalid *jsonschema.ValidationError
	if err := s.compiled.Validate(arguments); !errors.As(err, &invalid) {
		return err
	}
	return schemaProblem(invalid, arguments)
}
