package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// nesting follows which blocks are open, line by line. It is about a hundred times as fast as the parser,
// because it builds nothing and looks only at how each line starts. It only chooses how a page begins,
// so where it reads a line differently from the parser, no text is lost.
type nesting struct {
	containers [maxDepth]container
	depth      int
	leaf       leafKind
	// first has the lines that opened the leaf: a fence, a formula's delimiter, or a table's header and
	// alignments. For a paragraph it has the last line, if that may turn out to be a header.
	first [2]string
	// closer is what ends a fence or a formula.
	closer string
}

// container is an open quotation or list item.
type container struct {
	mark byte // '>', a bullet, or what follows a number
	// indent is the space before an item's marker, and width that before its text.
	indent, width int
	// number is what an item is shown with, which is not always what was written.
	number, written int
}

func (c container) isOrdered() bool { return c.mark == '.' || c.mark == ')' }

type leafKind int

const (
	noLeaf leafKind = iota
	paragraphLeaf
	tableLeaf
	formulaLeaf
	fencedLeaf
	indentedLeaf
)

func indentOf(line []byte) int {
	i := 0
	for i < len(line) && line[i] == ' ' {
		i++
	}
	return i
}

// read takes a line, without its end and with spaces for its tabs.
func (n *nesting) read(line []byte) {
	line, kept := n.continueContainers(line)
	if kept == n.depth && n.continueVerbatim(line) {
		return
	}
	inText := n.leaf == paragraphLeaf || n.leaf == tableLeaf
	line, depth := n.openContainers(line, kept, inText && kept == n.depth)
	inText = inText && depth == kept
	indent := indentOf(line)
	text, leaf := line[indent:], noLeaf
	switch {
	case len(text) == 0:
	case indent >= 4 && !inText:
		leaf = indentedLeaf
	case indent < 4 && (isHeading(text) || isRule(text)):
	case indent < 4 && fenceOf(text) != nil:
		leaf, n.first, n.closer = fencedLeaf, [2]string{string(line)}, string(fenceOf(text))
	case inText && n.leaf == tableLeaf:
		return
	default:
		if leaf = n.readText(text, inText); inText {
			depth = n.depth // a paragraph goes on without its containers' marks
		}
	}
	n.leaf, n.depth = leaf, depth
}

// continueContainers takes the open containers' marks off a line, and counts those that it stays in.
func (n *nesting) continueContainers(line []byte) (rest []byte, kept int) {
	for ; kept < n.depth; kept++ {
		c, indent := n.containers[kept], indentOf(line)
		switch {
		case c.mark != '>' && (indent >= c.width || indent == len(line)):
			line = line[min(c.width, len(line)):]
		case c.mark == '>' && indent < 4 && indent < len(line) && line[indent] == '>':
			line = bytes.TrimPrefix(line[indent+1:], []byte(" "))
		default:
			return line, kept
		}
	}
	return line, kept
}

// continueVerbatim reports whether a line belongs to an open fence or formula.
func (n *nesting) continueVerbatim(line []byte) bool {
	indent := indentOf(line)
	text := bytes.TrimRight(line[indent:], " ")
	switch {
	case n.leaf == fencedLeaf:
		if indent < 4 && bytes.HasPrefix(text, []byte(n.closer)) && len(fenceOf(text)) == len(text) {
			n.leaf = noLeaf
		}
	case n.leaf != formulaLeaf || isHeading(text) || fenceOf(text) != nil:
		return false
	case bytes.Contains(text, []byte(n.closer)):
		n.leaf, n.first = paragraphLeaf, [2]string{}
	}
	return true
}

// openContainers takes the marks of new containers off a line, and puts those after the kept ones.
func (n *nesting) openContainers(line []byte, kept int, interrupts bool) (rest []byte, depth int) {
	levels := 1 // of the parser's tree, in which a list and its item are two
	for _, c := range n.containers[:kept] {
		if levels++; c.mark != '>' {
			levels++
		}
	}
	for depth = kept; levels <= maxDepth; depth++ {
		c, found := containerAt(line)
		if !found || interrupts && depth == kept && c.mark != '>' && (c.width > len(line) || c.isOrdered() && c.written != 1) {
			break
		}
		if above := n.containers[depth]; depth == kept && depth < n.depth && above.mark == c.mark && above.written == c.written && c.written <= 1 {
			c.number = above.number + 1
		}
		if levels++; c.mark != '>' {
			levels++
		}
		n.containers[depth], line = c, line[min(c.width, len(line)):]
	}
	return line, depth
}

