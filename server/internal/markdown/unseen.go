package markdown

import (
	"iter"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
)

// marks is describe.Marks, except that it leaves spaces alone: prose is full of no-break and thin ones.
func marks(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		isWideSpace := func(r rune) bool { return r > ' ' && unicode.Is(unicode.Zs, r) }
		for rest := text; rest != ""; {
			end := strings.IndexFunc(rest, isWideSpace)
			if end < 0 {
				end = len(rest)
			}
			for run, mark := range describe.Marks(rest[:end]) {
				if !yield(run, mark) {
					return
				}
			}
			after := strings.TrimLeftFunc(rest[end:], isWideSpace)
			if spaces := rest[end : len(rest)-len(after)]; spaces != "" && !yield(spaces, false) {
				return
			}
			rest = after
		}
	}
}

func marked(text string) string {
	var out strings.Builder
	for run := range marks(text) {
		out.WriteString(run)
	}
	return out.String()
}

// withMarks writes out the characters in nodes that cannot be seen or that reorder their neighbours.
func withMarks(nodes []wire.Node) []wire.Node {
	var out []wire.Node
	for _, node := range nodes {
		if node.Tag != "" {
			node.Text, node.Children = marked(node.Text), withMarks(node.Children)
			out = append(out, node)
			continue
		}
		for run, mark := range marks(node.Text) {
			if mark {
				out = append(out, wire.Node{Tag: "mark", Text: run})
			} else {
				out = withText(out, run)
			}
		}
	}
	return out
}
