package gate

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

// maxRespokenBytes bounds the reply that each snapshot parses again.
const maxRespokenBytes = 64 << 10

// latestSentences returns the sentences so far of the reply that a transcript ends with, or nil.
func (s State) latestSentences(entries []wire.Entry) (text *wire.Text) {
	defer func() { _ = recover() }() // or a text on which the parser panics would keep its conversation from opening
	for _, entry := range slices.Backward(entries) {
		if entry.Kind == wire.NoticeEntry {
			continue
		}
		if entry.Kind != wire.ReplyEntry || len(entry.Text) > maxRespokenBytes {
			break
		}
		arriving := s.head.Reply != nil && s.head.Reply.N == entry.N
		whole := markdown.Sentences(entry.Text, !arriving)
		whole.N = entry.N
		return &whole
	}
	return nil
}
