package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tooLong matches the ways in which model servers say that a request does not fit.
var tooLong = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`context[_ ](length|window|size)[_ ](has been |was |is )?exceeded`,                       // OpenAI's code, llama.cpp
	`maximum (context|prompt|model) length`,                                                  // OpenAI, vLLM, OpenRouter, Mistral, xAI
	`(exceeds?|(longer|greater|larger) than)[^.]{0,40}context[_ ](length|window|size|limit)`, // Responses, llama.cpp, Ollama
	`(prompt|input) (is )?too long|request_too_large`,                                        // Anthropic, Bedrock
	`input token count.{0,40}exceeds`,                                                        // Gemini
	`input tokens exceed|\.(content|output)': string too long`,                               // OpenAI
	`reduce the length of the (messages|input)`,                                              // Groq, vLLM
	`inputs. (tokens.{0,30}must be <=|must have less than)`,                                  // Text Generation Inference
	`too many (input |prompt )?tokens|(prompt|input|context).{0,30}too (long|large)`,         // others
	`context length (of|is) only`,                                                            // LM Studio, vLLM
}, "|"))

var (
	tokensAllowed = regexp.MustCompile(`(?i)(?:length (?:is|of)(?: only)?|context (?:size|length) \(|allowed \(?|limit of|>|n_ctx) ?(\d{3,})`)
	tokensSent    = regexp.MustCompile(`(?i)(\d{3,}) (?:input )?tokens|(?:count \(|\(length |n_prompt_tokens )(\d{3,})`)
)

// overflow is a model's refusal of a request as too long. Its counts are of tokens, and zero where
// the model gave none.
type overflow struct{ allowed, sent int }

// overflowIn reads the body, or the event, with which a request failed.
func overflowIn(status int, refusal []byte) (o overflow, found bool) {
	// A limit on tokens per minute may be worded alike, but says nothing of the model's context.
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}, status) {
		return o, false
	}
	said := string(refusal)
	if value, isJSON := parse(said); isJSON {
		said = errorWords(value)
	}
	if match := tokensAllowed.FindStringSubmatch(said); match != nil {
		o.allowed, _ = strconv.Atoi(match[1])
	}
	for _, match := range tokensSent.FindAllStringSubmatch(said, -1) {
		count, _ := strconv.Atoi(cmp.Or(match[1], match[2]))
		o.sent = max(o.sent, count)
	}
	return o, status == http.StatusRequestEntityTooLarge || tooLong.MatchString(said)
}

// errorWords gathers an error's own fields. The rest may repeat the request, which can hold any words.
func errorWords(value any) string {
	var said strings.Builder
	switch value := value.(type) {
	case string:
		if inner, isJSON := parse(value); isJSON && strings.HasPrefix(value, "{") { // a gateway quotes its provider
			return errorWords(inner)
		}
		return value + ". "
	case json.Number:
		return value.String() + ". "
	case []any:
		for _, item := range value {
			said.WriteString(errorWords(item))
		}
	case object:
		for _, name := range []string{"response", "error", "message", "detail", "msg", "code", "type", "metadata", "raw", "n_ctx", "n_prompt_tokens"} {
			if inner := errorWords(value[name]); inner != "" {
				said.WriteString(name + " " + inner)
			}
		}
	}
	return said.String()
}
