package describe

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/app/words"
)

// scanner walks text that json.Valid has accepted. Unlike json.Decoder it keeps values as they
// were written, and notices the lone surrogates that a decoder silently replaces.
type scanner struct {
	text    string
	at      int
	problem error
}

func between(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// peek moves to the next token and returns its first byte.
func (s *scanner) peek() byte {
	for between(s.text[s.at]) {
		s.at++
	}
	return s.text[s.at]
}

// more reports whether the open object or array has another member, and leaves it if not.
func (s *scanner) more() bool {
	if c := s.peek(); c != '}' && c != ']' {
		return true
	}
	s.at++
	return false
}

func (s *scanner) name() string { return readable(s.skip()) }

// skip reads one value and returns it as written.
func (s *scanner) skip() string {
	first := s.peek()
	start := s.at
	s.at++
	switch first {
	case '"':
		s.skipString()
	case '{', '[':
		for s.more() {
			s.skip()
		}
	default:
		s.at += strings.IndexAny(s.text[s.at:], ",}] \t\r\n")
	}
	return s.text[start:s.at]
}

func (s *scanner) skipString() {
	wantLow := false
	for {
		c := s.text[s.at]
		s.at++
		var unit uint64
		if c == '\\' {
			if s.text[s.at] == 'u' {
				unit, _ = strconv.ParseUint(s.text[s.at+1:s.at+5], 16, 16)
				s.at += 4
			}
			s.at++
		}
		if isLow := unit&0xFC00 == 0xDC00; isLow != wantLow && s.problem == nil {
			s.problem = words.New("tools.not_unicode")
		}
		wantLow = unit&0xFC00 == 0xD800
		if c == '"' {
			return
		}
	}
}

// readable gives a string's text, and any other value as written.
func readable(value string) string {
	if value[0] != '"' {
		return value
	}
	text := value[1 : len(value)-1]
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal([]byte(value), &text) // it is valid
	}
	return text
}
