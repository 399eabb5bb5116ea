package transcript

import (
	"slices"
	"strconv"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func numberedBlocks(from, to int) (blocks []wire.Node) {
	for n := from; n < to; n++ {
		blocks = append(blocks, wire.Node{Tag: "p", Text: strconv.Itoa(n)})
	}
	return blocks
}

func TestManyBlocksAreDrawnInPartsAndInOrder(t *testing.T) {
	var tr Transcript
	tr.Apply(wire.Event{Type: wire.TextAdded, Text: &wire.Text{Blocks: append(numberedBlocks(0, 600), wire.Node{Tag: "hr"})}})
	tr.Apply(wire.Event{Type: wire.TextAdded, Text: &wire.Text{At: 600, Blocks: numberedBlocks(600, 900)}})
	for drawn := 0; ; tr.Reveal() {
		if added := len(tr.At(0).Blocks) - drawn; added < 1 || added > drawBudget {
			t.Fatalf("one draw adds %d blocks", added)
		}
		if drawn = len(tr.At(0).Blocks); !tr.Waiting() {
			break
		}
	}
	if !slices.EqualFunc(tr.At(0).Blocks, numberedBlocks(0, 900), wire.Node.Equal) {
		t.Error("the blocks are not those that were sent")
	}
}

func TestOnlyTheWantedPageIsShownAndOnlyAGrowingOneIsAskedForAgain(t *testing.T) {
	var tr Transcript
	asks := func(want ...int) {
		t.Helper()
		var got []int
		for request, needed := tr.NextRequest(); needed; request, needed = tr.NextRequest() {
			got = append(got, request.Page)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("asked for pages %v, not %v", got, want)
		}
	}
	more := wire.Event{Type: wire.TextAdded, Text: &wire.Text{Pages: 2}}
	tr.Apply(more)
	asks(0)
	tr.ShowPage(wire.ReplyPage{Count: 2})
	tr.Apply(more)
	asks()
	tr.At(0).Turn(7)
	asks(1)
	if tr.ShowPage(wire.ReplyPage{Count: 2}) {
		t.Error("a page that is no longer wanted was shown")
	}
	tr.ShowPage(wire.ReplyPage{Index: 1, Count: 2})
	tr.Apply(more)
	asks(1)
}
