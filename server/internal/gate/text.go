package gate

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
)

// prefix returns the start of text, of at most so many bytes, without splitting a character.
func prefix(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	end := bytes
	for end > bytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Brief makes an error's text fit in a sentence that is spoken.
func Brief(text string) string {
	const bytes = 240
	line := strings.Join(strings.Fields(prefix(text, 4*bytes)), " ")
	if len(line) > bytes {
		line = prefix(line, bytes) + "…"
	}
	return describe.Marked(line)
}

// PhraseOf gives an error as a person is told it.
func PhraseOf(err error) words.Phrase {
	if p, ok := errors.AsType[words.Phrase](err); ok {
		return p
	}
	return words.Plain(Brief(err.Error()))
}

// briefPhrase is PhraseOf for an error that may hold any text, even if it is a phrase.
func briefPhrase(err error) words.Phrase {
	if p := words.Of(err); p.Text == Brief(p.Text) {
		return p
	}
	return words.Plain(Brief(err.Error()))
}

func overLimit(key string, bytes int) words.Phrase {
	return words.New(key, "limit", strconv.Itoa(bytes>>20))
}
