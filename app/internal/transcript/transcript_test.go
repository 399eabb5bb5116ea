package transcript

import (
	"reflect"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func page(kind wire.EventType, from, to int) wire.Event {
	event := wire.Event{Type: kind}
	for n := from; n < to; n++ {
		event.Entries = append(event.Entries, wire.Entry{N: n})
	}
	return event
}

func TestTheWindowStaysConsecutive(t *testing.T) {
	var tr Transcript
	expect := func(first, end int) {
		t.Helper()
		if gotFirst, gotEnd := tr.Bounds(); gotFirst != first || gotEnd != end || tr.At(first).N != first || tr.At(end-1).N != end-1 {
			t.Fatalf("holds %d to %d, want %d to %d", gotFirst, gotEnd, first, end)
		}
	}
	tr.Apply(page(wire.Snapshot, 100, 150))
	tr.Apply(page(wire.Earlier, 50, 100))
	tr.Apply(page(wire.Earlier, 50, 100)) // the button was pressed twice
	tr.Apply(page(wire.EntriesChanged, 149, 152))
	tr.Apply(page(wire.EntriesChanged, 3, 4)) // an Undo in another tab, far up
	expect(50, 152)
	tr.Trim()
	expect(102, 152)
}

func TestTextRestampsOnlyTheTail(t *testing.T) {
	var tr Transcript
	add := func(delta string, at int, blocks ...wire.Node) {
		tr.Apply(wire.Event{Type: wire.TextAdded, Text: &wire.Text{N: 1, Delta: delta, At: at, Blocks: blocks}})
	}
	tr.Apply(page(wire.Snapshot, 0, 1))
	add("a\n\nb", 0, wire.Node{Text: "a"}, wire.Node{Text: "b"})
	add("c", 1, wire.Node{Text: "bc"})
	reply := tr.At(1)
	if reply.Markdown() != "a\n\nbc" || reply.Blocks[1].Text != "bc" || !reflect.DeepEqual(reply.BlockVersions, []int{2, 3}) {
		t.Errorf("the reply is %+v", reply)
	}
	if before, all := tr.Version(0, 1), tr.Version(0, 2); before != 1 || all != 3 {
		t.Errorf("the stamps are %d and %d", before, all)
	}
}

func TestAPayloadGrowsOnlyByItsOwnNextPart(t *testing.T) {
	var tr Transcript
	step := func() wire.Event {
		call := wire.Call{ID: "c", Digest: "d", Pieces: 2, Payload: []wire.Piece{{Text: "a"}}}
		return wire.Event{Type: wire.EntriesChanged, Entries: []wire.Entry{{Step: &wire.Step{Call: call}}}}
	}
	tr.Apply(step())
	for _, part := range []wire.Part{{Digest: "old", From: 1}, {Digest: "d", From: 1}, {Digest: "d", From: 1}} {
		part.Call, part.Pieces = "c", []wire.Piece{{Text: part.Digest}}
		tr.Apply(wire.Event{Type: wire.Payload, Part: &part})
	}
	tr.Apply(step())
	if got := tr.Step("c").Call.Payload; !reflect.DeepEqual(got, []wire.Piece{{Text: "a"}, {Text: "d"}}) {
		t.Errorf("the payload is %v", got)
	}
}
