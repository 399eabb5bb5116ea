package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

// writer stores the changes that arrive together in one transaction, so that a thousand
// conversations share each write to the disk. Whichever caller gets the turn does the work.
type writer struct {
	mu    sync.Mutex
	queue []*job

	turn     chan struct{} // its holder may use the fields below
	db       *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	synced   bool
}

type job struct {
	*sqlstore.Transaction
	done chan error
}

func newWriter(path string) (*writer, error) {
	// secure_delete overwrites what a deleted chat held.
	db, err := connect(path, "mode=rw&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"+
		"&_pragma=secure_delete(ON)&_pragma=fullfsync(ON)&_pragma=journal_size_limit(16777216)")
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// Only a VACUUM makes a file able to shrink. If there is no room for one, the next start tries again.
	var shrinks int
	if conn.QueryRowContext(context.Background(), `PRAGMA auto_vacuum`).Scan(&shrinks) == nil && shrinks == 0 {
		_, _ = conn.ExecContext(context.Background(), `PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return &writer{turn: make(chan struct{}, 1), db: db, conn: conn, prepared: map[string]*sql.Stmt{}}, nil
}

var dialect = sqlstore.Dialect{
	Now:        `CAST(unixepoch('subsec') * 1000 AS INTEGER)`,
	SubjectKey: `subject`,
	PutHead: func(change *store.Change, args []any) sqlstore.Statement {
		query := `UPDATE conversations SET version = $4, wake = $5, touched = $6, data = $7 WHERE id = $1 AND owner = $2 AND version = $3`
		if change.From == 0 {
			query = `INSERT INTO conversations (id, owner, version, wake, touched, data) VALUES ($1, $2, $4, $5, $6, $7) ON CONFLICT DO NOTHING`
		}
		return sqlstore.Statement{Query: query + ` RETURNING 1`, Args: args, Refusal: store.ErrConflict}
	},
}

// Commit implements store.Store.
func (j *Store) Commit(change *store.Change) error {
	transaction, err := dialect.Translate(change)
	if err != nil {
		return err
	}
	w, mine := j.writer, &job{transaction, make(chan error, 1)}
	w.mu.Lock()
	w.queue = append(w.queue, mine)
	w.mu.Unlock()
	select {
	case err := <-mine.done:
		return err
	case w.turn <- struct{}{}:
		w.drain()
		<-w.turn
		return <-mine.done
	}
}

func (w *writer) drain() {
	w.mu.Lock()
	jobs := w.queue
	w.queue = nil
	w.mu.Unlock()
	if len(jobs) == 0 {
		return
	}
	together := w.write(jobs)
	for i, job := range jobs {
		err := together
		if err != nil && len(jobs) > 1 {
			err = w.write(jobs[i : i+1]) // one bad change must not fail its neighbours
		}
		job.done <- classify(err)
	}
}

func (w *writer) write(jobs []*job) error {
	statements := []sqlstore.Statement{{Query: `BEGIN IMMEDIATE`}}
	var durable, erases bool
	for _, job := range jobs {
		statements = append(statements, job.Statements...)
		durable, erases = durable || job.Change.Durable, erases || job.Erases
	}
	if err := w.setSynced(durable); err != nil {
		return err
	}
	for _, s := range append(statements, sqlstore.Statement{Query: `COMMIT`}) {
		if err := w.exec(s); err != nil {
			_ = w.exec(sqlstore.Statement{Query: `ROLLBACK`}) // some failures have rolled back already
			return err
		}
	}
	if erases {
		// The file gives up its free pages, and the write-ahead log the erased rows. A reader may put this off.
		_, _ = w.conn.ExecContext(context.Background(), `PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return nil
}

func (w *writer) setSynced(synced bool) error {
	if synced == w.synced {
		return nil
	}
	// This pragma acts when it is compiled, so it cannot be kept prepared.
	pragma := `PRAGMA synchronous = NORMAL`
	if synced {
		pragma = `PRAGMA synchronous = FULL`
	}
	if _, err := w.conn.ExecContext(context.Background(), pragma); err != nil {
		return err
	}
	w.synced = synced
	return nil
}

func (w *writer) exec(s sqlstore.Statement) (err error) {
	prepared := w.prepared[s.Query]
	if prepared == nil {
		if prepared, err = w.conn.PrepareContext(context.Background(), s.Query); err != nil {
			return err
		}
		w.prepared[s.Query] = prepared
	}
	if s.Refusal == nil {
		_, err = prepared.Exec(s.Args...)
	} else if err = prepared.QueryRow(s.Args...).Scan(new(int)); errors.Is(err, sql.ErrNoRows) {
		return s.Refusal
	}
	return err
}

func (w *writer) close() error {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	for query, prepared := range w.prepared {
		_ = prepared.Close()
		delete(w.prepared, query)
	}
	_ = w.conn.Close()
	return w.db.Close()
}
