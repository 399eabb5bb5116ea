package tool

import (
	"errors"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// maxSaidBytes bounds a result that is reported as a phrase. A phrase cannot be cut short as text
// can, and a result that is this long is nearly all a program's own output.
const maxSaidBytes = 8 << 10

func translatable(p words.Phrase) bool { return p.Key != "" && len(p.Text) <= maxSaidBytes }

// Result reports a phrase for the person, and returns its English text for Run to return.
func (call Invocation) Result(p words.Phrase) string {
	if call.Say != nil && translatable(p) {
		call.Say(p)
	}
	return p.Text
}

// Failure makes an error of a phrase that may hold a program's output. A long one becomes plain text.
func Failure(p words.Phrase) error {
	if translatable(p) {
		return p
	}
	return errors.New(p.Text)
}

// Lines joins a program's output and sentences from the catalogue, with line feeds between them.
func Lines(lines ...words.Phrase) words.Phrase {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	text := strings.Join(texts, "\n")
	if len(text) > maxSaidBytes || !slices.ContainsFunc(lines, translatable) {
		return words.Plain(text)
	}
	return words.Join("tools.lines", lines...)
}
