// Package desktop gives a test an X display of its own, with a browser window on it and a keyboard.
//
// The browser runs as a person's does, with no automation protocol: keys come from the X server,
// which is the only way that a screen reader sees them, and the page reports what it shows.
package desktop

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/drive"
)

// Patience is how long a condition may take. It is long because it only matters when a test fails.
const Patience = 45 * time.Second

// Desktop is a display, a window manager and a session bus. None of them is the user's own.
type Desktop struct {
	// Home is the session's home folder.
	Home string

	t   testing.TB
	env []string
	// ready means that a browser has come up. Until then, a failure shows what the programs printed.
	ready bool
}

// Need skips the test unless the programs are installed.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			drive.Missing(t, program+", on PATH; docs/screen-readers.md lists the packages")
		}
	}
}

// New starts a desktop that lasts until the test ends.
func New(t testing.TB) *Desktop {
	t.Helper()
	Need(t, "Xvfb", "dbus-daemon", "openbox", "xdotool")
	// A test's own folder has too long a name to hold a Unix socket.
	home, err := os.MkdirTemp("", "desktop")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) }) // a service that is still ending may hold a file
	d := &Desktop{Home: home, t: t}
	d.Setenv("PATH="+os.Getenv("PATH"), "HOME="+home, "XDG_RUNTIME_DIR="+home, "TMPDIR="+home, "LANG=C.UTF-8", "LANGUAGE=en",
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0")
	d.Setenv("DISPLAY=:" + d.firstLine("Xvfb", "-displayfd", "1", "-screen", "0", "1000x900x24", "-nolisten", "tcp", "-noreset"))
	d.Setenv("DBUS_SESSION_BUS_ADDRESS=" + d.firstLine("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+filepath.Join(home, "bus")))
	d.firstLine("openbox", "--sm-disable", "--startup", "echo ready")
	return d
}

// Setenv adds NAME=value pairs to the environment of the programs that start from now on.
func (d *Desktop) Setenv(pairs ...string) { d.env = append(d.env, pairs...) }

// Start runs a program until the test ends. Its children end with it.
func (d *Desktop) Start(program string, args ...string) {
	d.t.Helper()
	d.start(exec.Command(program, args...))
}

func (d *Desktop) start(command *exec.Cmd) {
	d.t.Helper()
	name := filepath.Base(command.Path)
	log, err := os.Create(filepath.Join(d.Home, name+".log"))
	if err != nil {
		d.t.Fatal(err)
	}
	defer log.Close()
	command.Env, command.Stderr = d.env, log
	if command.Stdout == nil {
		command.Stdout = log
	}
	stop, err := startGroup(command)
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() {
		stop()
		if output, _ := os.ReadFile(log.Name()); d.t.Failed() && !d.ready && len(output) > 0 {
			d.t.Logf("%s printed:\n%s", name, output[max(0, len(output)-1000):])
		}
	})
}

// firstLine starts a program, and waits for the line that it prints when it is ready.
func (d *Desktop) firstLine(program string, args ...string) string {
	d.t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { read.Close() })
	command := exec.Command(program, args...)
	command.Stdout = write
	d.start(command)
	write.Close()
	_ = read.SetReadDeadline(time.Now().Add(Patience)) // without one, the test's own limit applies
	line, err := bufio.NewReader(read).ReadString('\n')
	if err != nil {
		d.t.Fatalf("%s did not start: %v", program, err)
	}
	return strings.TrimSpace(line)
}

// Run runs a program on the desktop to its end, and returns what it printed.
func (d *Desktop) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Env = d.env
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return strings.TrimSpace(string(output))
}

// Wait polls until a condition holds, and reports whether it did in time.
func Wait(holds func() bool) bool { return WaitAtMost(Patience, holds) }

// WaitAtMost is Wait for something that may never happen.
func WaitAtMost(patience time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}
