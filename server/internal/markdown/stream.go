// Package markdown turns a reply into blocks to show and sentences to speak, while it streams.
//
// Finished blocks are frozen: only a short tail of the reply is ever parsed again. Where the tail
// begins depends on the text alone, never on how it arrived, so every chunking of a reply ends in
// the same blocks.
package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
)

const (
	// firstWindowBytes is the length of tail at which finished blocks are first looked for. It doubles
	// while there are none.
	firstWindowBytes = 256
	// partBytes is the length at which a block is cut.
	partBytes = 2048
	// enoughOfALine is how much of an unfinished line is enough to know which block it belongs to.
	enoughOfALine = 64
)

// Render gives the blocks of a whole text.
func Render(text string) []wire.Node {
	s := Stream{silent: true}
	s.appendText(text)
	return s.End().Blocks
}

// Stream renders a reply piece by piece. The zero value is ready to use.
type Stream struct {
	// The tail is opening, then rest. The opening is made up, to put the parser back inside a
	// block that was cut.
	opening     opening
	rest        []byte
	windowBytes int
	afterCR     bool

	at     int         // the index of the first block that the last report could still change
	shown  []wire.Node // the blocks from there on, as last reported
	frozen []wire.Node // finished since the last report

	voice  voice
	silent bool
}

// Clone returns a copy that shares nothing changeable with s. It copies only the short tail.
func (s Stream) Clone() Stream {
	// opening and shown are only ever replaced, and frozen is empty between calls.
	s.rest = slices.Clone(s.rest)
	s.voice.text, s.voice.standIns = slices.Clone(s.voice.text), slices.Clone(s.voice.standIns)
	return s
}

// Add takes the next piece of the reply, and returns the blocks and sentences that it changes or
// completes. The result's N is unset.
func (s *Stream) Add(delta string) wire.Text {
	s.appendText(delta)
	tail := s.parse(withoutBareMarks(s.source(len(s.rest))))
	open := tail.openLeaf()
	unclosedMarks := tail.findUnclosedMarks(open)
	s.voice.readTail(tail, open, tail.settledUpTo(open, unclosedMarks.firstAt))
	if unclosedMarks.closed != nil {
		tail = s.parse(unclosedMarks.closed)
	}
	return s.report(delta, tail.blocks())
}

// End returns what is left once the reply is over. It is the last call.
func (s *Stream) End() wire.Text {
	tail := s.parse(slices.Concat(s.opening.source, s.rest))
	if !s.silent {
		s.voice.replyOver = true
		s.voice.readTail(tail, nil, tail.to)
	}
	return s.report("", tail.blocks())
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

func (s *Stream) appendText(delta string) {
	if delta == "" {
		return
	}
	endsInCR := delta[len(delta)-1] == '\r'
	if s.afterCR {
		delta = strings.TrimPrefix(delta, "\n")
	}
	s.afterCR = endsInCR
	s.rest = append(s.rest, lineEnds.Replace(delta)...)
	for s.windowBytes = max(s.windowBytes, firstWindowBytes); len(s.rest) > s.windowBytes; {
		s.freeze()
	}
}

// source is the tail up to the nth byte of rest, in whole characters.
func (s *Stream) source(n int) []byte {
	for start := n - 1; start >= max(0, n-utf8.UTFMax+1); start-- {
		if utf8.RuneStart(s.rest[start]) && !utf8.FullRune(s.rest[start:n]) {
			return slices.Concat(s.opening.source, s.rest[:start])
		}
	}
	return slices.Concat(s.opening.source, s.rest[:n])
}

// freeze moves the finished blocks in the tail's first windowBytes out of the tail. If there are
// none, it widens the window or cuts the block.
func (s *Stream) freeze() {
	source := s.source(s.windowBytes)
	if lines := bytes.LastIndexByte(source, '\n') + 1; len(source)-lines < enoughOfALine {
		source = source[:lines]
	}
	window := s.parse(source)
	next := cut{at: window.lastBlockStart()}
	if next.at <= window.from {
		if s.windowBytes < partBytes && !window.hasManyUnmatchedMarks() && !window.endsInManyCells() {
			s.windowBytes *= 2
			return
		}
		if start := window.imageDataStart(); start < window.to {
			dropped := window.to - start
			copy(s.rest[dropped:], s.rest[:start-window.from])
			s.rest = s.rest[dropped:]
			return
		}
		next = window.cut()
	}
	window.to = next.at
	s.frozen = append(s.frozen, window.blocks()...)
	if !s.silent {
		s.voice.readTail(window, next.inside, next.at)
		s.voice.inAddress = s.voice.inAddress || window.endsInAddress(next.inside, next.at)
		s.voice.readUpTo = max(0, s.voice.readUpTo-next.at) + len(next.opening.source)
	}
	s.rest, s.opening, s.windowBytes = s.rest[next.at-window.from:], next.opening, firstWindowBytes
}

func (s *Stream) report(delta string, tail []wire.Node) wire.Text {
	blocks := append(s.frozen, tail...)
	same := 0
	for same < min(len(blocks), len(s.shown)) && blocks[same].Equal(s.shown[same]) {
		same++
	}
	text := wire.Text{Delta: delta, At: s.at + same, Sentences: s.voice.sentences, Said: s.voice.said}
	if same < len(blocks) {
		text.Blocks = blocks[same:]
	}
	s.at, s.shown, s.frozen = s.at+len(s.frozen), slices.Clone(tail), nil
	s.voice.sentences, s.voice.said = nil, nil
	return text
}
