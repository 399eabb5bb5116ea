package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"

	"github.com/yourcall/yourcall/server/internal/store/postgres"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

const aboutCopy = `Copies a data folder's journal into an empty PostgreSQL database: every chat, waiting question and
permission, and the log. Stop the folder's server first. The folder's journal is not changed.`

func copyJournal(args []string, stdout, stderr io.Writer) error {
	f := flag.NewFlagSet("copy", flag.ContinueOnError)
	data, database := f.String("data", "", dataUsage), f.String("database", "", "copy into the PostgreSQL database at this `URL` (default $"+databaseVariable+")")
	if err := parseFlags(f, args, aboutCopy, stdout); err != nil {
		return err
	}
	url := databaseURL(*database)
	if url == "" {
		return usageError{errors.New("name the database with --database URL")}
	}
	dir, err := dataFolder(*data)
	if err != nil {
		return err
	}
	return sqlite.Snapshot(dir, func(journal *sql.DB) error {
		to, err := postgres.Open(context.Background(), url, slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
		if err != nil {
			return err
		}
		defer to.Close()
		rows, err := to.CopyFrom(context.Background(), journal)
		if err == nil {
			fmt.Fprintf(stdout, "Copied into %s. Chats: %d. Permissions: %d. Records of the log: %d.\n",
				to.Name(), rows["conversations"], rows["permissions"], rows["log"])
		}
		return err
	})
}
