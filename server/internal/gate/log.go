package gate

import (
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

	// Arguments and Payload are stored once, under Digest. A store fills them in when it is read.
	Arguments string       `json:"arguments,omitempty"`
	Payload   []wire.Piece `json:"payload,omitempty"`
}

func (u *update) log(record Record) {
	record.Time, record.Conversation, record.User = u.now.UTC(), u.id, u.owner
	u.write(Log{record})
}

func (u *update) logCall(kind Kind, k *Call, detail string) {
	if detail == "" && k.Call.Problem != nil {
		detail = k.Call.Problem.Text
	}
	record := Record{
		Kind: kind, Call: k.Call.ID, Server: k.Call.Server, Tool: k.Name, Sentence: k.Call.Sentence.Text,
		Digest: k.Call.Digest, Authority: k.Authority, Reason: k.Reason, Permission: k.Permission, Detail: detail,
	}
	if kind == Ended || kind == Stopping || kind == Unasked || kind == Skipped {
		record.Status, record.Result, record.Millis = k.Status, k.output, k.Millis
	}
	u.log(record)
}
