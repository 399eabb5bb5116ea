//go:build unix

package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// Shell is Command for a line that the system's shell reads.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return Command(ctx, "/bin/sh", "-c", "--", line)
}

// Kill ends a command and what it started. A process that has left the group is out of reach.
func Kill(cmd *exec.Cmd) error {
	if cmd.Process == nil {
		return os.ErrProcessDone
	}
	err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}
