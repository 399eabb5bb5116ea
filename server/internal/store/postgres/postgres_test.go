package postgres

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
	"github.com/yourcall/yourcall/server/internal/store/storetest"
	"github.com/yourcall/yourcall/server/internal/waittest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// leased commits under the lease that its server has now.
type leased struct{ *Store }

func (s leased) Commit(change *store.Change) error {
	change.Lease = s.Lease()
	return s.Store.Commit(change)
}

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T, url string) leased {
	t.Helper()
	s, err := Open(t.Context(), url, quiet)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return leased{s}
}

func working(conversation string, version int) *store.Change {
	change := storetest.Say(conversation, version, "hi")
	change.Wake = gate.AtOnce
	return change
}

func TestPostgres(t *testing.T) {
	server := pgtest.For(t, "fsync=off")
	t.Run("conformance", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, server.Database(t)) })
	})
	for name, test := range map[string]func(t *testing.T, url string){
		"servers that start together":           startingTogether,
		"a migration":                           migrating,
		"a lease":                               leasing,
		"a reservation":                         reserving,
		"notices":                               noticing,
		"a paused server's locks":               evicting,
		"a revoke that is not yet committed":    revokingAtOnce,
		"a limit that two servers meet at once": limitingAtOnce,
		"a journal file of format 1 is copied":  copying,
	} {
		t.Run(name, func(t *testing.T) { test(t, server.Database(t)) })
	}
	t.Run("an outage", func(t *testing.T) {
		s := open(t, server.Database(t))
		acknowledged := storetest.Say("chat", 0, "kept")
		acknowledged.Requested = true
		must(t, errors.Join(s.Commit(acknowledged), server.Crash()))
		_, unread := s.Conversation("chat")
		if err := s.Commit(storetest.Say("chat", 1, "lost")); !errors.Is(err, store.ErrAway) || !errors.Is(unread, store.ErrAway) {
			t.Errorf("writing gave %v, and reading %v", err, unread)
		}
		must(t, server.Start())
		must(t, s.Commit(storetest.Say("chat", 1, "back")))
	})
}

func startingTogether(t *testing.T, url string) {
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if s, err := Open(t.Context(), url, quiet); err != nil {
				t.Error(err)
			} else {
				_ = s.Close()
			}
		})
	}
	all.Wait()
}

func migrating(t *testing.T, url string) {
	if _, err := Read(t.Context(), url); err == nil || !strings.Contains(err.Error(), "no yourcall server") {
		t.Errorf("reading an empty database gave %v", err)
	}
	released := migrations
	t.Cleanup(func() { migrations = released })
	must(t, open(t, url).Commit(storetest.Say("chat", 0, "kept")))
	migrations = append(slices.Clone(released), `DELETE FROM entries;`, `NOT SQL;`)
	if _, err := Open(t.Context(), url, quiet); err == nil {
		t.Fatal("a migration that fails was taken")
	}
	migrations = append(slices.Clone(released), `CREATE TABLE notes (text TEXT); -- a comment ends it`)
	if entries, err := open(t, url).Entries("chat", 9); len(entries) != 1 {
		t.Errorf("the entries are %v, %v", entries, err)
	}
	migrations = released
	if _, err := Open(t.Context(), url, quiet); !errors.Is(err, store.ErrNewer) {
		t.Errorf("an older program got %v", err)
	}
}

func leasing(t *testing.T, url string) {
	a, b := open(t, url), open(t, url)
	expect := func(worker string, wakes bool) {
		t.Helper()
		c, err := b.Conversation("chat")
		due, unlisted := b.Wakes()
		if must(t, errors.Join(err, unlisted)); c.Worker != worker || len(due) > 0 != wakes {
			t.Fatalf("the worker is %q, and the wakes are %v", c.Worker, due)
		}
	}
	first := a.Lease()
	must(t, a.Commit(working("chat", 0)))
	followed := working("chat", 1)
	followed.Follows = true
	must(t, b.Commit(followed))
	expect(first, false)

	must(t, pgtest.Exec(url, `UPDATE yourcall.servers SET until = now() WHERE id = $1`, first))
	expect("", true)
	late := working("chat", 2)
	late.Lease = first
	if err := a.Store.Commit(late); !errors.Is(err, store.ErrConflict) || a.Lease() == first || a.Leased(first) || !a.Leased(a.Lease()) {
		t.Fatalf("a change under a lapsed lease gave %v, and the lease is %q", err, a.Lease())
	}
	must(t, a.Commit(working("chat", 2)))
	expect(a.Lease(), false)
	must(t, a.Close())
	expect("", true)
}

func reserving(t *testing.T, url string) {
	a, b := open(t, url), open(t, url)
	must(t, errors.Join(a.Commit(working("chat", 0)), b.Reserve("chat"), a.Reserve("chat")))
	blocked := working("chat", 1)
	blocked.Lease = a.Lease()
	transaction, _ := dialect.Translate(blocked)
	if _, err := a.send(transaction.Statements); code(err) != reserved {
		t.Fatalf("another server's change gave %v", err)
	}
	waited := make(chan error)
	go func() { waited <- a.Commit(blocked) }()
	must(t, b.Commit(storetest.Say("chat", 1, "stop")))
	if err := <-waited; !errors.Is(err, store.ErrConflict) {
		t.Errorf("the change that waited gave %v", err)
	}
}

