package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// earlierReply is every earlier reply. It ends in earlierEnd.
const (
	earlierReply = "The build is **green** again. I changed `retry` so that it waits longer each time, " +
		"and the tests that failed now pass.\n\n- Two files changed\n- Nothing else was touched"
	earlierEnd = "was touched"
)

func earlierQuestion(n int) string {
	return fmt.Sprintf("What happened in run %d, and what did you change?", n)
}

// layout is the Markdown that a reply repeats. Each % is a word, and so a token.
const layout = "## % % %\n\n" +
	"% % % **% %** % % % % % % %. % % % % `%` % % % % % % % %, % % % % % %. % % % *%* % % % % %.\n\n" +
	"- % % % % % % %\n- **%** % % % % %\n- % % % `%` % %\n\n" +
	"```\n% % %\n  % % % %\n% %\n```\n\n" +
	"% % % % % % % % [% %](https://example.com/) % % % % %. % % % % % % % % % % % % % % % %.\n\n"

var vocabulary = strings.Fields("the a test of run and file to is we log in that fix")

// reply is Markdown in chunks. Its words are numbered, so that a lost or repeated one shows.
type reply struct {
	chunks []string
	words  int
}

// tokens makes a reply of one word a chunk.
func tokens(count int) reply {
	marks := strings.Split(layout, "%")
	last := len(marks) - 1
	r := reply{words: count}
	for n := range count {
		chunk := marks[n%last] + word(n)
		if n%last == 0 && n > 0 {
			chunk = marks[last] + chunk
		}
		r.chunks = append(r.chunks, chunk)
	}
	return r
}

// bytesOf makes a reply of at least a size, in chunks of another.
func bytesOf(size, chunk int) reply {
	var text strings.Builder
	var r reply
	for _, token := range tokens(size / 4).chunks {
		if text.Len() < size {
			text.WriteString(token)
			r.words++
		}
	}
	for rest := text.String(); rest != ""; rest = rest[min(chunk, len(rest)):] {
		r.chunks = append(r.chunks, rest[:min(chunk, len(rest))])
	}
	return r
}

func word(n int) string { return vocabulary[n%len(vocabulary)] + strconv.Itoa(n) }

func (r reply) lastWord() string { return word(r.words - 1) }

var numbered = regexp.MustCompile(`[a-z](\d+)`)

// check fails unless a transcript holds each of the reply's words once, in order.
func (r reply) check(transcript string) error {
	found := numbered.FindAllStringSubmatch(transcript, -1)
	for n, match := range found {
		if match[1] != strconv.Itoa(n) {
			return fmt.Errorf("the transcript has word %s where word %d belongs", match[1], n)
		}
	}
	if len(found) != r.words {
		return fmt.Errorf("the transcript has %d of %d words", len(found), r.words)
	}
	return nil
}
