package server

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/tool/builtin"
)

// Preview is what the dialog shows of a call after its arguments. All of it is plain text.
type Preview struct {
	Details []Detail
	// Before and After are a text that the call changes. The dialog shows the lines that differ.
	Before, After string
	// Seen is the state that the preview rests on, such as a version or the old text. It is not
	// shown. The journal keeps it, and Run and Undo get it as Call.Seen, even after a restart.
	Seen string
}

// Detail is a labelled fact in a Preview, such as the name of the customer that an id stands for.
type Detail struct{ Label, Text string }

func (p Preview) pieces() []wire.Piece {
	var pieces []wire.Piece
	for _, detail := range p.Details {
		pieces = append(pieces, wire.Piece{Kind: wire.Value, Label: detail.Label, Text: detail.Text})
	}
	if p.Before != p.After {
		pieces = append(pieces, builtin.Diff(p.Before, p.After)...)
	}
	return pieces
}
