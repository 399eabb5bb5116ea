package describe

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/wire"
)

// Value is one whole value of a payload, with what its pieces do not say about it.
type Value struct {
	Label, Text string
	// Title, if set, is said in place of Label. It comes from the catalogue, so it is not spelled.
	Title string
	// JSON is true for a number, true, false, null, [] and {}, and false for a string.
	JSON bool
	// Argument is the name of the top-level argument that holds the value.
	Argument string
}

// Values lists the leaves of a call's arguments, with the labels that Payload gives them. It works
// from the arguments, so it also serves payloads that an earlier release stored.
func Values(arguments string) []Value {
	l := layout{scanner: scanner{text: arguments}, values: []Value{}}
	if Check(arguments) == nil {
		l.value("")
	}
	return l.values
}

// Joined puts together the pieces that were cut from one text.
func Joined(pieces []wire.Piece) []wire.Piece {
	var whole []wire.Piece
	for start := 0; start < len(pieces); {
		end := start + 1
		for end < len(pieces) && pieces[end].Continues {
			end++
		}
		texts := make([]string, 0, end-start)
		for _, piece := range pieces[start:end] {
			texts = append(texts, piece.Text)
		}
		whole = append(whole, pieces[start])
		whole[len(whole)-1].Text, start = strings.Join(texts, ""), end
	}
	return whole
}

// exactNames are words in an argument's name that leave doubt, however its value reads.
const exactNames = " address arg args argv cmd code command dir directory email expr expression file filename folder glob host id key name " +
	"passphrase password path pattern q query regex script secret shell sql statement to token uri url value "

// statementStarts are the openings of SQL statements, which can read like sentences.
var statementStarts = []string{"select ", "insert into ", "delete from ", "update ", "drop ", "truncate ", "alter ", "create table ", "grant ", "revoke "}

// Prose reports whether a value is read as it is. Declared are the arguments that its tool calls
// prose. If there are none, only plain sentences under a name that suggests nothing else are prose.
func (v Value) Prose(declared []string) bool {
	if v.JSON || !strings.ContainsFunc(v.Text, unicode.IsLetter) {
		return false
	}
	if len(declared) > 0 {
		return slices.Contains(declared, v.Argument)
	}
	for word := range strings.FieldsFuncSeq(spaced(v.Label), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.Contains(exactNames, " "+word+" ") || strings.Contains(exactNames, " "+strings.TrimSuffix(word, "s")+" ") {
			return false
		}
	}
	starts := func(start string) bool { return strings.EqualFold(v.Text[:min(len(v.Text), len(start))], start) }
	return !slices.ContainsFunc(statementStarts, starts) && Sentences(v.Text)
}

// Sentences reports whether a text is plainly prose: it starts with a capital, has at least three
// words and a closing mark, and holds no sign that a command or an address would need.
func Sentences(text string) bool {
	letters := []rune(strings.TrimRight(text, "\r\n"))
	if len(letters) < 2 || !strings.ContainsRune(".!?؟。！？", letters[len(letters)-1]) {
		return false
	}
	// Chinese and Japanese have neither capitals nor spaces.
	if letters[len(letters)-1] < '。' && (len(strings.Fields(text)) < 3 || unicode.IsLower(letters[0])) {
		return false
	}
	inWord := func(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.N) }
	firstWord, before := true, ' '
	for i, r := range letters {
		after := ' '
		if i+1 < len(letters) {
			after = letters[i+1]
		}
		fits := false
		switch {
		case inWord(r):
			fits = !firstWord || i == 0 || !unicode.IsUpper(r) // not "DROP" or "GetItem"
		case r == ' ':
			fits = before != ' '
		case r == '\n', r == '\r', strings.ContainsRune("。！？、，", r):
			fits = i > 0
		case r == '\'', r == '’', r == '-' && !firstWord:
			fits = inWord(before) && inWord(after)
		case strings.ContainsRune(".,!?:،؟", r):
			fits = inWord(before) && unicode.IsSpace(after)
		}
		if !fits {
			return false
		}
		firstWord, before = firstWord && r != ' ', r
	}
	return true
}