func noticing(t *testing.T, url string) {
	a, b := open(t, url), open(t, url)
	heard := make(chan store.Notice, 100)
	ctx, stop := context.WithCancel(t.Context())
	var listening sync.WaitGroup
	defer listening.Wait()
	defer stop()
	listening.Go(func() { b.Listen(ctx, func(n store.Notice) { heard <- n }, func() {}) })
	expect := func(want store.Notice) {
		t.Helper()
		if got := <-heard; !reflect.DeepEqual(got, want) {
			t.Fatalf("heard %.80v, want %.80v", got, want)
		}
	}
	expect(store.Notice{})

	notice := func(to int64, bytes int) store.Notice {
		return store.Notice{Conversation: "chat", Owner: "ann", To: to, Events: []byte(`"\u0000` + strings.Repeat("x", bytes) + `"`)}
	}
	b.Announce(notice(99, 1))
	for n := range int64(20) {
		a.Announce(notice(n, 3000))
	}
	a.Announce(notice(20, 9000))
	for n := range int64(20) {
		expect(notice(n, 3000))
	}
	expect(store.Notice{Conversation: "chat", To: 20})

	must(t, pgtest.Exec(url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND datname = current_database()`))
	expect(store.Notice{})
}

func evicting(t *testing.T, url string) {
	paused, b := open(t, url), open(t, url)
	must(t, paused.Commit(working("chat", 0)))
	paused.stop()
	tx, err := paused.pool.Begin(t.Context())
	must(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `UPDATE conversations SET version = 7`)
	must(t, errors.Join(err, pgtest.Exec(url, `UPDATE yourcall.servers SET until = now() WHERE id = $1`, paused.Lease())))
	must(t, b.Commit(working("chat", 1)))
}

func revokingAtOnce(t *testing.T, url string) {
	s, always := open(t, url), gate.Permission{Owner: "ann", Subject: "write a"}
	grant, use := working("chat", 0), working("chat", 1)
	grant.Rows, use.Rows = []gate.Write{gate.PutPermission{Permission: always}}, []gate.Write{gate.RequirePermission{Permission: always}}
	must(t, s.Commit(grant))
	revoke, err := s.pool.Begin(t.Context())
	must(t, err)
	defer func() { _ = revoke.Rollback(t.Context()) }()
	_, err = revoke.Exec(t.Context(), `DELETE FROM permissions`)
	must(t, err)
	if !errors.Is(s.commitBehind(t, revoke, use), store.ErrRevoked) {
		t.Error("a call started on a permission that was being revoked")
	}
}

func limitingAtOnce(t *testing.T, url string) {
	s := open(t, url)
	begin := func(conversation string) *store.Change {
		change := working(conversation, 0)
		change.Lease, change.Limits.Turns = s.Lease(), 1
		return change
	}
	first, _ := dialect.Translate(begin("first"))
	unfinished, err := s.pool.Begin(t.Context())
	must(t, err)
	defer func() { _ = unfinished.Rollback(t.Context()) }()
	for _, statement := range first.Statements {
		_, err := unfinished.Exec(t.Context(), statement.Query, parameters(statement.Args)...)
		must(t, err)
	}
	if err := s.commitBehind(t, unfinished, begin("second")); !errors.Is(err, store.ErrTooManyTurns) {
		t.Errorf("the second turn gave %v", err)
	}
}

// commitBehind commits a change while another transaction is unfinished, and finishes that once the change waits or has ended.
func (s leased) commitBehind(t *testing.T, unfinished pgx.Tx, change *store.Change) error {
	done := make(chan error, 1)
	go func() { done <- s.Commit(change) }()
	waittest.Until(t, time.Minute, "the change waited or ended", func() bool {
		return len(done) > 0 || s.One(`SELECT 1 FROM pg_locks WHERE NOT granted`, nil, new(int)) == nil
	})
	must(t, unfinished.Commit(t.Context()))
	return <-done
}

func copying(t *testing.T, url string) {
	dir, to := t.TempDir(), open(t, url)
	must(t, os.CopyFS(dir, os.DirFS("../../runner/testdata/format-1")))
	copyAll := func() error {
		return sqlite.Snapshot(dir, func(journal *sql.DB) error {
			_, err := to.CopyFrom(t.Context(), journal)
			return err
		})
	}
	must(t, copyAll())
	if err := copyAll(); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second copy gave %v", err)
	}
	from, err := sqlite.Open(dir)
	must(t, err)
	defer from.Close()
	if err := copyAll(); !errors.Is(err, sqlite.ErrInUse) {
		t.Errorf("a copy of a journal in use gave %v", err)
	}
	for _, s := range []store.Store{from, to} { // the log goes on after its last record
		added := storetest.Say("added", 0, "hi")
		added.Rows = storetest.Everything("added", "a\x00b")
		must(t, s.Commit(added))
	}
	for _, id := range []string{"chat", "running", "streaming", "added"} {
		if got, want := storetest.Dump(to, id), storetest.Dump(from, id); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", id, got, want)
		}
	}
}

func TestABadURLNamesTheCauseAndNotThePassword(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://ann:hunter2@127.0.0.1/db":                    "must be a URL such as",
		"postgres://ann:hunter2%@127.0.0.1/db":                "percent-encode",
		"postgres://ann:hunter2@127.0.0.1/db?sslmode=perhaps": "check its parameters",
		"postgres://ann:hunter2@/db?host=" + t.TempDir():      "cannot use the database db",
	} {
		if _, err := Open(t.Context(), url, quiet); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
