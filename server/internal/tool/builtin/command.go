package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/tool/child"
)

type commandArguments struct{ Cmd string }

func (w *workspace) lookAtCommand(commandArguments) (tool.Preview, error) {
	return tool.Preview{Pieces: []wire.Piece{{Kind: wire.Folder, Text: w.dir}}, Seen: []byte(w.dir)}, nil
}

func withoutShell(context.Context, tool.Invocation, commandArguments) (string, error) {
	return "The command did not run: the server was started without --allow-shell.", nil
}

func (w *workspace) command(ctx context.Context, call tool.Invocation, a commandArguments) (string, error) {
	// A waiting call outlives a restart, which may name another workspace.
	if string(call.Seen) != w.dir {
		return "", tool.NothingDone(errors.New("the command did not run: the workspace is not the folder that was shown"))
	}
	var out ends
	cmd := child.Shell(ctx, a.Cmd)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &out, &out
	if err := cmd.Start(); err != nil {
		return "", cmp.Or(tool.Stopped(ctx), tool.NothingDone(fmt.Errorf("the command did not start: %w", err)))
	}
	err := cmd.Wait()
	_ = child.Kill(cmd) // whatever it left in the background
	switch output := out.String(); {
	case ctx.Err() != nil && err != nil:
		return output, tool.Interrupted(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", errors.New(strings.TrimSpace(err.Error() + "\n" + output))
	case output == "":
		return "The command finished with no output.", nil
	default:
		return output, nil
	}
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	dropped    int
}

const endBytes = 32 << 10

func (e *ends) Write(data []byte) (int, error) {
	room := min(len(data), endBytes-len(e.head))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if over := len(e.tail) - endBytes; over > 0 {
		e.tail, e.dropped = e.tail[over:], e.dropped+over
	}
	return len(data), nil
}

func (e *ends) String() string {
	gap := ""
	if e.dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", e.dropped)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\uFFFD")
}
