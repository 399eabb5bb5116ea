//go:build unix

package builtin

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yourcall/yourcall/server/internal/tool"
)

func TestCommand(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "YOURCALL_TOKEN", "YOURCALL_DATABASE", "YOURCALL_METRICS_TOKEN"} {
		t.Setenv(name, "fake-secret")
	}
	t.Setenv("ORDINARY", "kept")
	b := newBench(t, Config{AllowShell: true})
	run := func(cmd string) string { return b.show("run_command", "cmd", cmd).run() }
	b.expect(run("pwd; echo oops >&2"), b.dir+"\noops\n")
	b.expect(run("cat"), "no output")
	b.expect(run("echo why; exit 3"), "error: exit status 3\nwhy")
	b.expect(run(`echo "<$OPENAI_API_KEY$ANTHROPIC_API_KEY$YOURCALL_TOKEN$YOURCALL_DATABASE$YOURCALL_METRICS_TOKEN$ORDINARY>"`), "<kept>")
	long := run("echo first; yes | head -c 3000000; echo last")
	if len(long) > 2*endBytes+100 || !strings.HasPrefix(long, "first") || !strings.HasSuffix(long, "last\n") || !says(long, "[2934475 bytes left out]") {
		t.Errorf("%d bytes of output", len(long))
	}
	moved := b.show("run_command", "cmd", "touch ran")
	moved.call.Seen = []byte("/another/workspace")
	b.expect(moved.run()+b.get("ran"), "not the folder that was shown(none)")
}

func TestOnlyACommandThatNeverStartedDidNothing(t *testing.T) {
	b := newBench(t, Config{AllowShell: true})
	moved := b.show("run_command", "cmd", "true")
	moved.call.Seen = []byte("/another/workspace")
	for _, test := range []struct {
		shown
		nothing bool
	}{{moved, true}, {b.show("run_command", "cmd", "a\x00"), true}, {b.show("run_command", "cmd", "exit 3"), false}} {
		_, err := test.tool.Run(t.Context(), test.call)
		if err == nil || errors.Is(err, tool.ErrNothingDone) != test.nothing || errors.Is(err, tool.ErrOutcomeUnknown) {
			t.Errorf("%s: %v", test.call.Arguments, err)
		}
		if test.Call.Note != nil || !test.tool.Unavailable.IsZero() {
			t.Errorf("with a shell, the note is %q", note(test.Prepared))
		}
	}
}

// The background process holds a pipe open, which ends exactly when that process does.
func TestACommandsChildrenEndWithIt(t *testing.T) {
	for cmd, want := range map[string]error{"(trap '' TERM; sleep 60) > pipe & wait": context.Canceled, "exec 3> pipe; sleep 60 &": nil} {
		b := newBench(t, Config{AllowShell: true})
		must(t, syscall.Mkfifo(b.path("pipe"), 0o666))
		call := b.show("run_command", "cmd", cmd)
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() {
			_, err := call.tool.Run(ctx, call.call)
			done <- err
		}()
		pipe, err := os.Open(b.path("pipe"))
		must(t, err)
		if want != nil {
			cancel()
		}
		_ = pipe.SetReadDeadline(time.Now().Add(20 * time.Second))
		if _, err := io.ReadAll(pipe); err != nil {
			t.Errorf("%s: the child lives on: %v", cmd, err)
		}
		if err := <-done; !errors.Is(err, want) || errors.Is(err, tool.ErrOutcomeUnknown) != (want != nil) {
			t.Errorf("%s: %v", cmd, err)
		}
		cancel()
		pipe.Close()
	}
}
