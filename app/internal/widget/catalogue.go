package widget

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// catalogue returns the words for a language.
func catalogue(p *page, language string, messages map[string]words.Message) words.Catalogue {
	c := withMessages(p, language, messages)
	c.Language = strings.ToLower(language)
	c.Money = func(amount, currency string) (text string) {
		const exactDigits = 15 // older browsers turn the amount into a float
		if _, fraction, _ := strings.Cut(amount, "."); len(amount) <= exactDigits {
			attempt(func() { // an unknown currency throws
				locale, options := cmp.Or(language, "en"), map[string]any{"style": "currency", "currency": currency}
				format := p.window.Get("Intl").Get("NumberFormat").New(locale, options)
				if len(fraction) > format.Call("resolvedOptions").Get("maximumFractionDigits").Int() { // never round
					options["maximumFractionDigits"] = len(fraction)
					format = p.window.Get("Intl").Get("NumberFormat").New(locale, options)
				}
				text = format.Call("format", amount).String()
			})
		}
		return text
	}
	return c
}

// overTranslation lays the host's messages over a shipped language, unless that cannot be read.
func overTranslation(translation string, messages map[string]words.Message) map[string]words.Message {
	var merged map[string]words.Message
	if json.Unmarshal([]byte(translation), &merged) != nil || merged == nil {
		return messages
	}
	maps.Copy(merged, messages)
	return merged
}

// withMessages lays the host's messages over English. Another language does not get English's number
// words or plural rules: a message that it lacks comes out as the phrase's own English text.
func withMessages(p *page, language string, messages map[string]words.Message) words.Catalogue {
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
