package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

// copied has the columns of each table that a journal file fills.
var copied = []struct{ table, columns, raw string }{
	{"conversations", "id owner version wake data title updated touched", "title"},
	{"entries", "conversation n data", ""},
	{"texts", "conversation start text", "text"},
	{"messages", "conversation n data", ""},
	{"calls", "conversation id message place digest data", ""},
	{"payloads", "conversation digest arguments seen", "arguments"},
	{"pieces", "conversation digest start data", ""},
	{"requests", "conversation id", "id"},
	{"permissions", "owner conversation subject granted data id", "subject"},
	{"log", "n conversation data event shared_permission", ""},
}

// CopyFrom fills an empty database from a journal file in the current format, wholly or not at all.
// It returns how many rows each table got.
func (s *Store) CopyFrom(ctx context.Context, journal *sql.DB) (map[string]int64, error) {
	counts := map[string]int64{}
	return counts, pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `LOCK conversations, permissions, log IN EXCLUSIVE MODE`); err != nil {
			return err
		}
		var used bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM conversations) OR EXISTS (SELECT FROM permissions) OR EXISTS (SELECT FROM log)`).Scan(&used)
		if err != nil || used {
			return errors.Join(err, fmt.Errorf("%s is not empty, and nothing was copied; name one that no chat has been stored in", s.Name()))
		}
		for _, c := range copied {
			if counts[c.table], err = copyTable(ctx, tx, journal, c.table, strings.Fields(c.columns), c.raw); err != nil {
				return fmt.Errorf("nothing was copied, because of the table %s: %w", c.table, err)
			}
		}
		_, err = tx.Exec(ctx, `SELECT setval(pg_get_serial_sequence('log', 'n'), MAX(n)) FROM log`)
		return err
	})
}

func copyTable(ctx context.Context, tx pgx.Tx, journal *sql.DB, table string, columns []string, raw string) (int64, error) {
	rows, err := journal.QueryContext(ctx, `SELECT `+strings.Join(columns, ", ")+` FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	rawAt := slices.Index(columns, raw)
	return tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		values, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		err := rows.Scan(into...)
		for i, value := range values {
			if text, isText := value.(string); isText && i == rawAt {
				values[i] = []byte(text)
			} else if isText {
				values[i] = sqlstore.Text(text)
			}
		}
		return values, err
	}))
}