// containerAt reads the quotation's mark or the item's marker that a line starts with.
func containerAt(line []byte) (c container, found bool) {
	c.indent = indentOf(line)
	end := c.indent
	for ; end < min(len(line), c.indent+9) && '0' <= line[end] && line[end] <= '9'; end++ {
		c.written = 10*c.written + int(line[end]-'0')
	}
	if c.indent >= 4 || end == len(line) {
		return c, false
	}
	c.mark, c.number, c.width = line[end], c.written, end+1
	after := line[c.width:]
	spaces := indentOf(after)
	switch {
	case c.isOrdered() != (end > c.indent):
		return c, false
	case c.mark == '>':
		c.width += min(spaces, 1)
		return c, spaces > 0 || len(after) == 0 || !isComparison(line[:min(len(line), enoughOfALine)])
	case !c.isOrdered() && (!oneOf(rune(c.mark), "-+*") || isRule(line)), spaces == 0 && len(after) > 0:
		return c, false
	case spaces > 4 || spaces == len(after):
		spaces = 1
	}
	c.width += spaces
	return c, true
}

// readText takes a line of a paragraph, and returns what that paragraph now is.
func (n *nesting) readText(text []byte, continues bool) leafKind {
	header := n.first[0]
	if continues && header != "" && len(header)+len(text) < partBytes && oneOf(rune(text[0]), "|:-") && alignments.Match(text) {
		n.first[1] = string(text)
		return tableLeaf
	}
	n.first = [2]string{}
	if opener, closer := delimiters(text); opener != "" && len(bytes.TrimSpace(text)) == len(opener) {
		n.first[0], n.closer = opener, closer
		return formulaLeaf
	}
	if bytes.IndexByte(text, '|') >= 0 {
		n.first[0] = string(text)
	}
	return paragraphLeaf
}

func isHeading(text []byte) bool {
	rest := bytes.TrimLeft(text, "#")
	return len(rest) < len(text) && len(text)-len(rest) <= 6 && (len(rest) == 0 || rest[0] == ' ')
}

func isRule(line []byte) bool {
	text := line[indentOf(line):]
	if len(text) < 3 || !oneOf(rune(text[0]), "-*_=") {
		return false
	}
	return !slices.ContainsFunc(text, func(b byte) bool { return b != text[0] && b != ' ' }) && bytes.Count(text, text[:1]) >= 3
}

// fenceOf returns the run of marks that makes a line a code fence, or nil.
func fenceOf(text []byte) []byte {
	if !bytes.HasPrefix(text, []byte("```")) && !bytes.HasPrefix(text, []byte("~~~")) {
		return nil
	}
	info := bytes.TrimLeft(text, string(text[:1]))
	if text[0] == '`' && bytes.IndexByte(info, '`') >= 0 {
		return nil
	}
	return text[:len(text)-len(info)]
}

// opening puts the parser back inside the open blocks: at the start of a line, or else in the middle of
// the last one, after so many of its cells.
func (n *nesting) opening(midLine bool, cells int) opening {
	var o opening
	prefix := ""
	add := func(text string) { o.source = append(o.source, prefix+text...) }
	for _, c := range n.containers[:n.depth] {
		if c.mark == '>' {
			prefix, o.open = prefix+"> ", append(o.open, reopened{tag: "blockquote"})
			continue
		}
		list, marker := reopened{tag: "ul"}, string(c.mark)
		if c.isOrdered() {
			list, marker = reopened{"ol", c.number}, strconv.Itoa(c.written)+marker
		}
		marker = strings.Repeat(" ", c.indent) + marker
		add(marker + strings.Repeat(" ", c.width-len(marker)) + "#\n") // an empty heading holds the item open
		prefix, o.open = prefix+strings.Repeat(" ", c.width), append(o.open, list, reopened{tag: "li"})
	}
	for _, line := range n.first {
		if line != "" && (n.leaf == tableLeaf || n.leaf == formulaLeaf || n.leaf == fencedLeaf) {
			add(line + "\n")
		}
	}
	tag, begun := "p", filler
	switch n.leaf {
	case tableLeaf:
		tag, begun = "table", "|"+strings.Repeat(" |", min(cells, strings.Count(strings.Trim(n.first[1], "| "), "|")))+filler
	case indentedLeaf:
		tag, begun = "pre", "    "+filler
	case fencedLeaf:
		tag = "pre"
	}
	if midLine {
		add(begun)
	} else if n.leaf != noLeaf && n.leaf != tableLeaf {
		add(begun + "\n")
	}
	if midLine || n.leaf != noLeaf {
		o.open = append(o.open, reopened{tag: tag})
	}
	return o
}
