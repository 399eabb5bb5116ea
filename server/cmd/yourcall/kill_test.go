//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestNoSignalIsAnAnswer(t *testing.T) {
	data := t.TempDir()
	server := startServer(t, "--data", data)
	before := server.proposing("chat")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM} {
		_ = server.Process.Signal(signal)
		if err := server.Wait(); err != nil && signal != syscall.SIGKILL {
			t.Errorf("after %v the server ended with %v", signal, err)
		}
		server = startServer(t, "--data", data)
		if after := server.open("chat"); !reflect.DeepEqual(after.State, before.State) || !reflect.DeepEqual(after.Entries, before.Entries) {
			t.Fatalf("after %v the state is %+v, want %+v", signal, after.State, before.State)
		}
	}
	chat := server.open("chat")
	chat.Post(before.Allow(wire.Once))
	chat.Reach(wire.Idle)
	if _, err := os.Stat(filepath.Join(data, "workspace", "NOTES.md")); err != nil {
		t.Error(err)
	}
}

func TestACommandKilledWithTheServerIsNotRunAgain(t *testing.T) {
	workspace := t.TempDir()
	// The first command kills the server that started it, which is its parent.
	args := []string{"--data", t.TempDir(), "--workspace", workspace, "--allow-shell", "--scenario", scriptFile(t, `
steps:
  - calls:
      - {tool: run_command, arguments: {cmd: "echo first >> ran; kill -9 $PPID"}}
      - {tool: run_command, arguments: {cmd: "echo second >> ran"}}`)}
	server := startServer(t, args...)
	chat := server.proposing("chat")
	answer := chat.Allow(wire.Once)
	chat.Post(answer)
	_ = server.Wait()

	chat = startServer(t, args...).open("chat")
	if steps := chat.Steps(); steps[0].Status != wire.Unknown || steps[1].Status != wire.NotRun {
		t.Errorf("the calls read %s and %s", steps[0].Status, steps[1].Status)
	}
	chat.Post(answer)
	chat.Await(wire.Rejected)
	chat.Post(wire.Request{Type: wire.Retry})
	chat.Reach(wire.Idle)
	if ran, _ := os.ReadFile(filepath.Join(workspace, "ran")); string(ran) != "first\n" {
		t.Errorf("ran %q", ran)
	}
}

// Each round kills the server a different number of events after an Allow.
func TestKillsAroundAnAllow(t *testing.T) {
	workspace := t.TempDir()
	args := []string{"--data", t.TempDir(), "--workspace", workspace, "--scenario", scriptFile(t,
		`steps: [{calls: [{tool: publish_post, arguments: {text: one}}, {tool: publish_post, arguments: {text: two}}]}]`)}
	server, posts := startServer(t, args...), 0
	for round := range 7 {
		id := fmt.Sprint("chat", round)
		chat := server.proposing(id)
		answer := chat.Allow(wire.Once)
		chat.Post(answer)
		for range round {
			chat.Next()
		}
		server.kill()
		server = startServer(t, args...)
		chat = server.open(id)
		if chat.State.Phase == wire.AwaitingConfirm {
			if round > 0 {
				t.Fatalf("round %d: an acknowledged answer was lost", round)
			}
			chat.Post(answer)
			chat.Reach(wire.Idle)
		}
		chat.Post(answer)
		chat.Await(wire.Rejected)

		count := map[wire.Status]int{}
		for _, step := range chat.Steps() {
			count[step.Status]++
		}
		files, _ := filepath.Glob(filepath.Join(workspace, "outbox", "[^.]*"))
		if made := len(files) - posts; made < count[wire.Done] || made > count[wire.Done]+count[wire.Unknown] ||
			count[wire.Done]+count[wire.Unknown]+count[wire.NotRun] != 2 {
			t.Errorf("round %d: %d posts, but the calls read %v", round, made, count)
		}
		posts = len(files)
	}
}

func TestAJournalThatCannotGrowRunsNothing(t *testing.T) {
	data := t.TempDir()
	// The shell limits every file that the server writes to one or two megabytes.
	server := startProcess(t, exec.Command("sh", "-c", `ulimit -f 2048 && exec "$0" serve --data "$1"`, os.Args[0], data))
	chat := server.proposing("chat")
	filler := server.open("filler")
	for size := wire.MaxMessageBytes; size > 0; {
		filler.Post(wire.Request{Type: wire.Send, Text: strings.Repeat("x", size)})
		if filler.Until(func(e wire.Event) bool {
			return e.Type == wire.Rejected || e.State != nil && e.State.Reason == wire.Sent
		}).Problem != nil {
			size /= 4
		}
	}
	chat.Post(chat.Allow(wire.Once))
	if problem := chat.Await(wire.Rejected).Problem; !strings.Contains(problem.Text, "could not use its storage") {
		t.Errorf("the problem is %q", problem.Text)
	}
	server.kill()
	if _, err := os.Stat(filepath.Join(data, "workspace", "NOTES.md")); err == nil {
		t.Error("the file was written")
	}
	if after := startServer(t, "--data", data).open("chat"); !reflect.DeepEqual(after.State, chat.State) {
		t.Errorf("the state is %+v, want the proposal", after.State)
	}
}
