package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"sync"

	"github.com/yourcall/yourcall/server/internal/store"
)

// Reader implements store.Reader.
type Reader struct {
	db       *sql.DB
	format   int      // as it was when the file was opened
	prepared sync.Map // from a query's text to its *sql.Stmt
}

// Close ends the reading.
func (r *Reader) Close() error { return r.db.Close() }

// errEnough ends each early.
var errEnough = errors.New("enough rows")

// each scans every row of a query into columns and calls visit, which must not read the journal.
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
		if err := visit(); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return classify(rows.Err())
}

// one scans the first row of a query into columns.
func (r *Reader) one(query string, args []any, columns ...any) error {
	missing := store.ErrNotFound
	err := r.each(query, args, columns, func() error {
		missing = nil
		return errEnough
	})
	return cmp.Or(err, missing)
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

// list decodes the one column of each row, and stops after the row that passes maxBytes, if set.
func list[T any](r *Reader, maxBytes int, query string, args ...any) ([]T, error) {
	var all []T
	var data sql.RawBytes
	size := 0
	err := r.each(query, args, []any{&data}, func() error {
		var value T
		if err := store.Decode(data, &value); err != nil {
			return err
		}
		all = append(all, value)
		if size += len(data); maxBytes > 0 && size > maxBytes {
			return errEnough
		}
		return nil
	})
	return all, err
}
