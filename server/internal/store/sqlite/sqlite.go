// Package sqlite is the store that needs no set-up: a journal in one file, which one server owns.
package sqlite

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
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/yourcall/yourcall/server/internal/store"
)

// File is the journal's name in the data folder.
const File = "journal.db"

// applicationID is "ycal", which tells a journal from any other SQLite file.
const applicationID = 0x7963616c

//go:embed migrations/1.sql
var format1 string

//go:embed migrations/2.sql
var format2 string

var migrations = store.Migrations{format1, format2}

// Format is the format that this program writes, and the newest that it reads.
func Format() int { return migrations.Format() }

// ErrInUse means that the journal has an owner already.
var ErrInUse = errors.New("another yourcall server is using this data folder")

// Store is a data folder opened by the one server that owns it. It implements store.Store.
type Store struct {
	*Reader
	lock   *flock.Flock
	writer *writer
}

// Open takes the folder for this server, and starts a journal there or brings it up to date.
// A journal that it cannot use is left as it is.
func Open(dir string) (_ *Store, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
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
	j := &Store{Reader: reader, lock: lock}
	if err = reader.check(); err == nil {
		err = migrate(path, reader.format)
	}
	if err == nil {
		j.writer, err = newWriter(path)
	}
	if err != nil {
		_ = reader.Close()
		return nil, explain(path, err)
	}
	return j, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, "journal.lock"))
	if mine, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w", err)
	} else if !mine {
		return nil, fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	return lock, nil
}

// Close gives the folder up. Commits fail from then on.
func (j *Store) Close() error {
	// The writer goes last: only it can fold the write-ahead log into the file.
	return errors.Join(j.Reader.Close(), j.writer.close(), j.lock.Close())
}

// create builds the journal under another name, so that a half-made one is never found.
func create(path string) error {
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return fmt.Errorf("%w: it is missing, but its -wal file is there", store.ErrDamaged)
	}
	draft := path + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := migrate(draft, 0); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// migrate brings a file from its format to this program's. An empty file is in format 0.
func migrate(path string, format int) error {
	scripts, err := migrations.After(format)
	if len(scripts) == 0 {
		return err
	}
	db, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	_, err = db.Exec(fmt.Sprintf("BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;\n%s\nCOMMIT; PRAGMA journal_mode = WAL",
		applicationID, migrations.Format(), strings.Join(scripts, "\n")))
	return errors.Join(err, db.Close()) // closing rolls back what was not committed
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
		return nil, explain(path, fmt.Errorf("%w: the file is empty", store.ErrDamaged))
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
		err = fmt.Errorf("%w: it is another program's database", store.ErrDamaged)
	default:
		if _, err = migrations.After(version); err == nil {
			r := &Reader{db: db, format: version}
			r.Each = r.each
			return r, nil
		}
		err = fmt.Errorf("%w or use another data folder", err)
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
		return fmt.Errorf("%w: %s", store.ErrDamaged, strings.Join(strings.Fields(verdict), " "))
	}
	return nil
}

// LimitSize makes commits fail with store.ErrFull once the file would grow past a size.
func (j *Store) LimitSize(bytes int64) error {
	j.writer.turn <- struct{}{}
	defer func() { <-j.writer.turn }()
	const pageBytes = 4096
	_, err := j.writer.conn.ExecContext(context.Background(),
		fmt.Sprintf(`PRAGMA max_page_count = %d`, max(1, bytes/pageBytes)))
	return err
}

func explain(path string, err error) error {
	if err = classify(err); errors.Is(err, store.ErrDamaged) {
		return fmt.Errorf("%s: %w; it was left as it is: restore a backup, or use another data folder", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func classify(err error) error {
	if cause, ok := errors.AsType[*driver.Error](err); ok {
		switch cause.Code() & 0xff {
		case codes.SQLITE_FULL:
			return store.ErrFull
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
			return fmt.Errorf("%w: %s", store.ErrDamaged, cause.Error())
		}
	}
	return err
}
