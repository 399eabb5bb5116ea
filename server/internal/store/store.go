// Package store says what the server needs of a place that keeps conversations, permissions and the log
// of every decision. Its subpackages implement it, and storetest checks that they do.
//
// Several processes may share one store. So a store never trusts what a process believes: a change
// names the version that it was decided on, and is refused if that is no longer the stored one.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
)

// The failures that a caller can act on.
var (
	ErrNotFound = errors.New("not in the journal")
	// ErrConflict and ErrRevoked refuse a change. It can be decided again on what is stored now.
	ErrConflict = errors.New("the conversation was changed by someone else")
	ErrRevoked  = errors.New("a permission was revoked")
	// ErrAway means that the database did not answer. A change may or may not have been stored.
	ErrAway    = errors.New("the database cannot be reached")
	ErrFull    = errors.New("the disk is full")
	ErrNewer   = errors.New("the journal was written by a newer yourcall")
	ErrDamaged = gate.ErrDamaged
)

// These refuse a change that would take its owner past one of its Limits.
var (
	ErrTooManyMessages = errors.New("too many messages in a minute")
	ErrTooManyTurns    = errors.New("too many turns at once")
	ErrTooMuchStored   = errors.New("too much is stored")
)

// Limits are what one owner may use, in all of their conversations. Zero means no limit.
type Limits struct {
	// MessagesPerMinute counts the changes that were stored with it set.
	MessagesPerMinute int
	// Turns counts the conversations whose Wake is gate.AtOnce.
	Turns int
	Bytes int64
}

// Store is safe for concurrent use.
type Store interface {
	Reader
	// Commit stores all of a change or none of it. When it returns nil, the change survives the
	// death of the process and, if it is Durable, a loss of power.
	Commit(*Change) error
}

// Change is one transaction.
type Change struct {
	Conversation, Owner string
	// If the writes have a Head, the conversation goes from version From to version To. The change is
	// refused with ErrConflict unless it is at From, and is the Owner's. 0 means that it is not stored.
	From, To int64
	gate.Writes
	At     time.Time
	Limits Limits

	// The rest matters only to a store that is Shared.

	// Lease is the one under which the change was decided. Once it has lapsed, a head is refused
	// with ErrConflict.
	Lease string
	// Follows means that any work which goes on is another server's. Otherwise it becomes the Lease's.
	Follows bool
	// Requested means that a person will be told that it is stored, so it must survive a crash of the database.
	Requested bool
}

// Conversation is a stored head.
type Conversation struct {
	Owner   string
	Version int64
	Head    gate.Head
	// Worker is the lease of the server that is at work on it, unless that has lapsed. Only a Shared store has any.
	Worker string
}

// Reader reads a store. Its methods return ErrNotFound for a single thing that is not there.
type Reader interface {
	Conversation(id string) (Conversation, error)
	// Wakes returns the Wake of every conversation that has one, by its ID. A Shared store leaves out
	// those that are not due before its next beats, and those that another server is at work on.
	Wakes() (map[string]time.Time, error)
	// Conversations lists an owner's chats that have a message, the latest first: at most
	// wire.MaxConversations, or only those with some IDs. A Title is the start of the first message as it is.
	Conversations(owner string, only []string) ([]wire.Conversation, error)
	// Untouched returns the versions of the conversations that have no Wake and no change since a time.
	Untouched(since time.Time) (map[string]int64, error)

	// Entries returns the page of the transcript that ends before an N. It has wire.PageEntries
	// entries, or fewer if they are very long.
	Entries(conversation string, before int) ([]wire.Entry, error)
	// Text returns the stored parts of the reply that is arriving.
	Text(conversation string) ([]string, error)
	// Took reports whether a Send was taken before.
	Took(conversation, request string) (bool, error)

	// Messages and Calls return the model's history in order, from a message on.
	Messages(conversation string, from int) ([]gate.Message, error)
	Calls(conversation string, from int) ([]gate.PastCall, error)
	Call(conversation, id string) (gate.Call, error)
	Payload(conversation, digest string) (gate.Payload, error)
	// Pieces returns a payload's pieces from an index to the end of the page that holds it.
	Pieces(conversation, digest string, from int) ([]wire.Piece, error)

	// Permissions returns those that hold in a conversation, by the millisecond in which they were
	// granted and then by subject.
	Permissions(owner, conversation string) ([]gate.Permission, error)
	AllPermissions() ([]gate.Permission, error)

	// Records visits the log from its start, with each call's arguments and payload filled in. A slow
	// visitor does not hold up a running server.
	Records(only Filter, visit func(gate.Record) error) error

	Close() error
}

// Filter picks records of the log. A field that is zero picks all.
type Filter struct {
	Conversation, User string
	// Since is the first time that is picked, and Until the first that is not.
	Since, Until time.Time
}

// Picks reports whether a record passes.
func (f Filter) Picks(r gate.Record) bool {
	return (f.User == "" || f.User == r.User) && (f.Conversation == "" || f.Conversation == r.Conversation) &&
		!r.Time.Before(f.Since) && (f.Until.IsZero() || r.Time.Before(f.Until))
}

// Decode reads the JSON that a store keeps of a value.
func Decode(data []byte, into any) error {
	if entry, isEntry := into.(*wire.Entry); isEntry && decodeLongReply(data, entry) {
		return nil
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
