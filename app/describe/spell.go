package describe

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/words"
)

// MaxSpelled is the most characters that a value may have and still be spelled unasked.
const MaxSpelled = 300

// manyRepeats is the length from which a run of one sign is counted, not said in full. A digit's run
// must be longer, since "1 0 repeated 4 times" can be heard as four tens.
func manyRepeats(r rune) int {
	if '0' <= r && r <= '9' {
		return 10
	}
	return 4
}

// Speller writes values in words that a voice cannot shorten. docs/spelling.md has the rules.
//
// A spelled form is made of names, such as "dash", and of the value's own letters and digits. It
// can be read back from its letters alone: take a name wherever one starts, and otherwise one
// letter. That works because no name begins another, and because a letter of the value at which a
// name would start is announced by the name "letter".
type Speller struct {
	names  map[string]string // by the catalogue's key, less "spell."
	folded []string
	// whole are the words that are said as words. Any other could sound like a different one.
	whole               map[string]bool
	letters, pauseAfter string
	apart               []string
}

// NewSpeller takes its words from a catalogue. If they would let two values share a form, it takes
// the English ones; SpellingFault says why.
func NewSpeller(c words.Catalogue) *Speller {
	if SpellingFault(c) != "" {
		c = words.English()
	}
	return spellerOf(c)
}

func spellerOf(c words.Catalogue) *Speller {
	say := func(key string) string { return c.Say(words.New(key)) }
	list := func(key string) string { return c.Messages["spell."+key]["other"] }
	s := &Speller{
		names: map[string]string{}, whole: map[string]bool{},
		letters: list("letters"), pauseAfter: list("pause_after"), apart: strings.Fields(list("apart")),
	}
	for key := range words.English().Messages {
		if strings.HasPrefix(key, "spell.name.") || strings.HasPrefix(key, "spell.char.") {
			s.names[key[len("spell."):]] = say(key)
			s.folded = append(s.folded, fold(say(key)))
		}
	}
	slices.Sort(s.folded)
	for word := range strings.FieldsSeq(list("words")) {
		s.whole[word] = true
	}
	return s
}

// SpellingFault says why a catalogue's names would let two values share a spelled form. It is
// empty if they would not.
func SpellingFault(c words.Catalogue) string {
	s := spellerOf(c)
	end := fold(s.names["name.end"])
	for i, name := range s.folded {
		switch {
		case name == "" || strings.ContainsFunc(name, unicode.IsDigit):
			return "a name must have letters and no digits: " + quote(name)
		case i > 0 && strings.HasPrefix(name, s.folded[i-1]):
			return quote(name) + " begins with the name " + quote(s.folded[i-1])
		case name != end && strings.Contains(name, end):
			return quote(name) + " contains the name that ends a value"
		}
	}
	return ""
}

// fold keeps what a voice is sure to say: letters and digits, without case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// token is a name, or a run of the value's own lower-case letters or digits.
type token struct {
	text       string
	own, pause bool
}

func (s *Speller) name(key string) token { return token{text: s.names["name."+key]} }

func (s *Speller) nameAndPause(key string) token {
	return token{text: s.names["name."+key], pause: true}
}

// Text spells a text, with nothing to mark where it starts or ends.
func (s *Speller) Text(text string) string { return s.write(s.tokens(text)) }

// Spell says an argument's name and its value, both spelled.
func (s *Speller) Spell(v Value) string {
	return s.introduce(v, "spelled", append(s.valueTokens(v), s.name("end"))) + "."
}

// Read says an argument's name, spelled, and then a text as it is. If the text is not prose, it says
// that it was not spelled.
func (s *Speller) Read(v Value, text string, prose bool) string {
	how := "unspelled"
	if prose {
		how = "reads"
	}
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") && !strings.HasSuffix(text, "!") {
		text += ","
	}
	return s.introduce(v, how, nil) + ": " + text + " " + s.names["name.end"] + "."
}

// Mimics reports whether prose, read aloud, could pass for the end of its value and the start of
// another.
func (s *Speller) Mimics(prose string) bool {
	spaced := func(text string) string {
		var out strings.Builder
		for _, r := range strings.ToLower(text) {
			switch {
			case !unicode.IsLetter(r):
				out.WriteByte(' ')
			case 0x3040 <= r && r <= 0x9FFF: // kana and Han have no spaces between words
				out.WriteString(" " + string(r) + " ")
			default:
				out.WriteRune(r)
			}
		}
		return " " + strings.Join(strings.Fields(out.String()), " ") + " "
	}
	_, rest, _ := strings.Cut(spaced(prose), spaced(s.names["name.end"]))
	return strings.Contains(" "+rest, spaced(s.names["name.spelled"])) || strings.Contains(" "+rest, spaced(s.names["name.reads"]))
}

func (s *Speller) introduce(v Value, how string, rest []token) string {
	label := []token{{text: v.Title}}
	if v.Title == "" {
		label = s.tokens(v.Label)
	}
	if len(label) > 0 {
		label[len(label)-1].pause = true
	}
	return s.write(slices.Concat(label, []token{s.nameAndPause(how)}, rest))
}

