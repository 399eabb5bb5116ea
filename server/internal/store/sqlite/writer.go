package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/yourcall/yourcall/server/internal/store"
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
	*transaction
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
	return &writer{turn: make(chan struct{}, 1), db: db, conn: conn, prepared: map[string]*sql.Stmt{}}, nil
}

// Commit implements store.Store.
func (j *Store) Commit(change *store.Change) error {
	w, mine := j.writer, &job{translate(change), make(chan error, 1)}
	if mine.err != nil {
		return mine.err
	}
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
	statements := []statement{{query: `BEGIN IMMEDIATE`}}
	var durable, erases bool
	for _, job := range jobs {
		statements = append(statements, job.statements...)
		durable, erases = durable || job.change.Durable, erases || job.erases
	}
	if err := w.setSynced(durable); err != nil {
		return err
	}
	for _, s := range append(statements, statement{query: `COMMIT`}) {
		if err := w.exec(s); err != nil {
			_ = w.exec(statement{query: `ROLLBACK`}) // some failures have rolled back already
			return err
		}
	}
	if erases {
		// The write-ahead log still holds the erased rows. A reader may put this off.
		_ = w.exec(statement{query: `PRAGMA wal_checkpoint(TRUNCATE)`})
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

func (w *writer) exec(s statement) error {
	prepared := w.prepared[s.query]
	if prepared == nil {
		var err error
		if prepared, err = w.conn.PrepareContext(context.Background(), s.query); err != nil {
			return err
		}
		w.prepared[s.query] = prepared
	}
	result, err := prepared.Exec(s.args...)
	if err != nil || s.refusal == nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed != 1 {
		return s.refusal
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
