// Package sqlstore has the SQL that the SQLite and PostgreSQL stores share. Their tables have the same
// names and columns, so each store adds only its connections, its migrations and a Dialect.
package sqlstore

import (
	"cmp"
	"errors"

	"github.com/yourcall/yourcall/server/internal/store"
)

// Raw is a parameter that may hold any bytes, such as a NUL, which PostgreSQL's text cannot.
type Raw string

// Reader implements all of store.Reader but Close.
type Reader struct {
	// Each scans every row of a query into columns and calls visit, which must not read the store.
	// It stops at visit's first error, and returns it.
	Each func(query string, args, columns []any, visit func() error) error
}

// errEnough ends a query early.
var errEnough = errors.New("enough rows")

// One scans the first row of a query into columns.
func (r Reader) One(query string, args []any, columns ...any) error {
	err := r.Each(query, args, columns, func() error { return errEnough })
	if errors.Is(err, errEnough) {
		return nil
	}
	return cmp.Or(err, store.ErrNotFound)
}

// list decodes the one column of each row, and stops after the row that passes maxBytes, if set.
func list[T any](r Reader, maxBytes int, query string, args ...any) ([]T, error) {
	var all []T
	var data []byte
	size := 0
	err := r.Each(query, args, []any{&data}, func() error {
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
	if errors.Is(err, errEnough) {
		err = nil
	}
	return all, err
}
