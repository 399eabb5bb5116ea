package store

import (
	"context"
	"encoding/json"
)

// Shared is what a store adds when several servers use it at once. Versions alone keep the journal
// right. Leases say whose work to leave alone, and notices make the others hear of a change sooner.
type Shared interface {
	// Lease names this server's lease. Once one has lapsed, the server takes another, with a new name.
	Lease() string
	// Leased reports whether a lease is sure to be live, without asking the database.
	Leased(lease string) bool
	// Reserve has other servers' changes to a conversation wait until this server has made one, or for a
	// few seconds. Without it, a Stop could lose every race against a reply that streams.
	Reserve(conversation string) error
	// Unreserve ends a Reserve that no change has followed.
	Unreserve(conversation string)
	// Versions returns the versions of those conversations that are stored.
	Versions(conversations []string) (map[string]int64, error)
	// Announce sends a notice to the other servers, without waiting. It may get lost.
	Announce(Notice)
	// Listen calls hear with each notice, and beat every few seconds, until ctx ends. hear must not block.
	Listen(ctx context.Context, hear func(Notice), beat func())
}

// Notice says that a conversation has changed or, if it names none, that its owner's permissions have.
// The zero Notice means that some may have been missed.
type Notice struct {
	Conversation string `json:"conversation,omitempty"`
	Owner        string `json:"owner,omitempty"`
	// From and To are the versions before and after.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`
	// Events is the list of wire.Event that tells a widget of the change. It is left out if it is long.
	Events json.RawMessage `json:"events,omitempty"`
}
