package sqlite

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	j, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

var say = storetest.Say

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "a folder?with#odd%20name")) })
}

func TestOnlyADurableChangeWaitsForTheDisk(t *testing.T) {
	j := open(t, t.TempDir())
	for version, durable := range []bool{false, true, false, true} {
		change := say("chat", version, "hi")
		change.Durable = durable
		must(t, j.Commit(change))
		var level int
		must(t, j.writer.conn.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level))
		if full := level == 2; full != durable {
			t.Errorf("durable is %v, but synchronous is %d", durable, level)
		}
	}
}

func TestOneServerOwnsAFolderAndAnyoneMayRead(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrInUse) {
		t.Fatalf("a second Open gave %v", err)
	}
	must(t, j.Commit(say("chat", 0, "hi")))
	reader, err := Read(dir)
	must(t, err)
	if head, err := reader.Conversation("chat"); err != nil || head.Version != 1 {
		t.Errorf("a reader got %+v, %v", head, err)
	}
	must(t, errors.Join(reader.Close(), j.Close()))
	open(t, dir)
}

func TestAJournalThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	overwrite := func(at int, with string) func([]byte) []byte {
		return func(data []byte) []byte { copy(data[at:], with); return data }
	}
	const userVersion, application = 63, 68 // offsets in an SQLite file's header
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		want  error
	}{
		"emptied":         {func([]byte) []byte { return nil }, store.ErrDamaged},
		"not a database":  {func([]byte) []byte { return []byte("Dear diary,\n") }, store.ErrDamaged},
		"cut short":       {func(data []byte) []byte { return data[:len(data)/2] }, store.ErrDamaged},
		"pages overrun":   {overwrite(5*4096, strings.Repeat("\xff", 8192)), store.ErrDamaged},
		"someone else's":  {overwrite(application, "othr"), store.ErrDamaged},
		"a newer version": {overwrite(userVersion, string(rune(Format()+1))), store.ErrNewer},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			j := open(t, dir)
			must(t, errors.Join(j.Commit(say("chat", 0, "hi")), j.Close()))
			path := filepath.Join(dir, File)
			data, err := os.ReadFile(path)
			must(t, err)
			data = c.spoil(data)
			must(t, os.WriteFile(path, data, 0o600))

			for range 2 { // the first failure must let go of the folder
				if _, err := Open(dir); !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) {
					t.Errorf("got %v, want %v with the path", err, c.want)
				}
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, data) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestAFullDiskLosesNothingThatWasStored(t *testing.T) {
	j := open(t, t.TempDir())
	must(t, errors.Join(j.LimitSize(256<<10), j.Commit(say("chat", 0, "kept"))))
	if err := j.Commit(say("chat", 1, strings.Repeat("x", 1<<20))); !errors.Is(err, store.ErrFull) {
		t.Fatalf("got %v", err)
	}
	must(t, j.Commit(say("chat", 1, "small")))
	if entries, _ := j.Entries("chat", 9); len(entries) != 2 || entries[0].Text != "kept" {
		t.Errorf("got %+v", entries)
	}
}

func TestErasingLeavesNoTraceInTheFiles(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir)
	const secret = "a-very-private-thing"
	change := say("chat", 0, secret)
	change.Rows = append(change.Rows, storetest.Everything("chat", secret)...)
	erase := storetest.Erase("chat", 1)
	must(t, errors.Join(j.Commit(change), j.Commit(say("other", 0, "hi")), j.Commit(erase)))

	files, _ := filepath.Glob(filepath.Join(dir, File+"*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s still holds the text", file)
		}
	}
	if entries, _ := j.Entries("other", 9); len(entries) != 1 {
		t.Error("another chat was erased too")
	}
}

func TestMigrationKeepsWhatIsStoredOrChangesNothing(t *testing.T) {
	dir, released := t.TempDir(), migrations
	t.Cleanup(func() { migrations = released })
	j := open(t, dir)
	must(t, errors.Join(j.Commit(say("chat", 0, "kept")), j.Close()))

	migrations = append(slices.Clone(released), `DELETE FROM entries;`, `NOT SQL;`)
	if _, err := Open(dir); err == nil {
		t.Fatal("a migration that fails was taken")
	}
	migrations = append(slices.Clone(released), `CREATE TABLE notes (text TEXT); -- a comment ends it`)
	for range 2 { // the second time, there is nothing left to do
		j = open(t, dir)
		entries, err := j.Entries("chat", 9)
		_, missing := j.db.Exec(`SELECT * FROM notes`)
		if must(t, errors.Join(err, missing, j.Close())); len(entries) != 1 {
			t.Fatalf("the entries are %+v", entries)
		}
	}
	migrations = released
	if _, err := Open(dir); !errors.Is(err, store.ErrNewer) {
		t.Errorf("an older program got %v", err)
	}
}

func TestErasingGivesTheSpaceBack(t *testing.T) {
	for name, from := range map[string]string{"a new journal": t.TempDir(), "one of format 1": "../../runner/testdata/format-1"} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(from)))
		j := open(t, dir)
		must(t, errors.Join(j.Commit(say("large", 0, strings.Repeat("x", 8<<20))), j.Commit(say("later", 0, "hi")), j.Commit(storetest.Erase("large", 1))))
		files, _ := filepath.Glob(filepath.Join(dir, File+"*"))
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || info.Size() > 1<<20 {
				t.Errorf("%s: %s has %d bytes", name, file, info.Size())
			}
		}
	}
}

func TestAMessageStopsCountingAfterAMinute(t *testing.T) {
	j := open(t, t.TempDir())
	send := func(version int) error {
		change := say("chat", version, "hi")
		change.Limits.MessagesPerMinute = 1
		return j.Commit(change)
	}
	age := func(milliseconds int) {
		_, err := j.writer.conn.ExecContext(t.Context(), `UPDATE sent SET at = at - $1`, milliseconds)
		must(t, err)
	}
	must(t, send(0))
	if age(30_000); !errors.Is(send(1), store.ErrTooManyMessages) {
		t.Error("it stopped counting after half a minute")
	}
	age(30_000)
	must(t, send(1))
}
