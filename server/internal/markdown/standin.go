package markdown

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// standIn is words from the catalogue inside a sentence, such as "link" for an address. The splitter
// works on their English text, and remembers where that is, so that a page can replace it.
type standIn struct {
	start, end int // in the splitter's text
	phrase     words.Phrase
}

// replace puts a stand-in in place of the text from start on.
func (s *splitter) replace(start int, phrase words.Phrase) {
	s.text = append(s.text[:start], []rune(phrase.Text)...)
	s.standIns = slices.DeleteFunc(s.standIns, func(earlier standIn) bool { return earlier.end > start })
	s.standIns = append(s.standIns, standIn{start, len(s.text), phrase})
}

// sayPhrase adds words from the catalogue to the sentence.
func (s *splitter) sayPhrase(phrase words.Phrase) {
	if s.depth > 0 && !s.newBlock { // it is part of the JSON that is being skipped
		return
	}
	if s.mayHaveEnded {
		s.emit(len(s.text))
	}
	s.replace(len(s.text), phrase)
}

// takePhrases returns the first n characters of text as phrases, or nil if they hold no stand-in.
// It moves the later stand-ins to where they will be once those characters are gone.
func (s *splitter) takePhrases(n int) (phrases []words.Phrase) {
	addPlain := func(text string) {
		if text != "" {
			phrases = append(phrases, words.Plain(marked(text)))
		}
	}
	var later []standIn
	at := 0
	for _, word := range s.standIns {
		if word.end <= n {
			before := string(s.text[at:word.start])
			if at == 0 {
				before = strings.TrimLeft(before, " ")
			}
			addPlain(before)
			phrases, at = append(phrases, word.phrase), word.end
		} else if word.start >= n {
			later = append(later, standIn{word.start - n, word.end - n, word.phrase})
		}
	}
	if s.standIns = later; phrases != nil {
		addPlain(strings.TrimRight(string(s.text[at:n]), " "))
	}
	return phrases
}
