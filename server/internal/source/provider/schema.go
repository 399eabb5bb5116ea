package provider

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxReferences bounds a schema whose definitions each name others several times.
	maxReferences  = 300
	maxSchemaDepth = 32
	// maxRepeats keeps a length within what llama.cpp's grammars can repeat.
	maxRepeats = 1000

	anyScalar = `[{"type":"string"},{"type":"number"},{"type":"boolean"}]`
)

var (
	// plainPattern matches what llama.cpp can make a grammar of: a pattern that is anchored at its two
	// ends only, with no escaped letter or digit. fancyPattern finds lookarounds and lazy repeats.
	plainPattern = regexp.MustCompile(`^\^(\[\^|\\[.()\[\]{}|*+?]|[^\\^$])*\$$`)
	fancyPattern = regexp.MustCompile(`[(*+?}]\?`)
	claudeName   = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	schemaTypes  = []string{"object", "array", "string", "number", "integer", "boolean", "null"}
)

// schemaAdapter rewrites one tool's JSON Schema in the subset that model APIs accept, since one
// keyword that is refused fails the whole request. A rule that cannot be sent moves into the
// description, so that the model still reads it. The gate checks arguments against the original.
type schemaAdapter struct {
	// gemini takes only a part of OpenAPI's schema, and claude only plain names for arguments.
	gemini, claude bool

	root       gjson.Result
	expanding  []string // the references that are being written out
	references int
}

// schema is an adapted schema. Its properties keep their order, in which a model writes them.
type schema struct {
	keywords   fields
	names      []string
	properties map[string]*schema
	required   []string
	notes      []string
}

func newSchema() *schema { return &schema{keywords: fields{}, properties: map[string]*schema{}} }

// adapt returns an object with properties, and with no alternatives at its top.
func (a schemaAdapter) adapt(original json.RawMessage) fields {
	a.root, a.expanding = gjson.ParseBytes(original), []string{"#"}
	top := newSchema()
	a.read(top, a.root, 0)
	top.keywords["type"], top.keywords["properties"] = encode("object"), encode(object{})
	for _, name := range slices.Clone(top.names) {
		if a.claude && !claudeName.MatchString(name) {
			top.note("property "+name, string(encode(a.write(top.properties[name]))))
			top.names = slices.DeleteFunc(top.names, func(other string) bool { return other == name })
			delete(top.keywords, "additionalProperties")
		}
	}
	return a.write(top)
}

func (s *schema) note(keyword, value string) { s.notes = append(s.notes, keyword+": "+value) }

func (s *schema) add(name string, property *schema) {
	if s.properties[name] == nil {
		s.names = append(s.names, name)
	}
	s.properties[name] = property
}

// child adapts a schema inside another. The schema true becomes {}.
func (a *schemaAdapter) child(given gjson.Result, depth int) *schema {
	s := newSchema()
	a.read(s, given, depth+1)
	return s
}

// read adds to s what a schema says. Its own keywords win over those that it refers to.
func (a *schemaAdapter) read(s *schema, given gjson.Result, depth int) {
	if !given.IsObject() || depth > maxSchemaDepth {
		return
	}
	if reference := given.Get("$ref").Str; reference != "" {
		a.expand(s, reference, depth)
	}
	for _, part := range given.Get("allOf").Array() {
		a.read(s, part, depth)
	}
	for keyword, value := range given.ForEach {
		if !a.readStructure(s, keyword.Str, value, depth) {
			a.readRule(s, keyword.Str, value, depth)
		}
	}
}

// expand writes a reference out, as Gemini refuses one and Ollama drops it.
func (a *schemaAdapter) expand(s *schema, reference string, depth int) {
	var target gjson.Result
	if pointer, err := url.PathUnescape(reference); err == nil && (pointer == "#" || strings.HasPrefix(pointer, "#/")) {
		target = a.root
		for _, name := range strings.Split(pointer, "/")[1:] {
			target = target.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(name)))
		}
	}
	a.references++
	if recursive := slices.Contains(a.expanding, reference); recursive || a.references > maxReferences {
		if a.readType(s, target.Get("type")); recursive {
			s.note("recursive", "the same form as the value that holds it")
		}
		return
	}
	a.expanding = append(a.expanding, reference)
	a.read(s, target, depth)
	a.expanding = a.expanding[:len(a.expanding)-1]
}

