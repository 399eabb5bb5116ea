package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/words"
)

// longSentence is the length at which a sentence is cut, so that a question never waits long behind it.
const longSentence = 300

const (
	stops    = ".!?…।؟۔"
	cjkStops = "。！？"
	closers  = `"')]’”»」』）`
)

var (
	// titles never end a sentence.
	titles = strings.Fields("mr mrs ms dr prof st mt sr jr vs cf e.g i.e z.b fig approx ca")
	// abbreviations end one only before a capital.
	abbreviations = strings.Fields("etc inc ltd co corp al no vol p pp min max sec dept est jan feb mar apr jun jul aug sep sept oct nov dec")

	// strayMarks are marks that found no partner, and a task's box.
	strayMarks = regexp.MustCompile("\\*\\*+|~~+|`+|^\\[[ xX]\\] |(^| )\\*+\\b")
)

// splitter makes sentences of plain text, one character at a time, so that how the text was
// divided makes no difference.
type splitter struct {
	sentences    []string
	said         map[int][]words.Phrase // see wire.Text.Said
	standIns     []standIn              // those in text, in order
	text         []rune                 // the sentence so far
	mayHaveEnded bool                   // text ends with a stop that may belong to an abbreviation or a quotation

	inAddress bool
	trailing  []rune // punctuation that belongs to the sentence if the address ends here

	depth    int // of the JSON being skipped
	inString bool
	newBlock bool
}

func (s *splitter) say(text string) {
	for _, r := range text {
		if !s.skipsJSON(r) && !s.skipsAddress(r) {
			s.put(r)
			s.detectAddressOrJSON(r)
		}
	}
}

// detectAddressOrJSON starts to skip when the text has just shown itself to be an address or JSON.
func (s *splitter) detectAddressOrJSON(r rune) {
	start := len(s.text) - 1
	switch r {
	case '/', '.':
		start = max(0, start-2)
		for start > 0 && s.text[start-1] < unicode.MaxASCII && unicode.IsLetter(s.text[start-1]) {
			start--
		}
		if word := string(s.text[start:]); word == "www." || len(word) > 3 && strings.HasSuffix(word, "://") {
			s.replace(start, words.New("markdown.link"))
			s.inAddress = true
		}
	case '"':
		for i := start - 1; i >= 0 && strings.ContainsRune("{[ ", s.text[i]); i-- {
			if s.text[i] != ' ' {
				start = i
				s.depth++
			}
		}
		if s.depth > 0 {
			s.replace(start, words.New("markdown.data"))
			s.inString = true
		}
	}
}

func (s *splitter) skipsAddress(r rune) bool {
	switch {
	case !s.inAddress:
		return false
	case unicode.IsSpace(r) || r > unicode.MaxASCII && (r >= 0x2E80 || !unicode.IsLetter(r)):
		s.endAddress()
		return false
	case strings.ContainsRune(`.,;:!?)]"'`, r) && len(s.trailing) < 4:
		s.trailing = append(s.trailing, r)
	default:
		s.trailing = nil
	}
	return true
}

func (s *splitter) endAddress() {
	s.text, s.trailing, s.inAddress = append(s.text, s.trailing...), nil, false
}

func (s *splitter) skipsJSON(r rune) bool {
	// JSON with blank lines in it spans blocks. JSON that never closes must not silence the rest.
	if s.newBlock && !unicode.IsSpace(r) {
		if s.newBlock = false; !strings.ContainsRune(`"{}[]`, r) {
			s.depth = 0
		}
	}
	switch {
	case s.depth == 0:
		return false
	case r == '"':
		s.inString = !s.inString
	case s.inString:
	case r == '{' || r == '[':
		s.depth++
	case r == '}' || r == ']':
		s.depth--
	}
	return true
}

