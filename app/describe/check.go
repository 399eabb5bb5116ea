// Package describe puts a tool call into words: a sentence, labelled arguments, and marks for
// characters that cannot be seen. The widget and the server share it, so it stays small.
package describe

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Check returns a words.Phrase that says what is wrong with a call's arguments. It returns nil
// for one JSON object, within the limits, that every parser reads the same way.
func Check(arguments string) error {
	if len(arguments) > wire.MaxProposalBytes {
		return words.New("tools.too_large", "limit", strconv.Itoa(wire.MaxProposalBytes>>20))
	}
	if !utf8.ValidString(arguments) {
		return words.New("tools.not_unicode")
	}
	if err := syntax(arguments); err != nil {
		return err
	}
	s := scanner{text: arguments}
	if s.peek() != '{' {
		return words.New("tools.not_object")
	}
	s.check(1)
	return s.problem
}

func syntax(text string) error {
	data := []byte(text)
	if json.Valid(data) {
		return nil
	}
	bad := &json.SyntaxError{}
	errors.As(json.Unmarshal(data, new(any)), &bad)
	switch message := bad.Error(); {
	case strings.Contains(message, "max depth"):
		return tooDeep()
	case strings.Contains(message, "end of JSON"):
		return words.New("tools.unfinished")
	case strings.Contains(message, "top-level"):
		return words.New("tools.trailing")
	}
	at := utf8.RuneCount(data[:bad.Offset])
	return words.New("tools.not_json", "at", strconv.Itoa(at))
}

func tooDeep() error {
	return words.New("tools.too_deep", "limit", strconv.Itoa(wire.MaxDepth))
}

// check reads one value. Recursion is bounded by the depth that json.Valid accepts.
func (s *scanner) check(depth int) {
	open := s.peek()
	if open != '{' && open != '[' {
		s.skip()
		return
	}
	if depth > wire.MaxDepth {
		s.problem = tooDeep()
		s.skip()
		return
	}
	seen := map[string]bool{}
	for s.at++; s.more(); s.check(depth + 1) {
		if open == '{' {
			name := s.name()
			if seen[name] && s.problem == nil {
				s.problem = words.New("tools.repeated", "name", Line(name))
			}
			seen[name] = true
		}
	}
}
