package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
)

// wordCount counts the words of prose that are written in each direction.
type wordCount struct{ rightToLeft, leftToRight int }

// add counts a node's words. The first counts twice, and so settles a close case.
func (c *wordCount) add(node wire.Node) {
	if node.Tag == "" {
		for word := range strings.FieldsSeq(node.Text) {
			weight := 1
			if *c == (wordCount{}) {
				weight = 2
			}
			if strings.ContainsFunc(word, isRightToLeft) {
				c.rightToLeft += weight
			} else if strings.ContainsFunc(word, unicode.IsLetter) {
				c.leftToRight += weight
			}
		}
	}
	for _, child := range node.Children {
		c.add(child)
	}
}

func isRightToLeft(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// setDirections gives each block the direction of most of its words, where that is not the direction
// around it. A browser goes by the first letter alone, which in Hebrew or Arabic is often that of a Latin name.
func setDirections(nodes []wire.Node, around string) {
	for i := range nodes {
		node := &nodes[i]
		switch node.Tag {
		case "thead", "tbody", "tr": // their columns must line up
			setDirections(node.Children, around)
		case "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "table", "th", "td":
			var count wordCount
			if count.add(*node); count == (wordCount{}) || count.rightToLeft == 0 && around != "rtl" {
				continue
			}
			direction := "ltr"
			if count.rightToLeft >= count.leftToRight {
				direction = "rtl"
			}
			if direction != around {
				node.Dir = direction
			}
			setDirections(node.Children, direction)
			if direction == "rtl" {
				node.Children = withSignsInPlace(node.Children)
			}
		}
	}
}

// latinWord takes brackets only in pairs, so that those of the sentence stay outside it.
var latinWord = regexp.MustCompile(`[-\w+#\\/*.~$@%<](?:[-\w\p{Latin}+#\\/*.:~$@%=&?<>]|\([!-'*-~]*\)|\[\w*\])*`)

// withSignsInPlace marks the words in right-to-left prose that start or end with a sign. A browser
// would put the sign on the wrong side, and show C++ as ++C.
func withSignsInPlace(nodes []wire.Node) []wire.Node {
	var out []wire.Node
	for _, node := range nodes {
		switch node.Tag {
		case "":
			done := 0
			for _, found := range latinWord.FindAllStringIndex(node.Text, -1) {
				word := strings.TrimRight(node.Text[found[0]:found[1]], ".:?")
				end := found[0] + len(word)
				if before, _ := utf8.DecodeLastRuneInString(node.Text[:found[0]]); unicode.IsLetter(before) {
					word = strings.TrimLeft(word, "-./") // it joins the word to the one before
				}
				if hasSignAtEdge(word) {
					out = append(withText(out, node.Text[done:end-len(word)]), wire.Node{Tag: "ltr", Children: withText(nil, word)})
					done = end
				}
			}
			out = withText(out, node.Text[done:])
			continue
		case "em", "strong", "del", "a", "link":
			node.Children = withSignsInPlace(node.Children)
		}
		out = append(out, node)
	}
	return out
}

func hasSignAtEdge(word string) bool {
	return strings.ContainsFunc(word, isWord) && strings.TrimFunc(word, func(r rune) bool { return !isWord(r) }) != word
}
