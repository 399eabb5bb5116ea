package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool/child"
)

type commandArguments struct{ Cmd string }

func (w *workspace) lookAtCommand(commandArguments) (tool.Preview, error) {
	return tool.Preview{Pieces: []wire.Piece{{Kind: wire.Folder, Text: w.dir}}, Seen: []byte(w.dir)}, nil
}

func withoutShell(_ context.Context, call tool.Invocation, _ commandArguments) (string, error) {
	return call.Result(words.New("tools.run_command.no_shell")), nil
}

func (w *workspace) command(ctx context.Context, call tool.Invocation, a commandArguments) (string, error) {
	// A waiting call outlives a restart, which may name another workspace.
	if string(call.Seen) != w.dir {
		return "", tool.NothingDone(words.New("tools.run_command.moved"))
	}
	var out headAndTail
	cmd := child.Shell(ctx, a.Cmd)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &out, &out
	if err := cmd.Start(); err != nil {
		return "", cmp.Or(tool.Stopped(ctx), tool.NothingDone(words.New("tools.run_command.not_started", "problem", err.Error())))
	}
	err := cmd.Wait()
	_ = child.Kill(cmd) // whatever it left in the background
	switch output := out.String(); {
	case ctx.Err() != nil && err != nil:
		return output, tool.Interrupted(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", commandFailure(err, output)
	case output == "":
		return call.Result(words.New("tools.run_command.no_output")), nil
	default:
		return output, nil
	}
}

// commandFailure says how a command ended, then gives what it wrote.
func commandFailure(err error, output string) error {
	ending := words.Plain(err.Error())
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		ending = words.New("tools.run_command.status", "status", strconv.Itoa(exit.ExitCode()))
	}
	if output = strings.TrimRightFunc(output, unicode.IsSpace); output != "" {
		ending = tool.Lines(ending, words.Plain(output))
	}
	return tool.Failure(ending)
}

// headAndTail keeps the start and the end of what is written to it.
type headAndTail struct {
	head, tail []byte
	dropped    int
}

const endBytes = 32 << 10

func (e *headAndTail) Write(data []byte) (int, error) {
	room := min(len(data), endBytes-len(e.head))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if over := len(e.tail) - endBytes; over > 0 {
		e.tail, e.dropped = e.tail[over:], e.dropped+over
	}
	return len(data), nil
}

func (e *headAndTail) String() string {
	gap := ""
	if e.dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", e.dropped)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\uFFFD")
}