// readStructure takes a keyword that holds other schemas, and reports whether it was one.
func (a *schemaAdapter) readStructure(s *schema, keyword string, value gjson.Result, depth int) bool {
	switch {
	case keyword == "properties" && value.IsObject():
		for name, given := range value.ForEach {
			if given.Type != gjson.False {
				property := cmp.Or(s.properties[name.Str], newSchema())
				a.read(property, given, depth+1)
				s.add(name.Str, property)
			}
		}
	case (keyword == "items" || keyword == "prefixItems") && value.IsArray():
		s.keywords["items"] = encode(a.write(a.union(a.children(value, depth))))
		s.note("types of the items, in order", value.Get("#.type|@ugly").Raw)
	case keyword == "items" && value.IsObject(), keyword == "additionalProperties" && value.IsObject() && !a.gemini:
		s.keywords[keyword] = encode(a.write(a.child(value, depth)))
	case (keyword == "anyOf" || keyword == "oneOf") && depth == 0:
		a.flatten(s, keyword, value)
	case keyword == "anyOf", keyword == "oneOf":
		union := a.union(a.children(value, depth))
		s.keywords.keep("anyOf", union.keywords["anyOf"])
		s.keywords.keep("nullable", union.keywords["nullable"])
	default:
		return false
	}
	return true
}

func (a *schemaAdapter) children(list gjson.Result, depth int) (all []*schema) {
	for _, given := range list.Array() {
		if given.Type != gjson.False {
			all = append(all, a.child(given, depth))
		}
	}
	return all
}

// union is the schema that any of several satisfies.
func (a *schemaAdapter) union(choices []*schema) *schema {
	s := newSchema()
	var written []json.RawMessage
	for _, choice := range choices {
		text := encode(a.write(choice))
		if a.gemini && string(text) == `{"nullable":true}` {
			s.keywords["nullable"] = encode(true)
		} else if !slices.ContainsFunc(written, func(other json.RawMessage) bool { return slices.Equal(other, text) }) {
			written = append(written, text)
		}
	}
	s.keywords.keep("anyOf", encode(written))
	return s
}

// flatten offers the properties of all the alternatives at a schema's top, and describes which go together.
func (a *schemaAdapter) flatten(s *schema, keyword string, list gjson.Result) {
	var (
		names, always []string
		forms         []object
	)
	choices := map[string][]*schema{}
	for i, given := range list.Array() {
		form, fixed := newSchema(), fields{}
		a.read(form, given, 0)
		for _, name := range form.names {
			property := form.properties[name]
			names, choices[name] = append(names, name), append(choices[name], property)
			fixed.keep(name, property.keywords["const"])
			fixed.keep(name, property.keywords["enum"])
		}
		if i == 0 {
			always = slices.Clone(form.required)
		}
		always = slices.DeleteFunc(always, func(name string) bool { return !slices.Contains(form.required, name) })
		forms = append(forms, fixed.with(object{"required": append([]string{}, form.required...)}))
	}
	for _, name := range names {
		// The schema's own property may come before or after its alternatives; read adds to this one.
		if union := a.union(choices[name]); s.properties[name] == nil && gjson.GetBytes(union.keywords["anyOf"], "#").Int() > 1 {
			s.add(name, union)
		} else if s.properties[name] == nil {
			s.add(name, choices[name][0])
		}
	}
	s.required = append(s.required, always...)
	s.note(keyword, string(encode(forms)))
}

