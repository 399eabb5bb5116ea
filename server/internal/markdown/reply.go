package markdown

import (
	"slices"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

const (
	// ParsedBytes is how much of a reply is parsed as it arrives, which is about two hours of speech.
	ParsedBytes = 256 << 10
	// plainBytes is the length of each block in the rest.
	plainBytes = 8 << 10
)

// Reply is a Stream that also counts the reply's pages, and that parses only its start. It gives the rest
// as plain blocks, for a widget that does not know pages. The zero value is ready to use.
type Reply struct {
	stream Stream
	pager  pager
	// laterPages counts those after the first.
	laterPages int

	// plain means that the stream has ended. tail is then the text of the last block, and at is its index.
	plain   bool
	tail    string
	at      int
	firstAt int // the index of the first plain block
}

// Clone returns a copy that shares nothing changeable with r, which may be nil.
func (r *Reply) Clone() *Reply {
	if r == nil {
		return &Reply{}
	}
	clone := *r
	clone.stream, clone.pager.line.head = r.stream.Clone(), slices.Clone(r.pager.line.head)
	return &clone
}

// Add is Stream's. It takes only as much of text as makes a report of a modest size, and returns the rest.
func (r *Reply) Add(text string) (report wire.Text, rest string) {
	size := 8 * plainBytes
	if !r.plain {
		size = min(2*partBytes, ParsedBytes-r.pager.offset)
	}
	delta := text[:CharacterStart(text, size)]
	r.pager.add(delta, func(int, opening) { r.laterPages++ })
	switch {
	case r.plain:
		report = r.addPlain(delta)
	case size > 0:
		report = r.stream.Add(delta)
	default:
		report, r.plain = r.stream.End(), true
		r.at = report.At + len(report.Blocks)
		r.firstAt = r.at
		notice := words.New("pages.unspoken")
		if report.Said == nil {
			report.Said = map[int][]words.Phrase{}
		}
		report.Said[len(report.Sentences)] = []words.Phrase{notice}
		report.Delta, report.Sentences, r.tail = delta, append(report.Sentences, notice.Text), delta
	}
	report.Pages = r.pages()
	return report, text[len(delta):]
}

// End is Stream's.
func (r *Reply) End() (report wire.Text) {
	if r.plain {
		report = r.addPlain("")
	} else {
		report = r.stream.End()
	}
	report.Pages = r.pages()
	return report
}

// pages is 0 for a reply of one page.
func (r *Reply) pages() int {
	if r.laterPages == 0 {
		return 0
	}
	return r.laterPages + 1
}

func (r *Reply) addPlain(delta string) wire.Text {
	report := wire.Text{Delta: delta, At: r.at}
	for r.tail += delta; ; r.at++ {
		end := CharacterStart(r.tail, plainBytes)
		block := plainBlock(r.tail[:end])
		block.Continues = r.at > r.firstAt
		if report.Blocks = append(report.Blocks, block); end == len(r.tail) {
			return report
		}
		r.tail = r.tail[end:]
	}
}

// CharacterStart returns the first place from at on where a character starts, or else the text's length.
func CharacterStart(text string, at int) int {
	at = min(max(at, 0), len(text))
	for limit := min(at+utf8.UTFMax-1, len(text)); at < limit && !utf8.RuneStart(text[at]); {
		at++
	}
	return at
}

// Unpaged gives the blocks that a Reply has reported by the end of the text.
func (p Pages) Unpaged() (blocks []wire.Node) {
	defer func() {
		if recover() != nil { // see render
			blocks = []wire.Node{plainBlock(p.text)}
		}
	}()
	var r Reply
	var report wire.Text
	for text := p.text; text != ""; {
		report, text = r.Add(text)
		blocks = append(blocks[:report.At], report.Blocks...)
	}
	if p.ended {
		report = r.End()
		blocks = append(blocks[:report.At], report.Blocks...)
	}
	return blocks
}