func (s *splitter) put(r rune) {
	if unicode.IsSpace(r) {
		if len(s.text) > 0 && s.text[len(s.text)-1] != ' ' {
			s.atSpace()
		}
		return
	}
	if s.mayHaveEnded {
		if last := s.text[len(s.text)-1]; last == ' ' && !unicode.IsLower(r) && !unicode.IsDigit(r) ||
			last != ' ' && !strings.ContainsRune(closers+cjkStops, r) {
			s.emit(len(s.text))
		} else if last == ' ' {
			s.mayHaveEnded = false
		}
	}
	s.text = append(s.text, r)
	switch {
	case strings.ContainsRune(cjkStops, r):
		if s.mayHaveEnded = true; !strings.ContainsAny(string(s.text), "「『（“") {
			s.emit(len(s.text))
		}
	case len(s.text) > longSentence:
		s.emit(s.longSentenceCut())
	}
}

func (s *splitter) atSpace() {
	start := len(s.text)
	for start > 0 && s.text[start-1] != ' ' {
		start--
	}
	quoted := string(s.text[start:])
	word := strings.TrimRight(quoted, closers)
	bare := strings.TrimRight(word, stops+cjkStops)
	stop := word[len(bare):]
	bare = strings.TrimLeft(bare, `"'([‘“«`)
	letters, lower := []rune(bare), strings.ToLower(bare)
	initial := len(letters) == 1 && unicode.IsUpper(letters[0]) && bare != "I"
	numbering := start == 0 && bare != "" && strings.Trim(bare, "0123456789.") == ""
	dotted := len(letters) >= 3 && letters[1] == '.' && letters[len(letters)-2] == '.' && unicode.IsLetter(letters[0])
	s.text = append(s.text, ' ')
	switch {
	case stop == "", stop == "." && (initial || numbering || slices.Contains(titles, lower)):
	case word != quoted, stop == "...", stop == "…", stop == "." && (dotted || slices.Contains(abbreviations, lower)):
		s.mayHaveEnded = true
	default:
		s.emit(len(s.text))
	}
}

// longSentenceCut finds where to cut an endless sentence: after its last clause, or else its last word.
func (s *splitter) longSentenceCut() int {
	space := 0
	for i := len(s.text) - 1; i > longSentence*2/3; i-- {
		before := s.text[i-1]
		if strings.ContainsRune("，、；", before) || s.text[i] == ' ' && strings.ContainsRune(",;:", before) {
			return i
		}
		if s.text[i] == ' ' {
			space = max(space, i)
		}
	}
	if space > 0 {
		return space
	}
	return longSentence
}

// endCell separates a table's cells.
func (s *splitter) endCell() {
	s.endAddress()
	s.text, s.depth, s.mayHaveEnded = []rune(strings.TrimSuffix(string(s.text), " ")), 0, false
	if n := len(s.text); n > 0 && !strings.ContainsRune(stops+cjkStops+",;:", s.text[n-1]) {
		s.text = append(s.text, ',')
	}
	s.put(' ')
}

func (s *splitter) endBlock() {
	s.endAddress()
	s.emit(len(s.text))
	s.newBlock, s.inString = true, false
}

func (s *splitter) announce(sentence words.Phrase) {
	s.endBlock()
	if s.depth == 0 { // or it is the indented middle of some JSON
		s.add(sentence.Text, []words.Phrase{sentence})
	}
}

// add takes a finished sentence, and its phrases if it holds words from the catalogue.
func (s *splitter) add(sentence string, phrases []words.Phrase) {
	if phrases != nil {
		if s.said == nil {
			s.said = map[int][]words.Phrase{}
		}
		s.said[len(s.sentences)] = phrases
	}
	s.sentences = append(s.sentences, sentence)
}

func withoutStrayMarks(sentence string) string {
	if sentence = strings.TrimSpace(sentence); strings.ContainsAny(sentence, "*~`[") {
		return strings.TrimSpace(strayMarks.ReplaceAllString(sentence, "$1"))
	}
	return sentence
}

// emit makes a sentence of the first n characters of text, unless they have nothing to pronounce.
func (s *splitter) emit(n int) {
	sentence, phrases := withoutStrayMarks(string(s.text[:n])), s.takePhrases(n)
	if strings.ContainsFunc(sentence, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) }) {
		s.add(sentence, phrases)
	}
	s.text, s.mayHaveEnded = s.text[:copy(s.text, s.text[n:])], false
}
