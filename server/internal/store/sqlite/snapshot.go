package sqlite

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
)

// Snapshot calls use with a copy of a folder's journal in the current format. The journal itself stays as it
// is, so the version of the program that wrote it can still open it. No server may be using the folder.
func Snapshot(dir string, use func(*sql.DB) error) error {
	reader, err := Read(dir)
	if err != nil {
		return err
	}
	defer reader.Close()
	lock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := reader.check(); err != nil {
		return explain(filepath.Join(dir, File), err)
	}

	path := filepath.Join(dir, File+".copy")
	defer os.Remove(path)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	if _, err = reader.db.Exec(`VACUUM INTO $1`, path); err == nil {
		err = migrate(path, reader.format)
	}
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", path, classify(err))
	}
	db, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}
