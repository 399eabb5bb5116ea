package wire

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

// CountNodes counts nodes with all that is in them. The cost of drawing them grows with that number.
func CountNodes(nodes []Node) int {
	count := len(nodes)
	for _, node := range nodes {
		count += CountNodes(node.Children)
	}
	return count
}
