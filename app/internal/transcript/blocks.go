package transcript

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// drawBudget is the cost of the blocks that one draw adds to a reply. A key waits while they are drawn.
const drawBudget = 150

// cost is about what drawing a node takes, where an element is 1.
func cost(node wire.Node) int {
	const bytesAsCostlyAsAnElement = 32
	sum := 1 + len(node.Text)/bytesAsCostlyAsAnElement
	for _, child := range node.Children {
		sum += cost(child)
	}
	return sum
}

// AllBlocks returns the blocks that are drawn, and then those that wait to be.
func (e *Entry) AllBlocks() []wire.Node { return append(slices.Clip(e.Blocks), e.waiting...) }

// LastBlocks returns blocks that end as the reply does.
func (e *Entry) LastBlocks() []wire.Node {
	if e.Pages > 0 {
		return e.Ending
	}
	return e.AllBlocks()
}

// Code returns the code block that starts with the entry's pre at an index, if the entry has one page.
func (e *Entry) Code(index int) string {
	var code strings.Builder
	parts := wire.AppendCode(nil, e.AllBlocks())
	for i := index; i < len(parts) && (i == index || parts[i].Continues); i++ {
		code.WriteString(parts[i].Text)
	}
	return code.String()
}

// setBlocks replaces all blocks. Those at the start that stay the same are not drawn again.
func (e *Entry) setBlocks(blocks []wire.Node, version int) {
	same := 0
	for same < min(len(blocks), len(e.Blocks)) && blocks[same].Equal(e.Blocks[same]) {
		same++
	}
	e.replaceBlocks(same, blocks[same:], version)
}

// replaceBlocks replaces the blocks from an index on. Those that do not fit in one draw wait for Reveal.
func (e *Entry) replaceBlocks(at int, blocks []wire.Node, version int) {
	if at = max(at, 0); at > len(e.Blocks) {
		e.waiting = append(e.waiting[:min(at-len(e.Blocks), len(e.waiting))], blocks...)
		return
	}
	e.Blocks, e.BlockVersions, e.waiting = e.Blocks[:at], e.BlockVersions[:at], slices.Clip(blocks)
	e.reveal(version)
}

func (e *Entry) reveal(version int) {
	for spent := 0; len(e.waiting) > 0; e.waiting = e.waiting[1:] {
		before := spent
		if spent += cost(e.waiting[0]); before > 0 && spent > drawBudget {
			break
		}
		e.Blocks, e.BlockVersions = append(e.Blocks, e.waiting[0]), append(e.BlockVersions, version)
	}
	e.Version = version
}

// Waiting reports whether any blocks wait to be drawn.
func (t *Transcript) Waiting() bool { return t.latest(hasWaiting) != nil }

// Reveal adds the next of the blocks that wait, in the latest reply that has any.
func (t *Transcript) Reveal() {
	if entry := t.latest(hasWaiting); entry != nil {
		t.changes++
		entry.reveal(t.changes)
	}
}

func hasWaiting(e *Entry) bool { return len(e.waiting) > 0 }

func (t *Transcript) latest(matches func(*Entry) bool) *Entry {
	for _, entry := range slices.Backward(t.entries) {
		if matches(entry) {
			return entry
		}
	}
	return nil
}
