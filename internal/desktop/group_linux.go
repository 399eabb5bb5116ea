package desktop

import (
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// startGroup starts a program in a process group of its own, which stop ends. The program also
// ends if this one dies, since one Orca that is left over keeps the next from starting.
func startGroup(command *exec.Cmd) (ended <-chan struct{}, stop func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	// Signalling fails only if the group has ended by itself.
	signal := func(s syscall.Signal) { _ = syscall.Kill(-command.Process.Pid, s) }
	started, done := make(chan error), make(chan struct{})
	go func() {
		// Pdeathsig comes when the starting thread ends, so that thread must last.
		runtime.LockOSThread()
		defer close(done)
		err := command.Start()
		if started <- err; err == nil {
			_ = command.Wait()
			signal(syscall.SIGKILL)
		}
	}()
	return done, func() {
		// Xvfb needs SIGTERM to remove its socket, and Orca ignores it.
		for _, s := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			select {
			case <-done:
				return // its id may be another program's by now
			default:
				signal(s)
			}
			select {
			case <-done:
			case <-time.After(300 * time.Millisecond):
			}
		}
		<-done
	}, <-started
}
