package describe

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/words"
)

// The scripts that are told apart. Each is also the end of a key in the catalogue.
const (
	latin       = "latin"
	greek       = "greek"
	cyrillic    = "cyrillic"
	otherScript = "other"
)

// scriptOf is empty for all but letters, and for those of scripts that put no space between words,
// where a Latin word in the midst of others is usual.
func scriptOf(r rune) string {
	switch {
	case !unicode.IsLetter(r), 0x2B0 <= r && r <= 0x2FF:
		return ""
	case r < 0x250, 0x1E00 <= r && r <= 0x1EFF, r == 'ə':
		return latin
	case unicode.Is(unicode.Greek, r):
		return greek
	case unicode.Is(unicode.Cyrillic, r):
		return cyrillic
	case 0xE00 <= r && r <= 0x109F, 0x1780 <= r && r <= 0x17FF, 0x2E80 <= r && r <= 0x9FFF, 0xAC00 <= r && r <= 0xD7FF, r >= 0x20000:
		return ""
	}
	return otherScript
}

// Notes yields a text in runs, each with a note if it could be misread: a letter whose script is not
// that of its word, and white space at the start or end of the text, where those are asked for.
func Notes(text string, start, end bool) iter.Seq2[string, words.Phrase] {
	return func(yield func(string, words.Phrase) bool) {
		blanks := " \t"
		if !strings.Contains(strings.TrimSpace(text), "\n") { // several lines usually end with a line end
			blanks = " \t\r\n"
		}
		from, to := 0, len(text)
		if start {
			from = len(text) - len(strings.TrimLeft(text, blanks))
		}
		if end {
			to = max(from, len(strings.TrimRight(text, blanks)))
		}
		give := func(run string, note words.Phrase) bool { return run == "" || yield(run, note) }
		if !give(text[:from], blankNote(text[:from])) {
			return
		}
		inner, done := text[from:to], 0
		for at, script := range strangers(inner) {
			_, size := utf8.DecodeRuneInString(inner[at:])
			if !give(inner[done:at], words.Phrase{}) || !give(inner[at:at+size], words.New("mark."+script)) {
				return
			}
			done = at + size
		}
		_ = give(inner[done:], words.Phrase{}) && give(text[to:], blankNote(text[to:]))
	}
}

func blankNote(blank string) words.Phrase {
	switch {
	case blank == "":
		return words.Phrase{}
	case strings.Trim(blank, " ") == "":
		return words.Counted("mark.space", len(blank))
	}
	return words.Counted("mark.blank", len(blank)-strings.Count(blank, "\r\n"))
}

// strangers yields the index and script of each letter that is not of its word's commonest script.
func strangers(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x250 }) {
			return
		}
		outside := func(r rune) bool { return scriptOf(r) == "" && !unicode.In(r, unicode.M, unicode.Nd, unicode.Cf) }
		start := 0
		for word := range strings.FieldsFuncSeq(text, outside) {
			start += strings.Index(text[start:], word)
			counts, usual := map[string]int{}, latin
			for _, r := range word {
				counts[scriptOf(r)]++
			}
			for _, script := range []string{cyrillic, greek, otherScript} {
				if counts[script] > counts[usual] {
					usual = script
				}
			}
			for at, r := range word {
				if script := scriptOf(r); script != "" && script != usual && !yield(start+at, script) {
					return
				}
			}
			start += len(word)
		}
	}
}
