package markdown

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// Pages is a reply divided into pages, each of which is parsed alone. A table that goes on repeats its
// header, a code block its fence, and a list keeps its numbers.
type Pages struct {
	text   string
	ended  bool
	starts []pageStart
}

type pageStart struct {
	offset  int
	opening opening
}

// Paginate divides a reply, which has ended or is still arriving. Most replies are one page.
func Paginate(text string, ended bool) Pages {
	pages := Pages{text, ended, make([]pageStart, 1)}
	new(pager).add(text, func(offset int, o opening) { pages.starts = append(pages.starts, pageStart{offset, o}) })
	return pages
}

// Count is at least one.
func (p Pages) Count() int { return len(p.starts) }

// Text is the whole reply.
func (p Pages) Text() string { return p.text }

// Blocks renders a page, counted from 0, to be shown by itself.
func (p Pages) Blocks(page int) []wire.Node {
	blocks := p.render(page)
	for first := blocks; len(first) > 0 && first[0].Continues; first = first[0].Children {
		first[0].Continues = first[0].Tag == "li" // which would otherwise get a second marker
	}
	return blocks
}

// render is Blocks, with the first marked if it goes on from the page before. It survives a text on
// which the parser panics, or the reply's conversation could never open again.
func (p Pages) render(page int) (blocks []wire.Node) {
	start, last := p.starts[page], page == len(p.starts)-1
	text := p.text[start.offset:]
	if !last {
		text = p.text[start.offset:p.starts[page+1].offset]
	}
	defer func() {
		if recover() != nil {
			blocks = []wire.Node{plainBlock(text)}
		}
	}()
	s := Stream{opening: start.opening, silent: true}
	if last && !p.ended {
		blocks = s.Add(text).Blocks
	} else {
		s.appendText(text)
		blocks = s.End().Blocks
	}
	if len(blocks) > 0 && blocks[0].Continues && blocks[0].Tag == "table" && len(blocks[0].Children) < 2 {
		return blocks[1:] // the table ended with the page before
	}
	return blocks
}

// Ending returns the reply's last blocks, which hold at least a part's worth of text.
func (p Pages) Ending() []wire.Node {
	var ending []wire.Node
	bytes := 0
	for page := p.Count() - 1; page >= max(0, p.Count()-2); page-- {
		for _, block := range slices.Backward(p.render(page)) {
			ending = slices.Insert(ending, 0, block)
			if bytes += len(textOf(ending[:1])); bytes >= partBytes || len(ending) == 64 {
				return ending
			}
		}
	}
	return ending
}

// Code returns the whole of a code block, however many pages it spans. It is named by one of its parts:
// a page, and an index among the pre nodes on that page.
func (p Pages) Code(page, index int) (code string, found bool) {
	parts := wire.AppendCode(nil, p.render(page))
	if index < 0 || index >= len(parts) {
		return "", false
	}
	first, end := index, index+1
	for before := page - 1; parts[first].Continues && (first > 0 || before >= 0); {
		if first > 0 {
			first--
			continue
		}
		earlier := wire.AppendCode(nil, p.render(before))
		parts, first, end, before = append(earlier, parts...), len(earlier), end+len(earlier), before-1
	}
	for after := page + 1; ; end++ {
		if end == len(parts) && after < p.Count() {
			parts, after = wire.AppendCode(parts, p.render(after)), after+1
		}
		if end == len(parts) || !parts[end].Continues {
			break
		}
	}
	var whole strings.Builder
	for _, part := range parts[first:end] {
		whole.WriteString(part.Text)
	}
	return whole.String(), true
}

// plainBlock shows Markdown as it was written.
func plainBlock(text string) wire.Node {
	return wire.Node{Tag: "pre", Text: marked(strings.ToValidUTF8(lineEnds.Replace(text), "\uFFFD"))}
}
