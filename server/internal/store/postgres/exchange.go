package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

// timeout bounds every exchange with the database.
const timeout = 10 * time.Second

type queue struct {
	context.Context
	end context.CancelFunc
}

// newQueue fails all who are waiting for a connection now.
func (r *Reader) newQueue() {
	ctx, end := context.WithCancel(context.Background())
	if old := r.queue.Swap(&queue{ctx, end}); old != nil {
		old.end()
	}
}

// exchange uses one of the pool's connections. The wait for it has no time limit: a busy database is not one
// that is away, and failing turns would only add to its work.
func (r *Reader) exchange(use func(context.Context, *pgxpool.Conn) error) error {
	return r.pool.AcquireFunc(r.queue.Load().Context, func(conn *pgxpool.Conn) error {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		return use(ctx, conn)
	})
}

func (r *Reader) exec(query string, args ...any) error {
	return r.classify(r.exchange(func(ctx context.Context, conn *pgxpool.Conn) error {
		_, err := conn.Exec(ctx, query, args...)
		return err
	}))
}

func (r *Reader) each(query string, args, columns []any, visit func() error) error {
	var stopped error
	err := r.exchange(func(ctx context.Context, conn *pgxpool.Conn) error {
		rows, _ := conn.Query(ctx, query, parameters(args)...) // rows has the error too
		_, err := pgx.ForEachRow(rows, columns, func() error {
			stopped = visit()
			return stopped
		})
		return err
	})
	switch {
	case stopped != nil:
		return stopped
	case code(err) == notText: // no row has a key that a text column cannot hold
		return nil
	}
	return r.classify(err)
}

func parameters(args []any) []any {
	all := make([]any, len(args))
	for i, arg := range args {
		if raw, isRaw := arg.(sqlstore.Raw); isRaw {
			arg = []byte(raw)
		}
		all[i] = arg
	}
	return all
}
