// Package wire defines the JSON messages that the widget and the server exchange on /ws.
//
// The widget opens with a Hello request and gets a Snapshot of the conversation. Every later
// change is an Event whose Seq is one more than the last. A widget that sees a gap, or loses
// its socket, connects again and starts from a new Snapshot, so nothing is dropped or repeated.
// Both sides ignore fields that they do not know, and the widget ignores unknown event types.
package wire

// Version is the protocol version that a Hello names. A server accepts every version up to its own.
const Version = 1

// Anonymous is the one name that all users share where the server cannot tell them apart.
const Anonymous = "anonymous"

// Limits that both sides enforce.
const (
	MaxMessageBytes  = 1 << 20  // one message from a person
	MaxProposalBytes = 5 << 20  // the arguments of all calls in a proposal
	MaxContextBytes  = 16 << 10 // the context that goes with a message
	MaxCalls         = 64       // calls in a proposal
	MaxDepth         = 64       // nesting of a call's arguments
)

// Sizes that keep each frame, and so each turn of the browser's event loop, short.
const (
	PageEntries  = 50       // entries in a Snapshot or an Earlier event
	PieceBytes   = 4 << 10  // the most text in one Piece
	InlineBytes  = 32 << 10 // the payload text that comes with a Call; the rest is asked for
	PayloadBytes = 64 << 10 // the payload text in one Payload event
)