func (s *Speller) valueTokens(v Value) []token {
	var tokens []token
	switch {
	case v.Text == "":
		tokens = []token{s.name("empty")}
	case !v.JSON:
		tokens = s.tokens(v.Text)
	case v.Text == "[]":
		tokens = []token{s.name("list")}
	case v.Text == "{}":
		tokens = []token{s.name("object")}
	case v.Text[0] > '9':
		tokens = append([]token{s.name("keyword")}, s.tokens(v.Text)...)
	default:
		tokens = append([]token{s.name("number")}, s.tokens(v.Text)...)
	}
	tokens[len(tokens)-1].pause = true
	return tokens
}

func (s *Speller) lower(r rune) bool {
	return 'a' <= r && r <= 'z' || r > unicode.MaxASCII && unicode.IsLetter(r) && r == unicode.ToLower(r) && strings.ContainsRune(s.letters, r)
}

// upper leaves out letters such as the Kelvin sign, which share their lower case with another.
func (s *Speller) upper(r rune) bool {
	small := unicode.ToLower(r)
	return small != r && s.lower(small) && unicode.ToUpper(small) == r
}

func (s *Speller) tokens(text string) []token {
	var tokens []token
	for rest := []rune(text); len(rest) > 0; {
		first := rest[0]
		span := func(from int, in func(rune) bool) int {
			for from < len(rest) && in(rest[from]) {
				from++
			}
			return from
		}
		n := span(0, s.upper)
		if n > 1 && n < len(rest) && s.lower(rest[n]) {
			n-- // the last capital of "HTTPServer" starts the next word
		} else if n <= 1 {
			n = span(n, s.lower)
		}
		switch {
		case n > 1 && s.upper(rest[1]):
			tokens = append(tokens, s.name("caps"))
		case s.upper(first):
			tokens = append(tokens, s.name("cap"))
		}
		if n > 0 {
			tokens = append(tokens, token{text: strings.ToLower(string(rest[:n])), own: true})
		} else if tokens, n = append(tokens, s.sign(first)...), span(0, func(r rune) bool { return r == first }); n >= manyRepeats(first) {
			tokens = append(tokens, s.name("repeated"), token{text: strconv.Itoa(n)}, s.nameAndPause("times"))
		} else {
			n = 1
		}
		rest = rest[n:]
	}
	return tokens
}

// sign says one character that is not a letter of the catalogue's alphabet.
func (s *Speller) sign(r rune) []token {
	if '0' <= r && r <= '9' {
		return []token{{text: string(r), own: true}}
	}
	hex := strconv.FormatInt(int64(r), 16)
	if name, ok := s.names["char."+"0"[min(1, len(hex)-1):]+hex]; ok {
		return []token{{text: name, pause: r <= ' '}}
	}
	// The character is there to be understood, and its code to be exact: voices skip many
	// characters, and say others alike.
	kind := scriptOf(r)
	if kind != cyrillic && kind != greek {
		kind = otherScript
	}
	tokens := []token{s.name(kind)}
	if !unseen(r) && (unicode.IsLetter(r) || unicode.IsSymbol(r)) {
		tokens = append(tokens, token{text: string(r), pause: true})
	}
	code, width := "code", 4
	if len(hex) > width {
		code, width = "long_code", 6
	}
	tokens = append(tokens, s.name(code))
	for _, digit := range strings.Repeat("0", width-len(hex)) + hex {
		tokens = append(tokens, token{text: string(digit), own: true})
	}
	tokens[len(tokens)-1].pause = true
	return tokens
}

// write works from the end, because whether a name starts at a letter depends on what follows.
func (s *Speller) write(tokens []token) string {
	const longestName = 200 // bytes
	var said []string
	after := ""
	say := func(text string, pause bool) {
		after = fold(text) + after[:min(len(after), longestName)]
		if pause && len(said) > 0 {
			text += ","
		}
		said = append(said, text)
	}
	for i, t := range slices.Backward(tokens) {
		if !t.own || s.whole[t.text] && !s.hidesName(t.text, after) {
			say(t.text, t.pause)
			continue
		}
		letters := []rune(t.text)
		for at, r := range slices.Backward(letters) {
			say(string(r), t.pause && at == len(letters)-1 || strings.ContainsRune(s.pauseAfter, r))
			before := ""
			if at > 0 {
				before = string(letters[at-1])
			} else if i > 0 && tokens[i-1].own {
				before = tokens[i-1].text
			}
			if s.startsName(after) || slices.Contains(s.apart, before+string(r)) || slices.Contains(s.apart, string(r)) {
				say(s.names["name.letter"], false)
			}
		}
	}
	slices.Reverse(said)
	return strings.Join(said, " ")
}

func (s *Speller) hidesName(word, after string) bool {
	for at := range word {
		if s.startsName(word[at:] + after) {
			return true
		}
	}
	return false
}

// startsName needs only the name that sorts last before the text, since no name begins another.
func (s *Speller) startsName(text string) bool {
	i, found := slices.BinarySearch(s.folded, text)
	return found || i > 0 && strings.HasPrefix(text, s.folded[i-1])
}
