package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

const (
	// reservation is how long a Reserve holds if no change follows it.
	reservation = 5 * time.Second
	// reservedPause is how long a change waits before it tries a reserved conversation again.
	reservedPause = 10 * time.Millisecond
)

var dialect = sqlstore.Dialect{
	Now:        `CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)`,
	HoldRow:    `FOR SHARE`,
	LockOwner:  `SELECT pg_advisory_xact_lock(` + lockSpace + `, hashtext($1))`,
	SubjectKey: `sha256(subject)`,
	PutHead: func(change *store.Change, args []any) sqlstore.Statement {
		return sqlstore.Statement{
			Query: `SELECT put_head($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			Args:  append(args, change.Lease, change.Follows, change.Durable || change.Requested),
		}
	},
}

// Commit implements store.Store. It never tries again after a lost connection, since the change may be stored.
func (s *Store) Commit(change *store.Change) error {
	transaction, err := dialect.Translate(change)
	if err != nil {
		return err
	}
	for {
		failed, err := s.send(transaction.Statements)
		switch code(err) {
		case reserved:
			time.Sleep(reservedPause)
		case refused:
			return cmp.Or(failed.Refusal, store.ErrConflict)
		case lapsed:
			return cmp.Or(s.classify(s.renew()), store.ErrConflict)
		default:
			return s.classify(err)
		}
	}
}

// send runs statements as one transaction, in one exchange, and says which of them failed.
func (s *Store) send(statements []sqlstore.Statement) (failed sqlstore.Statement, err error) {
	var batch pgx.Batch
	for _, statement := range statements {
		query := statement.Query
		if statement.Refusal != nil {
			query = `SELECT require(EXISTS (` + query + `))`
		}
		batch.Queue(query, parameters(statement.Args)...)
	}
	err = s.exchange(func(ctx context.Context, conn *pgxpool.Conn) (err error) {
		results := conn.SendBatch(ctx, &batch)
		for _, failed = range statements {
			if _, err = results.Exec(); err != nil {
				break
			}
		}
		return cmp.Or(err, results.Close())
	})
	return failed, err
}

// Reserve implements store.Shared. The first to ask has the conversation.
func (s *Store) Reserve(conversation string) error {
	return s.exec(`UPDATE conversations SET reserved_by = $2, reserved_until = clock_timestamp() + $3
		WHERE id = $1 AND reserved_until < clock_timestamp()`, conversation, s.Lease(), reservation)
}

// Unreserve implements store.Shared.
func (s *Store) Unreserve(conversation string) {
	_ = s.exec(`UPDATE conversations SET reserved_until = '-infinity'
		WHERE id = $1 AND reserved_by = $2 AND reserved_until > clock_timestamp()`, conversation, s.Lease()) // otherwise it runs out
}
