package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text between Unicode's isolates is laid out by itself, whatever the direction of the text around it.
const (
	leftToRightIsolate = "\u2066"
	firstStrongIsolate = "\u2068"
	popIsolate         = "\u2069"
)

const rightToLeftMark = "\u200f"

var withoutIsolates = strings.NewReplacer(leftToRightIsolate, "", popIsolate, "")

// rightToLeft covers the blocks from Hebrew to Arabic Extended-A.
func rightToLeft(r rune) bool { return 0x590 <= r && r <= 0x8FF }

// isolated keeps a value's characters in their order inside a right-to-left sentence, where
// "/tmp/a" would be shown as "tmp/a/". A value that is safe as it is gets no invisible characters.
func isolated(value string) string {
	first, _ := utf8.DecodeRuneInString(value)
	last, _ := utf8.DecodeLastRuneInString(value)
	number := unicode.IsDigit(first) && unicode.IsDigit(last) && strings.Trim(value, "0123456789.") == ""
	word := unicode.IsLetter(first) && (unicode.IsLetter(last) || unicode.IsDigit(last)) && !strings.ContainsFunc(value, rightToLeft)
	if value == "" || number || word || rightToLeft(first) {
		return value
	}
	return firstStrongIsolate + value + popIsolate
}
