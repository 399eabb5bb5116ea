package machine

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Speech is how a reply's prose is spoken.
type Speech string

// The ways to speak. Any other value means BySentence.
const (
	BySentence Speech = "sentences"
	WholeReply Speech = "reply"
	Silent     Speech = "off"
)

const (
	// perCharacter is about 330 words a minute. A page cannot know when speech ends or take any
	// back, so while a question may still come only one sentence is handed over at a time.
	perCharacter = 30 * time.Millisecond
	// lastBatch is how many bytes are handed over at a time once the turn is over.
	lastBatch = 4000
)

// prose is the sentences that wait to be spoken.
type prose struct {
	// waiting is only ever appended to or resliced, which leaves earlier machines as they were.
	waiting  []string
	speaking bool
	ends     bool // "Reply finished." follows the last of waiting
	epoch    int
}

// replyPlace is how far the sentences of the latest reply have arrived.
type replyPlace struct{ entry, sentences int }

func (s *step) addText(text wire.Text) {
	if text.N != s.reply.entry {
		s.reply = replyPlace{entry: text.N}
	}
	s.reply.sentences += len(text.Sentences)
	s.queueProse(text.Sentences)
}

// missedSentences takes a snapshot's latest reply, and returns its sentences that had not arrived.
func (s *step) missedSentences(whole *wire.Text) []string {
	had := s.reply
	if s.reply = (replyPlace{}); whole == nil {
		return nil
	}
	if s.reply = (replyPlace{whole.N, len(whole.Sentences)}); whole.N != had.entry {
		return whole.Sentences
	}
	return whole.Sentences[min(had.sentences, len(whole.Sentences)):]
}

// sayReplyFinished says so once the last sentence has been handed over.
func (s *step) sayReplyFinished() {
	if s.prose.ends = len(s.prose.waiting) > 0; s.prose.ends {
		s.sayTransient(words.Phrase{})
	} else {
		s.sayTransient(words.New("status.replied"))
	}
}

func (s *step) queueProse(sentences []string) {
	if s.State != Streaming || s.Speak == Silent {
		return
	}
	s.prose.waiting = append(s.prose.waiting, sentences...)
	if !s.prose.speaking && s.Speak != WholeReply {
		s.speak()
	}
}

// finishProse speaks what is left, since no question can come now.
func (s *step) finishProse(missed []string) {
	if s.Speak != Silent {
		s.prose.waiting = append(s.prose.waiting, missed...)
	}
	s.prose.epoch++
	s.speak()
}

// dropProse drops what has not been spoken. It is still in the transcript.
func (s *step) dropProse() { s.prose = prose{epoch: s.prose.epoch + 1} }

func (s *step) speak() {
	p := &s.prose
	if p.speaking = len(p.waiting) > 0; !p.speaking {
		return
	}
	count, size := 1, len(p.waiting[0])
	for ; s.State.Resting() && count < len(p.waiting) && size < lastBatch; count++ {
		size += len(p.waiting[count])
	}
	text := strings.Join(p.waiting[:count], " ")
	p.waiting = p.waiting[count:]
	s.do(Speak{text}, After{time.Duration(utf8.RuneCountInString(text)) * perCharacter, Spoken{p.epoch}})
	if p.ends && len(p.waiting) == 0 {
		s.sayReplyFinished()
	}
}

func (e Spoken) apply(s *step) {
	if e.epoch == s.prose.epoch {
		s.speak()
	}
}
