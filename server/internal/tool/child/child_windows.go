package child

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Shell is Command for a line that the system's shell reads.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := Command(ctx, "cmd.exe")
	// cmd.exe does not undo the quoting that exec gives to arguments.
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /s /c "` + line + `"`
	return cmd
}

// Kill ends a command and what it started. Once it has exited, its children are out of reach.
func Kill(cmd *exec.Cmd) error {
	if cmd.Process == nil || cmd.Process.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run()
	}) != nil {
		return os.ErrProcessDone
	}
	return cmd.Process.Kill()
}
