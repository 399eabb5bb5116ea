package sqlstore

import (
	"strings"
	"time"

	"github.com/yourcall/yourcall/server/internal/store"
)

// checkLimits comes after a change's rows, so that it counts them too.
func (t *Transaction) checkLimits() {
	c, limits := t.Change, t.Change.Limits
	if limits == (store.Limits{}) {
		return
	}
	t.lockOwner()
	if limits.MessagesPerMinute > 0 {
		t.queue(nil, `DELETE FROM sent WHERE owner = $1 AND at <= `+t.dialect.Now+` - $2`, c.Owner, time.Minute.Milliseconds())
		t.queue(nil, `INSERT INTO sent VALUES ($1, `+t.dialect.Now+`)`, c.Owner)
		t.queue(store.ErrTooManyMessages, `SELECT 1 WHERE (SELECT COUNT(*) FROM sent WHERE owner = $1) <= $2`, c.Owner, limits.MessagesPerMinute)
	}
	if limits.Turns > 0 {
		t.queue(store.ErrTooManyTurns, `SELECT 1 WHERE (SELECT COUNT(*) FROM conversations WHERE owner = $1 AND id <> $2 AND wake = 1) < $3`,
			c.Owner, c.Conversation, limits.Turns)
	}
	if limits.Bytes > 0 {
		t.queue(nil, measure, c.Owner)
		t.queue(store.ErrTooMuchStored, `SELECT 1 WHERE (SELECT COALESCE(SUM(bytes), 0)
			FROM sizes JOIN conversations ON id = conversation WHERE owner = $1) <= CAST($2 AS BIGINT)`, c.Owner, limits.Bytes)
	}
}

// measure notes the size of each of an owner's conversations that has changed since it was last measured.
var measure = `INSERT INTO sizes SELECT id, version, ` + strings.Join([]string{
	bytesOf("entries", "data"), bytesOf("messages", "data"), bytesOf("calls", "data"), bytesOf("pieces", "data"),
	bytesOf("log", "data"), bytesOf("payloads", "arguments"), bytesOf("payloads", "seen"),
}, " + ") + ` FROM conversations c WHERE owner = $1
	AND NOT EXISTS (SELECT 1 FROM sizes WHERE conversation = c.id AND sizes.version = c.version)
	ON CONFLICT (conversation) DO UPDATE SET version = excluded.version, bytes = excluded.bytes`

func bytesOf(table, column string) string {
	return `(SELECT COALESCE(SUM(octet_length(` + column + `)), 0) FROM ` + table + ` WHERE conversation = c.id)`
}
