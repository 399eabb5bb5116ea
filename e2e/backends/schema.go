package backends

import (
	"fmt"
	"slices"
	"strings"
)

// maxTools is the limit of both of OpenAI's APIs.
const maxTools = 128

// geminiKeywords are the fields of Gemini's Schema message, which has no room for any other.
var geminiKeywords = strings.Fields(`type format title description nullable enum default example items minItems maxItems
	properties required minProperties maxProperties propertyOrdering minLength maxLength pattern minimum maximum anyOf`)

// checkSchema holds a tool's schema to the rules of OpenAI, Anthropic, Ollama and llama.cpp at once,
// and to Gemini's if the model's name contains "gemini".
func checkSchema(model string, schema object) error {
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if schema[keyword] != nil {
			return fmt.Errorf("%s is not supported at the top level", keyword)
		}
	}
	return checkSubschema(strings.Contains(model, "gemini"), schema)
}

func checkSubschema(gemini bool, value any) error {
	schema, isObject := value.(object)
	pattern, hasPattern := schema["pattern"].(string)
	_, hasTypes := schema["type"].([]any)
	switch {
	case !isObject:
		return fmt.Errorf("%v is not a schema object", value)
	case hasPattern && (!strings.HasPrefix(pattern, "^") || !strings.HasSuffix(pattern, "$")):
		return fmt.Errorf("the pattern %q must start with ^ and end with $", pattern)
	case schema["type"] == "array" && schema["items"] == nil:
		return fmt.Errorf("the array schema %v has no items", schema)
	case gemini && schema["type"] == nil && schema["anyOf"] == nil && schema["nullable"] == nil:
		return fmt.Errorf("the schema %v has no type", schema)
	case gemini && hasTypes:
		return fmt.Errorf("the type %v cannot be a list", schema["type"])
	}
	var inner []any
	for keyword, value := range schema {
		if gemini && !slices.Contains(geminiKeywords, keyword) {
			return fmt.Errorf("unknown name %q: cannot find field", keyword)
		}
		switch list, _ := value.([]any); keyword {
		case "items":
			inner = append(inner, value)
		case "anyOf", "oneOf", "allOf":
			inner = append(inner, list...)
		case "properties":
			properties, _ := value.(object)
			for _, property := range properties {
				inner = append(inner, property)
			}
		}
	}
	for _, value := range inner {
		if err := checkSubschema(gemini, value); err != nil {
			return err
		}
	}
	return nil
}
