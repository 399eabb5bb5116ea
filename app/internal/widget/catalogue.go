package widget

import (
	"maps"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// catalogue lays the host's messages over English. Another language does not get English's number
// words or plural rules: a message that it lacks comes out as the phrase's own English text.
func catalogue(p *page, language string, messages map[string]words.Message) words.Catalogue {
	if len(messages) == 0 {
		return words.English()
	}
	if language == "" || language == "en" || strings.HasPrefix(language, "en-") {
		merged := maps.Clone(words.English().Messages)
		maps.Copy(merged, messages)
		return words.Catalogue{Messages: merged}
	}
	c := words.Catalogue{Messages: messages}
	attempt(func() {
		rules := p.window.Get("Intl").Get("PluralRules").New(language)
		c.Plural = func(count int) string { return rules.Call("select", count).String() }
	})
	return c
}
