package gate

import (
	"encoding/json"
	"slices"
	"time"
)

// Writes are what a command changes in the store. They are stored together or not at all.
type Writes struct {
	// Head is nil if the conversation has not begun, so that looking at a chat stores nothing.
	Head *Head
	// Wake is when the conversation next needs a server though nobody has it open, or zero for never.
	// It is AtOnce while a server is at work on it.
	Wake time.Time
	Rows []Write // in order
	// Durable means that they must survive a loss of power, not only the death of the process.
	Durable bool
}

// AtOnce is the Wake of a conversation that a server is at work on: if that server has gone, the next
// must settle it at once.
var AtOnce = time.UnixMilli(1)

// Empty reports whether there is nothing to store.
func (w Writes) Empty() bool { return w.Head == nil && len(w.Rows) == 0 }

// Then joins writes with those of a later command.
func (w Writes) Then(later Writes) Writes {
	if later.Empty() {
		return w
	}
	later.Rows, later.Durable = slices.Concat(w.Rows, later.Rows), w.Durable || later.Durable
	return later
}

// Write is one change to what is kept of a conversation.
type Write interface{ isWrite() }

// The writes.
type (
	// PutEntry adds an entry to the transcript, or replaces the one with its N. JSON is a wire.Entry.
	PutEntry struct {
		N    int
		JSON json.RawMessage
	}
	// AddText adds to the reply that is arriving, at a byte offset.
	AddText struct {
		Start int
		Text  string
	}
	// ClearText drops the parts of a reply that has become an entry.
	ClearText struct{}
	// PutMessage adds or replaces a message of the model's history.
	PutMessage struct{ Message Message }
	// PutCall adds or replaces the record of a call.
	PutCall struct{ Call Call }
	// AddPayload keeps what is shown under a digest. It never changes: an edit has another digest.
	AddPayload struct {
		Digest  string
		Payload Payload
		Pages   []Page
	}
	// AddRequest notes that a Send was taken.
	AddRequest struct{ ID string }
	// PutPermission grants a permission, in place of any with the same owner, conversation and subject.
	PutPermission struct{ Permission Permission }
	// DropPermission ends a permission.
	DropPermission struct{ Permission Permission }
	// RequirePermission changes nothing, but the store must refuse the writes if the permission has
	// gone. Another chat may have revoked it since this one last read it.
	RequirePermission struct{ Permission Permission }
	// Log adds a record to the log.
	Log struct{ Record Record }
	// Erase removes all that is kept of the conversation, its head and its part of the log included.
	// Only the records of a permission for all chats stay, if it lives on or another chat granted it too.
	Erase struct{}
)

func (PutEntry) isWrite()          {}
func (AddText) isWrite()           {}
func (ClearText) isWrite()         {}
func (PutMessage) isWrite()        {}
func (PutCall) isWrite()           {}
func (AddPayload) isWrite()        {}
func (AddRequest) isWrite()        {}
func (PutPermission) isWrite()     {}
func (DropPermission) isWrite()    {}
func (RequirePermission) isWrite() {}
func (Log) isWrite()               {}
func (Erase) isWrite()             {}

// Payload is all that a call's tool is given.
type Payload struct {
	Arguments string
	// Seen is the state of the world that the dialog's preview rested on.
	Seen []byte
}

// Page is a run of a payload's pieces as a widget asks for them: their JSON, and the index of the first.
type Page struct {
	Start  int
	Pieces string
}
