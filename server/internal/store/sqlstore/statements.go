package sqlstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// Statement is one step of a transaction.
type Statement struct {
	Query string
	Args  []any
	// Refusal, if set, ends the transaction unless the statement returns a row.
	Refusal error
}

// Dialect is what differs between databases.
type Dialect struct {
	// PutHead gives the first statement of a change that has a head. Its args begin with the
	// conversation, its owner, the versions From and To, and the columns wake, touched and data.
	PutHead func(change *store.Change, args []any) Statement
	// Now is an expression for the database's time, in Unix milliseconds.
	Now string
	// HoldRow ends a SELECT whose rows nobody may change until the transaction ends, and LockOwner is a
	// statement that lets one transaction at a time go on for the owner in $1. A database with one
	// writer needs neither.
	HoldRow, LockOwner string
	// SubjectKey is what stands for a permission's subject in the table's key.
	SubjectKey string
}

// Transaction is a change in SQL.
type Transaction struct {
	Change     *store.Change
	Statements []Statement
	Erases     bool

	dialect *Dialect
	err     error
}

// Translate gives the statements that store a change.
func (d *Dialect) Translate(change *store.Change) (*Transaction, error) {
	t := &Transaction{Change: change, dialect: d}
	if change.Head != nil {
		var wake int64
		if !change.Wake.IsZero() {
			wake = change.Wake.UnixMilli()
		}
		t.Statements = append(t.Statements, d.PutHead(change,
			[]any{change.Conversation, change.Owner, change.From, change.To, wake, change.At.UnixMilli(), t.encode(change.Head)}))
	}
	for _, row := range change.Rows {
		t.write(row)
	}
	t.checkLimits()
	return t, t.err
}

func (t *Transaction) queue(refusal error, query string, args ...any) {
	t.Statements = append(t.Statements, Statement{query, args, refusal})
}

// add queues a statement whose first parameter is the conversation.
func (t *Transaction) add(query string, args ...any) {
	t.queue(nil, query, append([]any{t.Change.Conversation}, args...)...)
}

func (t *Transaction) lockOwner() {
	if t.dialect.LockOwner != "" {
		t.queue(nil, t.dialect.LockOwner, t.Change.Owner)
	}
}

func (t *Transaction) encode(value any) string {
	var data strings.Builder // which spares a copy of what may be 16 MB
	t.err = errors.Join(t.err, json.NewEncoder(&data).Encode(value))
	return Text(strings.TrimSuffix(data.String(), "\n"))
}

// Text makes JSON fit for a text column. Decoding it would replace the same bytes.
func Text(json string) string { return strings.ToValidUTF8(json, "\uFFFD") }

// titleBytes of a chat's first message are kept for its title.
const titleBytes = 8 * wire.TitleCharacters

func (t *Transaction) write(row gate.Write) {
	switch w := row.(type) {
	case gate.PutEntry:
		t.add(`INSERT INTO entries VALUES ($1, $2, $3)
			ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, w.N, Text(string(w.JSON)))
	case gate.AddText:
		t.add(`INSERT INTO texts VALUES ($1, $2, $3)`, w.Start, Raw(w.Text))
	case gate.ClearText:
		t.add(`DELETE FROM texts WHERE conversation = $1`)
	case gate.PutMessage:
		t.add(`INSERT INTO messages VALUES ($1, $2, $3)
			ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, w.Message.N, t.encode(w.Message))
		if text := strings.TrimSpace(w.Message.Text); w.Message.FromUser {
			t.add(`UPDATE conversations SET title = CASE WHEN updated = 0 THEN $2 ELSE title END, updated = touched WHERE id = $1`,
				Raw(text[:min(len(text), titleBytes)]))
		}
	case gate.PutCall:
		k := w.Call
		t.add(`INSERT INTO calls VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (conversation, id) DO UPDATE SET digest = excluded.digest, data = excluded.data`,
			k.Call.ID, k.Message, k.Place, k.Call.Digest, t.encode(k))
	case gate.AddPayload:
		t.add(`INSERT INTO payloads VALUES ($1, $2, $3, $4)`, w.Digest, Raw(w.Payload.Arguments), w.Payload.Seen)
		for _, page := range w.Pages {
			t.add(`INSERT INTO pieces VALUES ($1, $2, $3, $4)`, w.Digest, page.Start, Text(page.Pieces))
		}
	case gate.AddRequest:
		t.add(`INSERT INTO requests VALUES ($1, $2)`, Raw(w.ID))
	case gate.PutPermission:
		p := w.Permission
		t.permission(p, nil, `INSERT INTO permissions VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (owner, conversation, `+t.dialect.SubjectKey+`)
			DO UPDATE SET granted = excluded.granted, data = excluded.data, id = excluded.id`, p.Granted.UnixMilli(), t.encode(p), p.ID)
	case gate.DropPermission:
		t.permission(w.Permission, nil, `DELETE FROM permissions WHERE owner = $1 AND conversation = $2 AND subject = $3`)
	case gate.RequirePermission:
		t.permission(w.Permission, store.ErrRevoked,
			`SELECT 1 FROM permissions WHERE owner = $1 AND conversation = $2 AND subject = $3 `+t.dialect.HoldRow)
	case gate.Log:
		var shared string
		if w.Record.Scope == wire.Always {
			shared = w.Record.Permission
		}
		t.add(`INSERT INTO log (conversation, data, event, shared_permission) VALUES ($1, $2, $3, $4)`,
			t.encode(w.Record), string(w.Record.Kind), shared)
	case gate.Erase:
		t.erase()
	default:
		t.err = errors.Join(t.err, fmt.Errorf("there is no SQL for %T", row))
	}
}

// permission queues a statement whose first three parameters identify a permission.
func (t *Transaction) permission(p gate.Permission, refusal error, query string, args ...any) {
	t.queue(refusal, query, append([]any{p.Owner, p.Conversation, Raw(p.Subject)}, args...)...)
}

func (t *Transaction) erase() {
	t.Erases = true
	t.lockOwner()
	t.add(`DELETE FROM conversations WHERE id = $1`)
	t.add(`DELETE FROM permissions WHERE conversation = $1 AND owner = $2`, t.Change.Owner)
	for _, table := range []string{"entries", "texts", "messages", "calls", "payloads", "pieces", "requests", "sizes"} {
		t.add(`DELETE FROM ` + table + ` WHERE conversation = $1`)
	}
	t.add(`DELETE FROM log WHERE conversation = $1 AND (shared_permission = '' OR shared_permission NOT IN (
		SELECT id FROM permissions WHERE owner = $2
		UNION SELECT shared_permission FROM log WHERE shared_permission <> '' AND conversation <> $1 AND event = 'granted'))`, t.Change.Owner)
}
