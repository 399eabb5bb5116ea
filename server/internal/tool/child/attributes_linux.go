package child

import "syscall"

// A session of its own is a process group that also has no terminal to prompt on. Pdeathsig
// covers a server that is killed before it can clean up.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
