package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
	"github.com/yourcall/yourcall/server/internal/wiretest"
)

func TestMovingToADatabase(t *testing.T) {
	data, url := t.TempDir(), pgtest.For(t, "fsync=off").Database(t)
	alone := startServer(t, "--data", data)
	before := alone.proposing("chat")
	if code, _, problem := runCommand("copy", "--data", data, "--database", url); code != 1 || !strings.Contains(problem, "another yourcall server") {
		t.Errorf("a copy from under a server gave %d: %s", code, problem)
	}
	alone.kill()
	t.Setenv(databaseVariable, url)
	if _, said, problem := runCommand("copy", "--data", data); !strings.Contains(said, "Chats: 1.") {
		t.Fatal(said, problem)
	}

	watcher, chat := startServer(t, "--data", data).open("chat"), startServer(t, "--data", data).open("chat")
	chat.Post(before.Allow(wire.Once))
	watcher.Reach(wire.Idle)
	for args, want := range map[string]bool{
		"": true, "--user anonymous --since 1h": true, "--since 2020-01-01 --until 2999-01-01T00:00:00Z": true,
		"--user ann": false, "--until 1h": false, "--since 2999-01-01": false, "--conversation other": false, "--data " + data: false,
	} {
		if code, log, problem := runCommand(append([]string{"log"}, strings.Fields(args)...)...); code != 0 || strings.Contains(log, "(done) write_file") != want {
			t.Errorf("log %s gave %d:\n%s%s", args, code, log, problem)
		}
	}
	if code, _, problem := runCommand("log", "--since", "yesterday"); code != 2 || !strings.Contains(problem, "2026-01-31") {
		t.Errorf("a time in words gave %d: %s", code, problem)
	}
}

func TestATabThatOpensWhileTheDatabaseIsAwayIsToldToTryAgain(t *testing.T) {
	database := pgtest.For(t, "fsync=off")
	t.Setenv(databaseVariable, database.Database(t))
	server := startServer(t, "--data", t.TempDir())
	before := server.proposing("chat")
	if err := database.Stop(); err != nil {
		t.Fatal(err)
	}
	hello := func(conversation string) wire.Event {
		event, _ := wiretest.Dial(t, server.url, nil, conversation, "").Next()
		return event
	}
	for _, conversation := range []string{"chat", "new"} {
		if event := hello(conversation); event.Type != wire.Refused || !event.Temporary || event.Problem.Key != "gate.journal" {
			t.Errorf("%s: got %+v", conversation, event)
		}
	}

	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "a snapshot", func() bool { return hello("chat").Type == wire.Snapshot })
	after := server.open("chat")
	after.Post(before.Allow(wire.Once))
	after.Reach(wire.Idle)
}

func TestTheLogOfAJournalInFormat1IsReadInPlace(t *testing.T) {
	data := t.TempDir()
	if err := os.CopyFS(data, os.DirFS("../../internal/runner/testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	if _, log, problem := runCommand("log", "--data", data, "--user", "ann"); !strings.Contains(log, `{"to":"a","amount":5}`) {
		t.Error(log, problem)
	}
}

func TestLimitsInTheFile(t *testing.T) {
	read := func(limits string) (*options, error) {
		return parseOptions([]string{"--config", scriptFile(t, "version: 1\nagent: {scenario: read-env}\nlimits: {"+limits+"}")}, nil)
	}
	want := server.Limits{MessagesPerMinute: 20, TurnsAtOnce: 3, StorageBytes: 1_500_000, Keep: 90 * 24 * time.Hour}
	if o, err := read("messages_per_minute: 20, turns_at_once: 3, storage_per_user: 1.5 MB, keep: 90d"); err != nil || o.limits != want {
		t.Errorf("got %+v, %v", o, err)
	}
	for _, bad := range []string{"keep: 0d", "keep: 3m", "keep: 120m", "keep: 90s", "keep: 30", "keep: -1h", "keep: 999999d", "storage_per_user: 50", `storage_per_user: "1,5GB"`, "turns_at_once: 0", "messages_per_minute: many"} {
		key, _, _ := strings.Cut(bad, ":")
		if _, err := read(bad); err == nil || !strings.Contains(err.Error(), key+" must be") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}
