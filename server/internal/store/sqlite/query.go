package sqlite

import (
	"database/sql"
	"sync"

	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

// Reader implements store.Reader. If its journal is in an older format, it can only read the log.
type Reader struct {
	sqlstore.Reader
	db       *sql.DB
	format   int      // as it was when the file was opened
	prepared sync.Map // from a query's text to its *sql.Stmt
}

// Close ends the reading.
func (r *Reader) Close() error { return r.db.Close() }

func (r *Reader) each(query string, args, columns []any, visit func() error) error {
	statement, err := r.prepare(query)
	if err != nil {
		return classify(err)
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return classify(err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return classify(rows.Err())
}

func (r *Reader) prepare(query string) (*sql.Stmt, error) {
	kept, ok := r.prepared.Load(query)
	if !ok {
		statement, err := r.db.Prepare(query)
		if err != nil {
			return nil, err
		}
		kept, _ = r.prepared.LoadOrStore(query, statement) // closing the database closes them all
	}
	return kept.(*sql.Stmt), nil
}
