package journal

import (
	"encoding/json"
	"errors"
	"time"
)

// Change is a set of writes to one conversation that are stored together.
type Change struct {
	Conversation string
	// Durable waits for the disk itself.
	Durable bool

	statements []statement
	erases     bool
	err        error
}

type statement struct {
	query       string
	args        []any
	conditional bool // it must change exactly one row
}

// Head is a conversation's one changing row.
type Head struct {
	Owner   string
	Version int64     // 0 until it is first stored
	Wake    time.Time // when it next needs the server unasked; zero for never
	Data    []byte
}

// Empty reports whether there is nothing to store.
func (c *Change) Empty() bool { return len(c.statements) == 0 }

// add queues a statement whose first parameter is the conversation.
func (c *Change) add(query string, args ...any) {
	c.statements = append(c.statements, statement{query: query, args: append([]any{c.Conversation}, args...)})
}

func (c *Change) encode(value any) string {
	data, err := json.Marshal(value)
	c.err = errors.Join(c.err, err)
	return string(data)
}

// Advance stores the head as the version after head.Version. The whole change fails with
// ErrConflict unless head.Version is still the stored one.
func (c *Change) Advance(head Head) {
	var wake int64
	if !head.Wake.IsZero() {
		wake = head.Wake.UnixMilli()
	}
	query := `UPDATE conversations SET version = $3 + 1, wake = $4, data = $5
		WHERE id = $1 AND owner = $2 AND version = $3`
	if head.Version == 0 {
		query = `INSERT INTO conversations VALUES ($1, $2, $3 + 1, $4, $5) ON CONFLICT DO NOTHING`
	}
	c.add(query, head.Owner, head.Version, wake, string(head.Data))
	c.statements[len(c.statements)-1].conditional = true
}

// PutEntry adds an entry to the transcript, or replaces the one with its N. The entry is a
// wire.Entry, or anything with the same JSON.
func (c *Change) PutEntry(n int, entry any) {
	c.add(`INSERT INTO entries VALUES ($1, $2, $3)
		ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, n, c.encode(entry))
}

// AddText adds to the reply that is arriving, at a byte offset.
func (c *Change) AddText(start int, text string) {
	c.add(`INSERT INTO texts VALUES ($1, $2, $3)`, start, text)
}

// ClearText drops the parts of a reply that has become an entry.
func (c *Change) ClearText() { c.add(`DELETE FROM texts WHERE conversation = $1`) }

// PutMessage adds or replaces a message of the model's history.
func (c *Change) PutMessage(message Message) {
	c.add(`INSERT INTO messages VALUES ($1, $2, $3)
		ON CONFLICT (conversation, n) DO UPDATE SET data = excluded.data`, message.N, c.encode(message))
}

// PutCall adds or replaces the record of a call, which stands at a place among its message's calls.
func (c *Change) PutCall(id string, message, place int, digest string, record any) {
	c.add(`INSERT INTO calls VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (conversation, id) DO UPDATE SET digest = excluded.digest, data = excluded.data`,
		id, message, place, digest, c.encode(record))
}

// AddPayload keeps what is shown under a digest: the arguments, the state of the world that
// they were judged against, and the pieces, in pages as a widget asks for them.
func (c *Change) AddPayload(digest, arguments string, seen []byte, pages []Page) {
	c.add(`INSERT INTO payloads VALUES ($1, $2, $3, $4)`, digest, arguments, seen)
	for _, page := range pages {
		c.add(`INSERT INTO pieces VALUES ($1, $2, $3, $4)`, digest, page.Start, page.Pieces)
	}
}

// Page is a run of a payload's pieces, as JSON, and the index of its first.
type Page struct {
	Start  int
	Pieces string
}

// AddRequest notes that a Send was taken.
func (c *Change) AddRequest(id string) { c.add(`INSERT INTO requests VALUES ($1, $2)`, id) }

// PutPermission grants a permission, in place of any with the same owner, reach and subject.
func (c *Change) PutPermission(p Permission) {
	c.statements = append(c.statements, statement{
		query: `INSERT INTO permissions VALUES ($1, $2, $3, $4, $5) ON CONFLICT (owner, conversation, subject)
			DO UPDATE SET granted = excluded.granted, data = excluded.data`,
		args: []any{p.Owner, p.Conversation, p.Subject, p.Granted.UnixMilli(), c.encode(p)},
	})
}

// DropPermission ends a permission.
func (c *Change) DropPermission(p Permission) {
	c.statements = append(c.statements, statement{
		query: `DELETE FROM permissions WHERE owner = $1 AND conversation = $2 AND subject = $3`,
		args:  []any{p.Owner, p.Conversation, p.Subject},
	})
}

// Log adds a record to the log.
func (c *Change) Log(record Record) {
	record.Time, record.Conversation = time.Now().UTC(), c.Conversation
	c.add(`INSERT INTO log (conversation, data) VALUES ($1, $2)`, c.encode(record))
}

// Erase removes all that is kept of the conversation, its part of the log included. Only the
// records of a permission for all chats stay, if it lives on or another chat's records speak of it.
func (c *Change) Erase(owner string) {
	c.erases = true
	c.add(`DELETE FROM conversations WHERE id = $1`)
	c.add(`DELETE FROM permissions WHERE conversation = $1 AND owner = $2`, owner)
	for _, table := range []string{"entries", "texts", "messages", "calls", "payloads", "pieces", "requests"} {
		c.add(`DELETE FROM ` + table + ` WHERE conversation = $1`)
	}
	c.add(`DELETE FROM log WHERE conversation = $1 AND (data ->> 'scope' IS NOT 'always' OR data ->> 'permission' NOT IN (
		SELECT data ->> 'id' FROM permissions WHERE owner = $2
		UNION SELECT data ->> 'permission' FROM log WHERE conversation <> $1 AND data ->> 'event' = 'granted'))`, owner)
}
