// Package words is the catalogue of every sentence that the widget shows or speaks.
//
// A message is a string, or an object of CLDR plural forms chosen by the argument "count".
// {name} stands for an argument. With a count, {number} and {Number} are the count in words
// where the catalogue has a "number.N" for it.
package words

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed en/*.json
var files embed.FS

// Message is a sentence's forms by plural category. One with no plural has only "other".
type Message map[string]string

// UnmarshalJSON reads a string or an object of forms.
func (m *Message) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*m = Message{"other": text}
		return nil
	}
	return json.Unmarshal(data, (*map[string]string)(m))
}

// Catalogue holds messages by key.
type Catalogue struct {
	Messages map[string]Message
	// Plural gives a count's CLDR category in the language of Messages. Nil means English.
	Plural func(count int) string
	// Language is the page's, in lower case, for a phrase that brings its own translations.
	Language string
	// Money writes an amount as that language does, or returns "" if it cannot do so exactly. It may be nil.
	Money func(amount, currency string) string
}

// English returns the catalogue that is shipped. Callers must not change it.
var English = sync.OnceValue(func() Catalogue {
	all := map[string]Message{}
	names, _ := files.ReadDir("en")
	for _, name := range names {
		data, _ := files.ReadFile("en/" + name.Name())
		// The widget waits for this as it starts, and decoding into any needs no reflection.
		var part any
		if err := json.Unmarshal(data, &part); err != nil {
			panic("words: en/" + name.Name() + ": " + err.Error())
		}
		for key, value := range part.(map[string]any) {
			all[key] = messageOf(value)
		}
	}
	return Catalogue{Messages: all}
})

// messageOf takes a decoded string or object of forms. It panics at anything else.
func messageOf(value any) Message {
	if text, plain := value.(string); plain {
		return Message{"other": text}
	}
	message := Message{}
	for form, text := range value.(map[string]any) {
		message[form] = text.(string)
	}
	return message
}

// Phrase is a sentence before it is put in the reader's language. It is also an error.
type Phrase struct {
	Key  string            `json:"key,omitempty"`
	Args map[string]string `json:"args,omitempty"`
	// Parts are arguments that are phrases themselves. Args has each in English too.
	Parts map[string]Phrase `json:"parts,omitempty"`
	// In has the sentence's templates by language, if it is an operator's and has no key.
	In map[string]string `json:"in,omitempty"`
	// Text is the sentence in English, for a reader whose catalogue lacks the key.
	Text string `json:"text,omitempty"`
}

// New makes the phrase for a key from pairs of argument name and value.
func New(key string, pairs ...string) Phrase {
	p := Phrase{Key: key}
	if len(pairs) > 0 {
		p.Args = make(map[string]string, len(pairs)/2)
		for i := 0; i+1 < len(pairs); i += 2 {
			p.Args[pairs[i]] = pairs[i+1]
		}
	}
	p.Text = English().Say(p)
	return p
}

// Counted is New for a message with plural forms.
func Counted(key string, count int, pairs ...string) Phrase {
	return New(key, append(pairs, "count", strconv.Itoa(count))...)
}

// With returns the phrase with an argument that is a phrase, and so is translated too.
func (p Phrase) With(name string, part Phrase) Phrase {
	with := Phrase{Key: p.Key, Args: map[string]string{}, Parts: map[string]Phrase{}, Text: p.Text}
	maps.Copy(with.Args, p.Args)
	maps.Copy(with.Parts, p.Parts)
	with.Args[name], with.Parts[name] = part.Text, part
	with.Text = English().Say(with)
	return with
}

// Plain makes a phrase of text that is in no catalogue.
func Plain(text string) Phrase { return Phrase{Text: text} }

const moneyKey = "money"

// Money makes the phrase for an amount, as a decimal, in a currency.
func Money(amount, currency string) Phrase {
	return New("money", "amount", amount, "currency", currency)
}

// Of gives the phrase that an error is, or else its text. A phrase that the error has added words
// to counts as text, so that those words are not lost.
func Of(err error) Phrase {
	if p, ok := errors.AsType[Phrase](err); ok && p.Text == err.Error() {
		return p
	}
	return Plain(err.Error())
}

// Join makes one phrase of several, with a message that joins two, such as "{first}, {rest}".
func Join(key string, phrases ...Phrase) Phrase {
	switch len(phrases) {
	case 0:
		return Phrase{}
	case 1:
		return phrases[0]
	}
	half := len(phrases) / 2 // each level repeats the text below it, so there should be few
	return New(key).With("first", Join(key, phrases[:half]...)).With("rest", Join(key, phrases[half:]...))
}

func (p Phrase) Error() string { return p.Text }

// IsZero reports whether the phrase says nothing.
func (p Phrase) IsZero() bool { return p.Key == "" && p.Text == "" }

// Say puts a phrase in the catalogue's language. A key that it lacks comes out in English.
// A right-to-left sentence may get Unicode's isolates around its values.
func (c Catalogue) Say(p Phrase) string { return c.say(p, true) }

// SayBare is Say without isolates, for a place that shows each invisible character as a mark.
func (c Catalogue) SayBare(p Phrase) string { return c.say(p, false) }

func (c Catalogue) say(p Phrase, isolate bool) string {
	if p.Key == moneyKey && c.Money != nil {
		return cmp.Or(c.Money(p.Args["amount"], p.Args["currency"]), p.Text)
	}
	count, err := strconv.Atoi(p.Args["count"])
	form, found := c.form(p.Key, count, err == nil)
	if p.In != nil {
		form, found = c.translation(p.In)
	} else if !found && len(p.Parts) > 0 { // the catalogue may still have the parts
		form, found = English().form(p.Key, count, err == nil)
	}
	if !found {
		if p.Text == "" {
			return p.Key
		}
		return p.Text
	}
	if !isolate {
		form = withoutIsolates.Replace(form)
	}
	isolateValues := isolate && strings.ContainsFunc(form, rightToLeft)
	return Fill(form, func(name string) (string, bool) {
		value, ok := p.Args[name]
		if part, isPart := p.Parts[name]; isPart {
			if value, ok = c.say(part, isolate), true; part.Key != moneyKey && value != part.Text {
				return value, true // a translated part has isolated its own values
			}
			if part.Key == moneyKey && !strings.ContainsFunc(form, rightToLeft) {
				// Arabic's money comes with marks, which would turn an untranslated sentence round.
				value = strings.ReplaceAll(value, rightToLeftMark, "")
			}
		} else if !ok && err == nil {
			return c.inWords(name, count)
		}
		if isolateValues {
			value = isolated(value)
		}
		return value, ok
	})
}

// translation picks the template for the catalogue's language, or else the nearest: de for de-at.
func (c Catalogue) translation(templates map[string]string) (template string, found bool) {
	primary, _, _ := strings.Cut(c.Language, "-")
	for _, language := range []string{c.Language, primary, "en"} {
		if template, found = templates[language]; found {
			break
		}
	}
	return template, found
}

// form finds a message, in the plural form that a count needs.
func (c Catalogue) form(key string, count int, counted bool) (form string, found bool) {
	if counted {
		form, found = c.Messages[key][c.category(count)]
	}
	if !found {
		form, found = c.Messages[key]["other"]
	}
	return form, found
}

func (c Catalogue) category(count int) string {
	switch {
	case c.Plural != nil:
		return c.Plural(count)
	case count == 1:
		return "one"
	}
	return "other"
}

func (c Catalogue) inWords(name string, count int) (string, bool) {
	word := strconv.Itoa(count)
	if spelled := c.Messages["number."+word]["other"]; spelled != "" {
		word = spelled
	}
	if name == "Number" {
		first, size := utf8.DecodeRuneInString(word)
		return string(unicode.ToUpper(first)) + word[size:], true
	}
	return word, name == "number"
}

// Fill replaces each {name} that value knows, in one pass: braces inside a value stay text.
func Fill(template string, value func(name string) (string, bool)) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(template, "{")
		out.WriteString(before)
		if !opened {
			return out.String()
		}
		name, after, closed := strings.Cut(rest, "}")
		if text, known := value(name); closed && known {
			out.WriteString(text)
			template = after
		} else {
			out.WriteByte('{')
			template = rest
		}
	}
}
