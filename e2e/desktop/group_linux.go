package desktop

import (
	"os/exec"
	"syscall"
	"time"
)

// startGroup starts a program in a process group of its own, which stop ends. The program also
// ends if the test binary dies, since one Orca that is left over keeps the next from starting.
func startGroup(command *exec.Cmd) (stop func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := command.Start(); err != nil {
		return nil, err
	}
	// Signalling fails only if the group has ended by itself.
	signal := func(s syscall.Signal) { _ = syscall.Kill(-command.Process.Pid, s) }
	return func() {
		// Xvfb needs SIGTERM to remove its socket, and Orca ignores it.
		signal(syscall.SIGTERM)
		late := time.AfterFunc(300*time.Millisecond, func() { signal(syscall.SIGKILL) })
		_ = command.Wait()
		late.Stop()
		signal(syscall.SIGKILL)
	}, nil
}
