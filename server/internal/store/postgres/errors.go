package postgres

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/yourcall/yourcall/server/internal/store"
)

// The codes of errors: PostgreSQL's own, and those that the migrations' functions raise.
const (
	notText   = "22021"
	duplicate = "23505"
	readOnly  = "25006" // as a primary is that has become a standby
	deadlock  = "40P01"
	diskFull  = "53100"
	tooMany   = "53300"
	// operatorActed begins the codes of a shutdown, a start and an ended session.
	operatorActed = "57P"

	refused  = "YC001"
	reserved = "YC002"
	lapsed   = "YC003"
)

func code(err error) string {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code
	}
	return ""
}

// classify turns an error into one that a caller can act on, if it is one of those.
func (r *Reader) classify(err error) error {
	_, unscanned := errors.AsType[pgx.ScanArgError](err)
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	switch c := code(err); {
	case err == nil:
		return nil
	case unscanned:
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	case c == duplicate || c == deadlock:
		return store.ErrConflict
	case c == diskFull:
		return store.ErrFull
	case c == "" || unconnected || c == readOnly || c == tooMany || strings.HasPrefix(c, operatorActed):
		r.pool.Reset() // its other connections are likely dead too
		return fmt.Errorf("%w: %w", store.ErrAway, err)
	}
	return err
}
