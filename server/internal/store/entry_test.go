package store

import (
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

func TestALongReplyFromBeforePagesIsReadWithoutItsBlocks(t *testing.T) {
	text := "|a|b|\n|-|-|\n" + strings.Repeat("|1|2|\n", 5000)
	var entry wire.Entry
	err := Decode(wire.Marshal(wire.Entry{N: 3, Kind: wire.ReplyEntry, Text: text, Blocks: markdown.Render(text)}), &entry)
	if err != nil || entry.N != 3 || entry.Text != text || entry.Pages < 2 || entry.Blocks != nil {
		t.Errorf("entry %d has %d bytes, %d pages and %d blocks: %v", entry.N, len(entry.Text), entry.Pages, len(entry.Blocks), err)
	}
}
