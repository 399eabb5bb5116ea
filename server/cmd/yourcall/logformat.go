package main

import (
	"errors"
	"io"
	"log/slog"
)

// logFormat is how serve writes to standard error.
type logFormat struct{ json bool }

func (f *logFormat) set(name string) error {
	if name != "text" && name != "json" {
		return errors.New("it must be text or json")
	}
	f.json = name == "json"
	return nil
}

func (f logFormat) logger(stderr io.Writer) *slog.Logger {
	if f.json {
		return slog.New(slog.NewJSONHandler(stderr, nil))
	}
	return slog.New(slog.NewTextHandler(stderr, nil))
}

// plain returns where to write sentences that come from a part of the program. In JSON each write is a record.
func (f logFormat) plain(stderr io.Writer, from string) io.Writer {
	if f.json {
		return slog.NewLogLogger(f.logger(stderr).With("from", from).Handler(), slog.LevelInfo).Writer()
	}
	return stderr
}

// loggedError is an error that run need not print.
type loggedError struct{ error }

func (e loggedError) Unwrap() error { return e.error }

// report logs the error that ends serve, unless run's plain line will do.
func (f logFormat) report(stderr io.Writer, err error) error {
	if err == nil || !f.json {
		return err
	}
	f.logger(stderr).Error("cannot serve", "error", err)
	return loggedError{err}
}
