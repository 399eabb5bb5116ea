package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/yourcall/yourcall/server/internal/store"
)

//go:embed migrations/1.sql
var format1 string

var migrations = store.Migrations{format1}

// Format is the format that this program writes, and the newest that it reads.
func Format() int { return migrations.Format() }

// lockSpace is "ycal", the first key of this program's advisory locks.
const lockSpace = "2036556140"

type querier interface {
	QueryRow(ctx context.Context, query string, args ...any) pgx.Row
}

// readFormat returns 0 for a database with no tables of ours.
func readFormat(ctx context.Context, db querier) (format int, err error) {
	var made bool
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'yourcall' AND tablename = 'format')`).Scan(&made)
	if made {
		err = db.QueryRow(ctx, `SELECT number FROM yourcall.format`).Scan(&format)
	}
	return format, err
}

// migrate brings the tables up to date. Servers that start together take turns.
func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+lockSpace+`)`); err != nil {
			return err
		}
		format, err := readFormat(ctx, tx)
		if err != nil {
			return err
		}
		scripts, err := migrations.After(format)
		if len(scripts) == 0 {
			return err
		}
		// CREATE SCHEMA IF NOT EXISTS needs a right that someone who was given the schema may lack.
		_, err = tx.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN
				IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'yourcall') THEN CREATE SCHEMA yourcall; END IF; END $$;
			SET search_path = yourcall;
			CREATE TABLE IF NOT EXISTS format (number INTEGER NOT NULL); DELETE FROM format; INSERT INTO format VALUES (%d);
			%s`, migrations.Format(), strings.Join(scripts, "\n")))
		if err != nil {
			return fmt.Errorf("cannot make the tables in the schema yourcall: %w", err)
		}
		return nil
	})
}
