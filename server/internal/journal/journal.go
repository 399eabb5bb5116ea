// Package journal keeps conversations, permissions and the log of every decision in SQLite.
package journal

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Version is the format that this program writes, and the newest that it reads.
const Version = 1

// File is the journal's name in the data folder.
const File = "journal.db"

// applicationID is "ycal", which tells a journal from any other SQLite file.
const applicationID = 0x7963616c

//go:embed schema.sql
var schema string

// The failures that a caller can act on.
var (
	ErrInUse    = errors.New("another yourcall server is using this data folder")
	ErrDamaged  = errors.New("the journal is damaged")
	ErrNewer    = errors.New("the journal was written by a newer yourcall")
	ErrFull     = errors.New("the disk is full")
	ErrConflict = errors.New("the conversation was changed by someone else")
	ErrNotFound = errors.New("not in the journal")
)

// Journal is a data folder opened by the one server that owns it.
type Journal struct {
	*Reader
	lock   *flock.Flock
	writer *writer
}

// Open takes the folder for this server, and starts a journal there if it has none.
// A journal that it cannot use is left as it is.
func Open(dir string) (_ *Journal, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "journal.lock"))
	if mine, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w", err)
	} else if !mine {
		return nil, fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	defer func() {
		if err != nil {
			_ = lock.Close()
		}
	}()

	path := filepath.Join(dir, File)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot start %s: %w", path, classify(err))
		}
	}
	reader, err := Read(dir)
	if err != nil {
		return nil, err
	}
	j := &Journal{Reader: reader, lock: lock}
	if err = reader.check(); err == nil {
		j.writer, err = newWriter(path)
	}
	if err != nil {
		_ = reader.Close()
		return nil, explain(path, err)
	}
	return j, nil
}

// Close gives the folder up. Commits fail from then on.
func (j *Journal) Close() error {
	// The writer goes last: only it can fold the write-ahead log into the file.
	return errors.Join(j.Reader.Close(), j.writer.close(), j.lock.Close())
}

// create builds the journal under another name, so that a half-made one is never found.
func create(path string) error {
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return fmt.Errorf("%w: it is missing, but its -wal file is there", ErrDamaged)
	}
	draft := path + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	db, err := connect(draft, "mode=rw")
	if err != nil {
		return err
	}
	_, err = db.Exec(fmt.Sprintf(`BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d; %s COMMIT;
		PRAGMA journal_mode = WAL`, applicationID, Version, schema))
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func connect(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: options + "&_pragma=busy_timeout(5000)",
	}
	return sql.Open("sqlite", address.String())
}

// Read opens a journal without owning it, so it works while a server runs.
func Read(dir string) (*Reader, error) {
	path := filepath.Join(dir, File)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s has no journal; name the folder that the server was given as --data", dir)
	case err != nil:
		return nil, err
	case info.Size() == 0:
		// SQLite would take this for a new database, and throw its write-ahead log away.
		return nil, explain(path, fmt.Errorf("%w: the file is empty", ErrDamaged))
	}
	db, err := connect(path, "mode=ro")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	var application, version int
	err = db.QueryRow(`SELECT * FROM pragma_application_id, pragma_user_version`).Scan(&application, &version)
	switch {
	case err != nil:
	case application != applicationID || version < 1:
		err = fmt.Errorf("%w: it is another program's database", ErrDamaged)
	case version > Version:
		err = fmt.Errorf("%w (format %d; this one reads up to %d); upgrade yourcall or use another data folder",
			ErrNewer, version, Version)
	default:
		return &Reader{db: db}, nil
	}
	_ = db.Close()
	return nil, explain(path, err)
}

func (r *Reader) check() error {
	var verdict string
	if err := r.db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(verdict), " "))
	}
	return nil
}

// LimitSize makes commits fail with ErrFull once the file would grow past a size.
func (j *Journal) LimitSize(bytes int64) error {
	j.writer.turn <- struct{}{}
	defer func() { <-j.writer.turn }()
	const pageBytes = 4096
	_, err := j.writer.conn.ExecContext(context.Background(),
		fmt.Sprintf(`PRAGMA max_page_count = %d`, max(1, bytes/pageBytes)))
	return err
}

func explain(path string, err error) error {
	if err = classify(err); errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%s: %w; it was left as it is: restore a backup, or use another data folder", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func classify(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case codes.SQLITE_FULL:
			return ErrFull
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
			return fmt.Errorf("%w: %s", ErrDamaged, cause.Error())
		}
	}
	return err
}
