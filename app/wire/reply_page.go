package wire

import "slices"

// ReplyPage is one page of the reply, or the reasoning, at entry N.
type ReplyPage struct {
	N      int    `json:"n"`
	Index  int    `json:"index"` // counts from 0
	Count  int    `json:"count"`
	Blocks []Node `json:"blocks,omitempty"`
}

// SourcePart is the next part of the text that a WantSource or a WantCode asked for.
type SourcePart struct {
	Text string `json:"text"`
	Last bool   `json:"last,omitempty"`
}

// Equal reports whether two nodes are the same, with all that is in them.
func (n Node) Equal(other Node) bool {
	return n.Tag == other.Tag && n.Text == other.Text && n.Attr == other.Attr && n.Dir == other.Dir && n.Continues == other.Continues &&
		slices.EqualFunc(n.Children, other.Children, Node.Equal)
}

// AppendCode adds to parts each pre among nodes, at any depth. A WantCode counts them in this order.
func AppendCode(parts, nodes []Node) []Node {
	for _, node := range nodes {
		if node.Tag == "pre" {
			parts = append(parts, node)
		}
		parts = AppendCode(parts, node.Children)
	}
	return parts
}
