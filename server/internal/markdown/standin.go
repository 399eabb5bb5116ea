package markdown

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// standIn is a word from the catalogue that is spoken in place of an address or JSON. The splitter
// works on its English text, and remembers where that is, so that a page can replace it.
type standIn struct {
	start, end int // in the splitter's text
	key        string
}

// replace puts a stand-in in place of the text from start on.
func (s *splitter) replace(start int, word words.Phrase) {
	s.text = append(s.text[:start], []rune(word.Text)...)
	s.standIns = slices.DeleteFunc(s.standIns, func(earlier standIn) bool { return earlier.end > start })
	s.standIns = append(s.standIns, standIn{start, len(s.text), word.Key})
}

// takePhrases returns the first n characters of text as phrases, or nil if they hold no stand-in.
// It moves the later stand-ins to where they will be once those characters are gone.
func (s *splitter) takePhrases(n int) (phrases []words.Phrase) {
	// A reply never has a zero byte. The underscore makes strayMarks see a word there.
	const separator = "_\x00"
	var parts []string // text and keys in turn
	var later []standIn
	at := 0
	for _, word := range s.standIns {
		if word.end <= n {
			parts, at = append(parts, string(s.text[at:word.start]), word.key), word.end
		} else if word.start >= n {
			later = append(later, standIn{word.start - n, word.end - n, word.key})
		}
	}
	if s.standIns = later; parts == nil {
		return nil
	}
	sentence := withoutStrayMarks(strings.Join(append(parts, string(s.text[at:n])), separator))
	for i, part := range strings.Split(sentence, separator) {
		if i%2 == 1 {
			phrases = append(phrases, words.New(part))
		} else if part != "" {
			phrases = append(phrases, words.Plain(part))
		}
	}
	return phrases
}
