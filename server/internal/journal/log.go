package journal

import (
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

// Kind says what a Record reports.
type Kind string

// What happens to a call.
const (
	Proposed   Kind = "proposed"
	Edited     Kind = "edited"
	Allowed    Kind = "allowed"
	Denied     Kind = "denied"
	Skipped    Kind = "skipped" // Detail says why
	Started    Kind = "started"
	Stopping   Kind = "stopping" // it was told to stop; Ended follows
	Ended      Kind = "ended"
	Unasked    Kind = "unasked" // the agent's own backend ran it
	Undoing    Kind = "undo_started"
	Undone     Kind = "undone"
	UndoFailed Kind = "undo_failed"
)

// What happens to a permission or a conversation.
const (
	Granted       Kind = "granted"
	Revoked       Kind = "revoked"
	Lapsed        Kind = "lapsed"
	ConsentDenied Kind = "consent_denied"
	Deleted       Kind = "deleted"
)

// Record is one line of the log.
type Record struct {
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	User         string    `json:"user"`
	Kind         Kind      `json:"event"`

	Call      string         `json:"call,omitempty"`
	Server    string         `json:"server,omitempty"`
	Tool      string         `json:"tool,omitempty"`
	Sentence  string         `json:"sentence,omitempty"`
	Digest    string         `json:"digest,omitempty"`
	Authority wire.Authority `json:"authority,omitempty"`
	Status    wire.Status    `json:"status,omitempty"`
	Reason    string         `json:"reason,omitempty"` // the person's
	Result    string         `json:"result,omitempty"`
	Millis    int64          `json:"millis,omitempty"`

	Permission string     `json:"permission,omitempty"`
	Scope      wire.Scope `json:"scope,omitempty"`
	Detail     string     `json:"detail,omitempty"`

	// Arguments and Payload are stored once, under Digest. Records fills them in.
	Arguments string       `json:"arguments,omitempty"`
	Payload   []wire.Piece `json:"payload,omitempty"`
}

// Records visits the log from its start, or only one conversation's part of it. It reads in
// short transactions, so a slow visitor does not hold up a running server.
func (r *Reader) Records(conversation string, visit func(Record) error) error {
	var last int64
	for {
		var batch []Record
		var data sql.RawBytes
		err := r.each(`SELECT n, data FROM log WHERE n > $1 AND $2 IN (conversation, '') ORDER BY n LIMIT 100`,
			[]any{last, conversation}, []any{&last, &data}, func() error {
				batch = append(batch, Record{})
				return Decode(data, &batch[len(batch)-1])
			})
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, record := range batch {
			// The chat may have been deleted since the batch was read.
			if err := r.attachPayload(&record); err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
			if err := visit(record); err != nil {
				return err
			}
		}
	}
}

func (r *Reader) attachPayload(record *Record) (err error) {
	switch record.Kind {
	case Proposed, Edited, Allowed, Denied, Unasked:
	default:
		return nil
	}
	if record.Arguments, _, err = r.Payload(record.Conversation, record.Digest); err != nil {
		return err
	}
	pages, err := list[[]wire.Piece](r, 0, `SELECT data FROM pieces WHERE conversation = $1 AND digest = $2 ORDER BY start`,
		record.Conversation, record.Digest)
	record.Payload = slices.DeleteFunc(slices.Concat(pages...), func(piece wire.Piece) bool {
		return piece.Kind == wire.Raw // it repeats Arguments
	})
	return err
}
