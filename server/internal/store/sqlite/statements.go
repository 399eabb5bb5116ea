package sqlite

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

type statement struct {
	query string
	args  []any
	// refusal, if set, is the error when the statement does not change exactly one row.
	refusal error
}

// transaction is a change in SQL.
type transaction struct {
	change     *store.Change
	statements []statement
	erases     bool
	err        error
}

func translate(change *store.Change) *transaction {
	t := &transaction{change: change}
	if change.Head != nil {
		t.putHead()
	}
	for _, row := range change.Rows {
		t.write(row)
	}
	return t
}

// add queues a statement whose first parameter is the conversation.
func (t *transaction) add(query string, args ...any) {
	t.statements = append(t.statements, statement{query: query, args: append([]any{t.change.Conversation}, args...)})
}

func (t *transaction) encode(value any) string {
	data, err := json.Marshal(value)
	t.err = errors.Join(t.err, err)
	return string(data)
}

func (t *transaction) putHead() {
	c := t.change
	var wake int64
	if !c.Wake.IsZero() {
		wake = c.Wake.UnixMilli()
	}
	put := statement{
		query: `INSERT INTO conversations (id, owner, version, wake, data) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		args:  []any{c.Conversation, c.Owner, c.To, wake, t.encode(c.Head)}, refusal: store.ErrConflict,
	}
	if c.From != 0 {
		put.query = `UPDATE conversations SET version = $3, wake = $4, data = $5 WHERE id = $1 AND owner = $2 AND version = $6`
		put.args = append(put.args, c.From)
	}
	t.statements = append(t.statements, put)
}

func (t *transaction) write(row gate.Write) {
	switch w := row.(type) {
	case gate.PutEntry:
		t.add(`INSERT INTO entries VALUES ($1, $2, $3)
			ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, w.N, string(w.JSON))
	case gate.AddText:
		t.add(`INSERT INTO texts VALUES ($1, $2, $3)`, w.Start, w.Text)
	case gate.ClearText:
		t.add(`DELETE FROM texts WHERE conversation = $1`)
	case gate.PutMessage:
		t.add(`INSERT INTO messages VALUES ($1, $2, $3)
			ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, w.Message.N, t.encode(w.Message))
	case gate.PutCall:
		k := w.Call
		t.add(`INSERT INTO calls VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (conversation, id) DO UPDATE SET digest = excluded.digest, data = excluded.data`,
			k.Call.ID, k.Message, k.Place, k.Call.Digest, t.encode(k))
	case gate.AddPayload:
		t.add(`INSERT INTO payloads VALUES ($1, $2, $3, $4)`, w.Digest, w.Payload.Arguments, w.Payload.Seen)
		for _, page := range w.Pages {
			t.add(`INSERT INTO pieces VALUES ($1, $2, $3, $4)`, w.Digest, page.Start, page.Pieces)
		}
	case gate.AddRequest:
		t.add(`INSERT INTO requests VALUES ($1, $2)`, w.ID)
	case gate.PutPermission:
		t.permission(w.Permission, nil, `INSERT INTO permissions VALUES ($1, $2, $3, $4, $5) ON CONFLICT (owner, conversation, subject)
			DO UPDATE SET granted = excluded.granted, data = excluded.data`, w.Permission.Granted.UnixMilli(), t.encode(w.Permission))
	case gate.DropPermission:
		t.permission(w.Permission, nil, `DELETE FROM permissions WHERE owner = $1 AND conversation = $2 AND subject = $3`)
	case gate.RequirePermission:
		t.permission(w.Permission, store.ErrRevoked,
			`UPDATE permissions SET granted = granted WHERE owner = $1 AND conversation = $2 AND subject = $3`)
	case gate.Log:
		t.add(`INSERT INTO log (conversation, data) VALUES ($1, $2)`, t.encode(w.Record))
	case gate.Erase:
		t.erase()
	default:
		t.err = errors.Join(t.err, fmt.Errorf("SQLite has no statement for %T", row))
	}
}

// permission queues a statement whose first three parameters identify a permission.
func (t *transaction) permission(p gate.Permission, refusal error, query string, args ...any) {
	t.statements = append(t.statements, statement{query, append([]any{p.Owner, p.Conversation, p.Subject}, args...), refusal})
}

func (t *transaction) erase() {
	t.erases = true
	t.add(`DELETE FROM conversations WHERE id = $1`)
	t.add(`DELETE FROM permissions WHERE conversation = $1 AND owner = $2`, t.change.Owner)
	for _, table := range []string{"entries", "texts", "messages", "calls", "payloads", "pieces", "requests"} {
		t.add(`DELETE FROM ` + table + ` WHERE conversation = $1`)
	}
	t.add(`DELETE FROM log WHERE conversation = $1 AND (data ->> 'scope' IS NOT 'always' OR data ->> 'permission' NOT IN (
		SELECT data ->> 'id' FROM permissions WHERE owner = $2
		UNION SELECT data ->> 'permission' FROM log WHERE conversation <> $1 AND data ->> 'event' = 'granted'))`, t.change.Owner)
}
