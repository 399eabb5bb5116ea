package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/app/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Journal {
	t.Helper()
	j, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

// say is the change that adds the next entry to a conversation at a version.
func say(conversation string, version int, text string) *Change {
	change := &Change{Conversation: conversation}
	change.PutEntry(version, wire.Entry{N: version, Kind: wire.UserEntry, Text: text})
	change.Advance(Head{Owner: "ann", Version: int64(version), Data: []byte("{}")})
	return change
}

func TestAChangeOfAStaleVersionStoresNothing(t *testing.T) {
	j := open(t, filepath.Join(t.TempDir(), "a folder?with#odd%20name"))
	for version := range 2 {
		errs := make([]error, 40)
		var all sync.WaitGroup
		for i := range errs { // two rivals for each conversation, sharing transactions with the others
			all.Go(func() { errs[i] = j.Commit(say(fmt.Sprint(i/2), version, fmt.Sprint(i))) })
		}
		all.Wait()
		for i, err := range errs {
			entries, readErr := j.Entries(fmt.Sprint(i/2), 9)
			must(t, readErr)
			if won := entries[version].Text == fmt.Sprint(i); won && err != nil || !won && !errors.Is(err, ErrConflict) {
				t.Errorf("version %d, writer %d: stored is %v, but the error is %v", version, i, won, err)
			}
		}
	}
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
	if head, err := reader.Head("chat"); err != nil || head.Version != 1 {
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
		"emptied":         {func([]byte) []byte { return nil }, ErrDamaged},
		"not a database":  {func([]byte) []byte { return []byte("Dear diary,\n") }, ErrDamaged},
		"cut short":       {func(data []byte) []byte { return data[:len(data)/2] }, ErrDamaged},
		"pages overrun":   {overwrite(5*4096, strings.Repeat("\xff", 8192)), ErrDamaged},
		"someone else's":  {overwrite(application, "othr"), ErrDamaged},
		"a newer version": {overwrite(userVersion, "\x02"), ErrNewer},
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
	if err := j.Commit(say("chat", 1, strings.Repeat("x", 1<<20))); !errors.Is(err, ErrFull) {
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
	change.AddText(0, secret)
	change.PutMessage(Message{Text: secret})
	change.PutCall("call", 0, 0, "digest", secret)
	change.AddPayload("digest", strings.Repeat(secret, 1000), []byte(secret), []Page{{Pieces: secret}})
	change.AddRequest(secret)
	change.PutPermission(Permission{Owner: "ann", Conversation: "chat", Subject: secret})
	change.Log(Record{Reason: secret})
	erase := &Change{Conversation: "chat"}
	erase.Erase("ann")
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

func TestSeenComesBackExactly(t *testing.T) {
	j := open(t, t.TempDir())
	for name, seen := range map[string][]byte{"none": nil, "binary": {0, 0xff, 0}} {
		change := &Change{Conversation: "chat"}
		change.AddPayload(name, "a\x00\xffb", seen, nil)
		must(t, j.Commit(change))
		if arguments, got, err := j.Payload("chat", name); err != nil || arguments != "a\x00\xffb" || !bytes.Equal(got, seen) {
			t.Errorf("%s: got %q, %q, %v", name, arguments, got, err)
		}
	}
}
