package replay

import (
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Chunk is what arrives at one moment.
type Chunk struct {
	Part jitter.Part
	// Text is the prose, or the part of the name or of the arguments, that it brings.
	Text string
	// Call is the last event of the call that it belongs to, for a caller that must look ahead.
	Call stream.Event
	// Ends means that it completes the name or the arguments.
	Ends bool
	// Events is what a decoder would make of it; often nothing.
	Events []stream.Event

	wait time.Duration
	hold string
}

// Reasoning is the reasoning that the chunk brings, if any. Jitter leaves it as it was recorded.
func (c *Chunk) Reasoning() string {
	if len(c.Events) == 1 && c.Events[0].Kind == stream.Reasoning {
		return c.Events[0].Text
	}
	return ""
}

// span is a passage of prose, a name or a call's arguments. It is cut into chunks as it plays,
// so that a long one costs no memory beyond its text.
type span struct {
	part jitter.Part
	text string
	call stream.Event
	// opening and closing are the events of its first and last chunk.
	opening, closing []stream.Event

	size     int           // characters in a chunk; 0 for all of them, or byWord
	interval time.Duration // before each chunk
	wait     time.Duration // before the first
	hold     string        // the name of a hold before the first
	final    bool          // the arguments of the step's last call
	goesOn   bool          // a later span has more of the same arguments
}

const byWord = -1

func (s *step) markFinal() {
	for i, span := range slices.Backward(s.spans) {
		if span.part == jitter.Arguments {
			s.spans[i].final = true
			return
		}
	}
}

// cut returns the text of the span's next chunk, and the rest.
func (s *span) cut(text string) (string, string) {
	end := len(text)
	if s.size == byWord {
		start := len(text) - len(strings.TrimLeft(text, " \n"))
		if i := strings.IndexAny(text[start:], " \n"); i >= 0 {
			end = start + i
		}
	} else if s.size > 0 {
		end = 0
		for n := 0; n < s.size && end < len(text); n++ {
			_, width := utf8.DecodeRuneInString(text[end:])
			end += width
		}
	}
	return text[:end], text[end:]
}

func (s *span) count() int {
	n := 1
	for _, rest := s.cut(s.text); rest != ""; n++ {
		_, rest = s.cut(rest)
	}
	return n
}

func (s *step) chunks(plan *jitter.Plan) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		for i := range s.spans {
			if !s.spans[i].play(plan, yield) {
				return
			}
		}
	}
}

func (s *span) play(plan *jitter.Plan, yield func(Chunk) bool) bool {
	for first, rest := true, s.text; first || rest != ""; {
		var text string
		text, rest = s.cut(rest)
		pieces := plan.Pieces(text, func(firstPiece, lastPiece bool) jitter.Part {
			return s.partAt(first && firstPiece, rest == "" && lastPiece)
		})
		for i, piece := range pieces {
			c := s.chunk(piece, first, rest == "" && i == len(pieces)-1)
			if i == 0 {
				c.wait += s.interval
			}
			if first = false; !yield(c) {
				return false
			}
		}
	}
	return true
}

// partAt says what a piece of the span holds, given whether it is the span's first and its last.
func (s *span) partAt(first, last bool) jitter.Part {
	switch {
	case s.part == jitter.Name && !first:
		return jitter.NameRest
	case s.final && last:
		return jitter.Final
	}
	return s.part
}

func (s *span) chunk(piece jitter.Piece, first, last bool) Chunk {
	c := Chunk{Part: piece.Part, Text: piece.Text, Call: s.call, Ends: last && !s.goesOn, wait: piece.Delay}
	if s.part == jitter.Prose {
		c.Events = []stream.Event{{Kind: stream.Text, Text: piece.Text}}
	}
	if first {
		c.wait, c.hold, c.Events = c.wait+s.wait, s.hold, append(c.Events, s.opening...)
	}
	if last {
		c.Events = append(c.Events, s.closing...)
	}
	return c
}
