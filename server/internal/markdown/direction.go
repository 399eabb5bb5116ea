package markdown

import (
	"strings"
	"unicode"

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
		}
	}
}
