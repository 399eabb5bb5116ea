package markdown

import (
	"slices"
	"strconv"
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
	titles = strings.Fields("mr mrs ms dr prof st mt sr jr vs cf e.g i.e z.b fig approx ca " +
		"d.h u.a bzw bspw bzgl ggf evtl inkl exkl zzgl vgl sog nr hr fr mme mlle sra dra ej ex")
	// abbreviations end one only before a capital.
	abbreviations = strings.Fields("etc inc ltd co corp al no vol p pp min max sec dept est jan feb mar apr jun jul aug sep sept oct nov dec " +
		"usw abs abb kap mio mrd std tel chr env eq vols ed")
	// beforeOrdinals are the German words after which "3." means "third".
	beforeOrdinals = strings.Fields("am im vom zum zur beim der die das den dem des")
)

// splitter makes sentences of plain text, one character at a time, so that how the text was
// divided makes no difference.
type splitter struct {
	sentences    []string
	said         map[int][]words.Phrase // see wire.Text.Said
	standIns     []standIn              // those in text, in order
	text         []rune                 // the sentence so far
	mayHaveEnded bool                   // text ends with a stop that may belong to an abbreviation or a quotation

	inAddress bool // the rest of an address that was cut is being skipped
	itemStart int  // where in text a list item begins, after its number

	depth    int // of the JSON being skipped
	inString bool
	escaped  bool
	newBlock bool
}

func (s *splitter) say(text string) {
	for _, r := range text {
		if s.inAddress = s.inAddress && r < unicode.MaxASCII && !isSpace(r); !s.inAddress && !s.skipsJSON(r) {
			s.put(r)
			if r == '"' {
				s.detectJSON()
			}
		}
	}
}

// sayFormula is say for text in which no stop ends the sentence, as that of "n!" would.
func (s *splitter) sayFormula(text string) {
	if s.depth > 0 && !s.newBlock {
		s.say(text)
		return
	}
	for _, r := range text {
		if !isSpace(r) {
			s.put(r)
		} else if n := len(s.text); n > 0 && s.text[n-1] != ' ' {
			s.text, s.mayHaveEnded = append(s.text, ' '), false
		}
	}
}

// sayNumber begins an item of an ordered list.
func (s *splitter) sayNumber(number int) {
	s.text = append(s.text, []rune(strconv.Itoa(number)+". ")...)
	s.itemStart = len(s.text)
}

// isSpace leaves out the control characters that unicode.IsSpace has, since those are marked.
func isSpace(r rune) bool { return r == '\n' || r == '\t' || unicode.Is(unicode.Zs, r) }

// detectJSON starts to skip if the quote that ends the text has shown it to be JSON. After a name,
// as in row["id"], it is code.
func (s *splitter) detectJSON() {
	start, depth := 0, 0
	for i := len(s.text) - 2; i >= 0 && oneOf(s.text[i], "{[ "); i-- {
		if s.text[i] != ' ' {
			start = i
			depth++
		}
	}
	if depth > 0 && (start == 0 || s.text[start] == '{' || !isASCIIWord(s.text[start-1]) && !oneOf(s.text[start-1], "])")) {
		s.replace(start, words.New("markdown.data"))
		s.depth, s.inString = depth, true
	}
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
	case s.escaped || r == '\\':
		s.escaped = !s.escaped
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
	if isSpace(r) {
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
	switch string(s.text[min(s.itemStart, len(s.text)):]) {
	case "[x]", "[X]":
		s.replace(s.itemStart, words.New("markdown.checked"))
	case "[ ]":
		s.replace(s.itemStart, words.New("markdown.unchecked"))
	}
	word := strings.TrimRight(quoted, closers)
	bare := strings.TrimRight(word, stops+cjkStops)
	stop := word[len(bare):]
	bare = strings.TrimLeft(bare, `"'([‘“«`)
	letters, lower := []rune(bare), strings.ToLower(bare)
	// One letter is an initial, or part of an abbreviation with spaces, such as "z. B."
	initial := len(letters) == 1 && (unicode.IsUpper(letters[0]) || unicode.IsLower(letters[0])) && bare != "I"
	numbering := bare != "" && strings.Trim(bare, "0123456789.") == "" && (start == 0 || s.followsArticle(start))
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

func (s *splitter) followsArticle(at int) bool {
	before := strings.Fields(strings.ToLower(string(s.text[:at])))
	return len(before) > 0 && slices.Contains(beforeOrdinals, before[len(before)-1])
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

// pause ends a table's cell, a line in it or a row with a mark, unless it has one.
func (s *splitter) pause(mark rune) {
	s.text, s.depth, s.mayHaveEnded, s.inAddress = []rune(strings.TrimSuffix(string(s.text), " ")), 0, false, false
	if n := len(s.text); n > 0 {
		if !oneOf(s.text[n-1], stops+cjkStops) && s.text[n-1] != mark {
			s.text = append(s.text, mark)
		}
		s.text = append(s.text, ' ')
	}
}

func (s *splitter) endBlock() {
	s.emit(len(s.text))
	s.newBlock, s.inString, s.escaped, s.inAddress = true, false, false, false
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

// emit makes a sentence of the first n characters of text, unless they have nothing to pronounce.
func (s *splitter) emit(n int) {
	sentence, phrases := marked(strings.Trim(string(s.text[:n]), " ")), s.takePhrases(n)
	if strings.ContainsFunc(sentence, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.S) }) {
		s.add(sentence, phrases)
	}
	s.text, s.mayHaveEnded, s.itemStart = s.text[:copy(s.text, s.text[n:])], false, 0
}
