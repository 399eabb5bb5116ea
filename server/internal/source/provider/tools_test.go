package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/e2e/backends"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/provider"
)

func (c *chat) collectNotices() *[]string {
	var all []string
	c.Notify = func(notice words.Phrase) { all = append(all, notice.Text) }
	return &all
}

func TestNoSchemaFailsTheRequest(t *testing.T) {
	const schema = `{"$schema":"x","effect":"sends","additionalProperties":false,"oneOf":[{"required":["a"]}],"$defs":{"n":{"type":["string","null"]}},
		"properties":{"a":true,"b":{"pattern":"x+"},"c":{"type":"array"},"d":{"$ref":"#/$defs/n"},"e":{"const":1}}}`
	for kind, start := range models {
		for _, name := range []string{"model", "gemini-3"} {
			model := start(t, done)
			c := open(t, provider.Config{Kind: kind, URL: model.URL, Model: name})
			c.Tools = []source.Tool{{Name: "2fa", Schema: []byte(schema)}}
			c.send("hi")
			contains(t, "the tool", sent(model, "tools"), `"_2fa_`, "pattern: x+")
			equal(t, "the original", string(c.Tools[0].Schema), schema)
		}
	}
}

func TestOfTooManyToolsThoseThatWereNamedAreOffered(t *testing.T) {
	for _, kind := range []string{"openai", "openai-responses"} {
		model := models[kind](t, done, done)
		c := open(t, provider.Config{Kind: kind, URL: model.URL})
		notices := c.collectNotices()
		for i := range 129 {
			c.Tools = append(c.Tools, source.Tool{Name: fmt.Sprintf("tool%03d", i)})
		}
		c.send("hi")
		c.send("Use tool128.")
		equal(t, "tools", sent(model, "tools.#"), "128")
		contains(t, "tools", sent(model, "tools"), "write_file", "tool128")
		equal(t, "notices", strings.Join(*notices, "|"),
			"The model takes at most 128 tools, so some were left out. To use one of those, name it in a message. (tool127, tool128)")
	}
}

func TestAModelWithNoToolsChatsAfterOneRefusal(t *testing.T) {
	refuses := func(status int, message string) backends.Reply {
		return backends.Reply{Handler: answers(status, fmt.Sprintf(`{"error":{"message":%q}}`, message))}
	}
	for message, status := range map[string]int{
		"library/gemma:2b does not support tools":                http.StatusBadRequest,
		"No endpoints found that support tool use.":              http.StatusNotFound,
		`"auto" tool choice requires --enable-auto-tool-choice`:  http.StatusBadRequest,
		"tools param requires --jinja flag":                      http.StatusInternalServerError,
		"`tool calling` is not supported with this model":        http.StatusBadRequest,
		"Unsupported parameter: 'tools' is not supported by it.": http.StatusBadRequest,
	} {
		model := backends.OpenAI(t, refuses(status, message), done, done)
		c := open(t, provider.Config{Kind: "openai", URL: model.URL})
		notices := c.collectNotices()
		equal(t, "error", c.shown(c.try("hi")), "HOST refused tools for this model. Try again to chat without them. ("+message+")")
		equal(t, "requests before Retry", len(model.Requests()), 1)
		c.answer("", "")
		c.send("And?")
		equal(t, "tools", sent(model, "tools"), "")
		equal(t, "notices", strings.Join(*notices, "|"), "This model cannot use tools, so it can only chat.")
	}
	for message, advice := range map[string]string{
		"Function tools are not supported for gpt-6 in /v1/chat/completions; use /v1/responses": "Use --provider openai-responses.",
		"tools.0: the keyword x in tools is not supported":                                      "Check the settings",
	} {
		model := backends.OpenAI(t, refuses(400, message), done)
		c := open(t, provider.Config{Kind: "openai", URL: model.URL})
		contains(t, "error", c.shown(c.try("hi")), advice)
		c.answer("", "")
		equal(t, "tools", sent(model, "tools.#"), "1")
	}
}
