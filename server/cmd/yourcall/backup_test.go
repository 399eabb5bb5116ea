package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/store/pgtest"
)

// asInTheManual runs the line of docs/deployment.md that starts with a program's name.
func asInTheManual(t *testing.T, program, more, dir, url string) error {
	t.Helper()
	page, err := os.ReadFile("../../../docs/deployment.md")
	line := regexp.MustCompile(`(?m)^` + program + ` (.*)$`).FindSubmatch(page)
	if line == nil {
		t.Fatalf("the manual has no command for %s: %v", program, err)
	}
	command := exec.Command("sh", "-c", program+" "+more+" "+string(line[1]))
	command.Dir, command.Env = dir, append(os.Environ(), databaseVariable+"="+url)
	out, err := command.CombinedOutput()
	t.Logf("%s: %v\n%s", command, err, out)
	return err
}

func TestTheManualsBackupRestoresAWaitingQuestion(t *testing.T) {
	admin, dir := pgtest.For(t, "fsync=off").Database(t), t.TempDir()
	if err := pgtest.Exec(admin, "CREATE ROLE narrow LOGIN; CREATE SCHEMA yourcall AUTHORIZATION narrow"); err != nil {
		t.Fatal(err)
	}
	narrow := strings.Replace(admin, "//test@", "//narrow@", 1)
	serve := func(url string) process { return startServer(t, "--data", dir, "--database", url) }
	running := serve(narrow)
	waiting := running.proposing("chat")
	if asInTheManual(t, "pg_dump", "", dir, narrow) != nil {
		t.Fatal("the dump failed")
	}
	running.kill()
	allow := func(url string) {
		running := serve(url)
		defer running.kill()
		// A restore leaves the file that an earlier Allow wrote, and the question was shown without it.
		if err := os.RemoveAll(filepath.Join(dir, "workspace", "NOTES.md")); err != nil {
			t.Fatal(err)
		}
		chat := running.open("chat")
		chat.Post(waiting.Allow(wire.Once))
		chat.Reach(wire.Idle)
		if _, log, _ := runCommand("log", "--database", url); strings.Count(log, " allowed write_file ") != 1 {
			t.Fatalf("the log should have just this Allow:\n%s", log)
		}
	}

	if asInTheManual(t, "pg_restore", "", dir, narrow) == nil {
		t.Fatal("a role that cannot make the schema again has restored it")
	}
	allow(narrow) // so the restore that failed has changed nothing
	for _, restore := range []struct{ more, url string }{{"--schema yourcall", narrow}, {"", admin}} {
		if asInTheManual(t, "pg_restore", restore.more, dir, restore.url) != nil {
			t.Fatal("the restore failed")
		}
		allow(restore.url)
	}
}
