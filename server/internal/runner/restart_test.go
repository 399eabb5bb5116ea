package runner

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/store/postgres"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

func TestAWaitingProposalOutlivesTheServer(t *testing.T) {
	for name, end := range map[string]func(*world){
		"killed": (*world).kill,
		"closed": func(w *world) { w.pool.Close(); w.pool = nil },
	} {
		inWorld(t, name, func(w *world) {
			before := w.proposing(searchA, writeA)
			end(w)
			after := w.open()
			w.equal("state", after.State, before.State)
			after.do(before.Allow(wire.Once)).expectPhase(wire.Idle)
			w.equal("requests", len(w.requests), 2)
			w.expectRuns(searchA, writeA)
		})
	}
}

func TestACallRunsAtMostOnce(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(sendA, hangs, writeB)
		answer := chat.Allow(wire.Once)
		chat.do(answer)
		w.kill()
		w.start()
		w.equal("settled before anyone looks", w.log()[9:], []string{"ended", "skipped"})
		chat = w.open().expect("failed/error").expectLines("allowed done", "allowed unknown", "allowed not_run")
		chat.do(answer).expect("rejected gate.stale").do(wire.Request{Type: wire.Retry}).after(time.Hour)
		w.contains("result", w.told()[1].Result, "outcome is unknown")
		w.equal("results", len(w.told()), 3)
		w.expectRuns(sendA, hangs)
	})
}

func TestAFullDisk(t *testing.T) {
	inWorld(t, "takes no Allow, and keeps the proposal", func(w *world) {
		chat := w.proposing(writeA)
		w.full.Store(true)
		chat.allow(wire.Always).expect("rejected gate.journal").expectLines()
		w.contains("problem", chat.events[0].Problem.Text, "the disk is full")
		w.expectRuns()
		w.full.Store(false)
		w.equal("permissions", len(chat.allow(wire.Once).Permissions), 0)
		w.expectRuns(writeA)
	})
	inWorld(t, "still lets Deny close the dialog", func(w *world) {
		chat := w.proposing(writeA)
		answer := chat.Allow(wire.Once)
		w.full.Store(true)
		chat.deny("").expect("failed/error", "rejected gate.journal").send("hello?").expect("rejected gate.journal")
		chat.expectStored()
		w.full.Store(false)
		chat.do(answer).expect("rejected gate.stale")
		w.expectRuns()
	})
	inWorld(t, "starts no further call", func(w *world) {
		chat := w.proposing(plods, sendA).allow(wire.Once)
		w.full.Store(true)
		chat.after(time.Second).expect("failed/error").expectLines("allowed unknown", "allowed not_run").expectStored()
		w.full.Store(false)
		chat.send("next").expectPhase(wire.Idle).expectStored()
		w.expectRuns(plods)
	})
	inWorld(t, "still lets Stop stop", func(w *world) {
		chat := w.proposing(hangs).allow(wire.Once)
		w.full.Store(true)
		chat.do(stop).expect("failed/error", "rejected gate.journal")
	})
	inWorld(t, "as SQLite reports it, shows no text that it did not keep", func(w *world) {
		if err := w.book.LimitSize(256 << 10); err != nil {
			w.Fatal(err)
		}
		w.agent(response{"Kept.", time.Second, strings.Repeat("lost ", 100_000), calls(searchA)})
		chat := w.open().send("go").after(time.Second).expect("failed/error")
		w.contains("detail", chat.State.Detail.Text, "the disk is full")
		w.equal("text", chat.Entries[1].Text, "Kept.")
		w.expectRuns()
	})
}

func TestArgumentsThatWereDamagedOnTheDiskDoNotRun(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) { newWorld(t, dir).proposing(`send {"to":"alice"}`) })
	path := filepath.Join(dir, sqlite.File)
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.ReplaceAll(data, []byte(`{"to":"alice"}`), []byte(`{"to":"alike"}`)), 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, dir)
		chat := w.open().allow(wire.Once).expect("executing/allowed", "failed/error").expectLines("allowed not_run")
		w.contains("detail", chat.State.Detail.Text, "the journal is damaged")
		w.expectRuns()
	})
}

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the current journal format, if it has none")

// Each fixture is a journal as its format wrote it. It is never written again: every later version
// must pass this test with it. synctest's clock always starts at the same instant.
func TestAJournalOfEachFormat(t *testing.T) {
	fixture := fmt.Sprint("testdata/format-", sqlite.Format())
	if _, err := os.Stat(fixture); *writeFixture && err != nil {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, fixture)
			w.agent(response{"I will *write*.", calls(writeA, `pay {"to":"a","amount":5}`), source.Reply{State: []byte(`{"k":1}`)}})
			chat := w.open().send("first").allow(wire.ThisChat)
			w.agent(calls(sendA), calls(hangs, sendA), response{"Half a rep", hang})
			chat.send("second").edit(`{"to":"b"}`)
			w.openAs("ann", "running").send("go").allow(wire.Once)
			w.openAs("bob", "streaming").send("go")
			w.kill()
		})
		_ = os.Remove(filepath.Join(fixture, "journal.lock"))
	}
	for format := 1; format <= sqlite.Format(); format++ {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(fmt.Sprint("testdata/format-", format))); err != nil {
			t.Fatal(err)
		}
		synctest.Test(t, func(t *testing.T) { useFixture(newWorld(t, dir)) })
	}
}

// A database's fixture is the output of `pg_dump --schema yourcall --no-owner --inserts`, without comments and psql's commands,
// after `yourcall copy` of the journal's fixture.
func TestADatabaseOfEachFormat(t *testing.T) {
	server := pgtest.For(t, "fsync=off")
	for format := 1; format <= postgres.Format(); format++ {
		url := server.Database(t)
		dump, err := os.ReadFile(fmt.Sprintf("testdata/database-%d.sql", format))
		if err := errors.Join(err, pgtest.Exec(url, string(dump))); err != nil {
			t.Fatal(err)
		}
		playCluster(t, url, func(c *cluster) { useFixture(c.world) })
	}
}

func useFixture(w *world) {
	w.openAs("ann", "running").expectLines("allowed unknown", "allowed not_run")
	w.equal("a cut reply", w.openAs("bob", "streaming").Entries[1].Text, "Half a rep")
	chat := w.open().expectLines("allowed_chat done", "allowed_chat done")
	w.equal("prose", chat.Entries[1].Blocks[0].Children[1].Tag, "em")
	chat.do(wire.Request{Type: wire.Undo, Call: chat.Steps()[0].Call.ID}).allow(wire.Once)
	w.expectRuns(`undo {"to":"a"}`, `send {"to":"b"}`)
	w.equal("history", []any{len(w.told()), string(w.requests[0].History[1].State)}, []any{3, `{"k":1}`})
	w.equal("permissions", chat.asks(writeA, `pay {"to":"a","amount":5}`, `pay {"to":"a","amount":4}`, writeB), []bool{false, true, false, true})
	w.equal("log", w.log()[:3], []string{string(gate.Proposed), string(gate.Proposed), string(gate.Allowed)})
	w.equal("chats", slices.Sorted(slices.Values(chat.chats())), []string{"first", "go"})
}