// readRule takes any other keyword. One that is not named here, such as effect, is not for a model.
func (a *schemaAdapter) readRule(s *schema, keyword string, value gjson.Result, depth int) {
	accepted := false
	switch keyword {
	case "type":
		a.readType(s, value)
		return
	case "required":
		for _, name := range value.Array() {
			if name.Type == gjson.String {
				s.required = append(s.required, name.Str)
			}
		}
		return
	case "title", "description":
		accepted = value.Type == gjson.String
	case "default":
		accepted = true
	case "minimum", "maximum", "minProperties", "maxProperties":
		accepted = value.Type == gjson.Number
	case "minLength", "maxLength", "minItems", "maxItems":
		accepted = value.Type == gjson.Number && value.Num <= maxRepeats
	case "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		accepted = value.Type == gjson.Number && !a.gemini
	case "additionalProperties", "uniqueItems":
		accepted = value.IsBool() && !a.gemini
	case "pattern":
		_, err := regexp.Compile(value.Str)
		accepted = err == nil && plainPattern.MatchString(value.Str) && !fancyPattern.MatchString(value.Str)
	case "format":
		accepted = value.Type == gjson.String && (!a.gemini || value.Str == "date-time")
	case "const", "enum":
		if keyword == "const" && a.gemini {
			keyword, value = "enum", gjson.Parse("["+value.Raw+"]")
		}
		values := value.Array()
		accepted = depth > 0 && (keyword == "const" || value.IsArray() && len(values) > 0)
		if a.gemini {
			if accepted = accepted && !slices.ContainsFunc(values, func(v gjson.Result) bool { return v.Str == "" }); accepted {
				s.keywords["type"] = encode("string")
			}
		}
	case "examples":
		accepted = value.IsArray() && !a.gemini
	case "not", "if", "then", "else", "contains", "patternProperties", "propertyNames", "dependencies", "dependentRequired", "dependentSchemas":
	default:
		return
	}
	if accepted {
		s.keywords[keyword] = json.RawMessage(value.Raw)
	} else {
		s.note(keyword, value.Get("@ugly").String())
	}
}

func (a *schemaAdapter) readType(s *schema, value gjson.Result) {
	var types []string
	for _, name := range value.Array() {
		if a.gemini && name.Str == "null" {
			s.keywords["nullable"] = encode(true)
		} else if slices.Contains(schemaTypes, name.Str) {
			types = append(types, name.Str)
		}
	}
	switch {
	case len(types) == 0:
	case len(types) == 1:
		s.keywords["type"] = encode(types[0])
	case a.gemini:
		var choices []*schema
		for _, name := range types {
			choices = append(choices, &schema{keywords: fields{"type": encode(name)}})
		}
		s.keywords.keep("anyOf", a.union(choices).keywords["anyOf"])
	default:
		s.keywords["type"] = encode(types)
	}
}

func (a *schemaAdapter) write(s *schema) fields {
	written := maps.Clone(s.keywords)
	var members, required []string
	for _, name := range s.names {
		members = append(members, string(encode(name))+":"+string(encode(a.write(s.properties[name]))))
	}
	if members != nil {
		written["properties"] = json.RawMessage("{" + strings.Join(members, ",") + "}")
	}
	for _, name := range s.required {
		if !slices.Contains(required, name) && (!a.gemini || slices.Contains(s.names, name)) {
			required = append(required, name)
		}
	}
	written.keep("required", encode(required))
	switch {
	case !a.gemini || written["type"] != nil || written["anyOf"] != nil: // Gemini wants a type everywhere
	case members != nil:
		written["type"] = encode("object")
	case written["items"] != nil:
		written["type"] = encode("array")
	case written["nullable"] == nil:
		written["anyOf"] = json.RawMessage(anyScalar)
	}
	// OpenAI and Gemini refuse an array that does not say what its items are.
	if written["items"] == nil && strings.Contains(string(written["type"]), "array") {
		written["items"] = encode(a.write(newSchema()))
	}
	if s.notes != nil {
		written["description"] = encode(strings.TrimSpace(written.text("description") + " (" + strings.Join(s.notes, "; ") + ")"))
	}
	return written
}
