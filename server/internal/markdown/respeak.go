package markdown

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Sentences gives, as Sentences and Said, all that a Stream has given to speak by the end of a text.
func Sentences(text string, ended bool) wire.Text {
	var s Stream
	parts := []wire.Text{s.Add(text)}
	if ended {
		parts = append(parts, s.End())
	}
	all := wire.Text{Said: map[int][]words.Phrase{}}
	for _, part := range parts {
		for i, phrases := range part.Said {
			all.Said[len(all.Sentences)+i] = phrases
		}
		all.Sentences = append(all.Sentences, part.Sentences...)
	}
	return all
}
