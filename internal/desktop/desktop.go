// Package desktop runs programs on an X display of their own, for the audit and for the tests.
package desktop

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Programs are those that a desktop needs, and Packages the Debian packages that have them.
var (
	Programs = []string{"Xvfb", "dbus-daemon", "openbox"}
	Packages = []string{"xvfb", "dbus-x11", "openbox"}
)

// startTime is long because a start on a busy machine is.
const startTime = 45 * time.Second

// Desktop is a display, a window manager and a session bus. None of them is the user's own.
type Desktop struct {
	// Home is the session's home folder.
	Home string
	// Env is the whole environment of the programs that start from now on.
	Env []string

	cleanups []func()
	logs     []string
}

// New starts a desktop, which lasts until Close.
func New() (*Desktop, error) {
	home, err := os.MkdirTemp("", "desktop")
	if err != nil {
		return nil, err
	}
	d := &Desktop{Home: home}
	d.OnClose(func() { _ = os.RemoveAll(home) }) // a service that is still ending may hold a file
	d.Setenv("PATH="+os.Getenv("PATH"), "HOME="+home, "XDG_RUNTIME_DIR="+home, "TMPDIR="+home, "LANG=C.UTF-8", "LANGUAGE=en",
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0")
	var line string
	if line, err = d.firstLine("Xvfb", "-displayfd", "1", "-screen", "0", "1000x900x24", "-nolisten", "tcp", "-noreset"); err == nil {
		d.Setenv("DISPLAY=:" + line)
		line, err = d.firstLine("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+filepath.Join(home, "bus"))
	}
	if err == nil {
		d.Setenv("DBUS_SESSION_BUS_ADDRESS=" + line)
		_, err = d.firstLine("openbox", "--sm-disable", "--startup", "echo ready")
	}
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, d.Output())
		d.Close()
		return nil, err
	}
	return d, nil
}

// Setenv adds NAME=value pairs to Env.
func (d *Desktop) Setenv(pairs ...string) { d.Env = append(d.Env, pairs...) }

// OnClose adds to what Close does. The last to be added comes first.
func (d *Desktop) OnClose(cleanup func()) { d.cleanups = append(d.cleanups, cleanup) }

// Close ends the programs that the desktop started, and no others.
func (d *Desktop) Close() {
	for _, cleanup := range slices.Backward(d.cleanups) {
		cleanup()
	}
	d.cleanups = nil
}

// Start runs a program, whose children end with it. ended is closed once it has ended.
func (d *Desktop) Start(program string, args ...string) (ended <-chan struct{}, err error) {
	return d.start(exec.Command(program, args...))
}

func (d *Desktop) start(command *exec.Cmd) (<-chan struct{}, error) {
	log, err := os.Create(filepath.Join(d.Home, filepath.Base(command.Path)+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Env, command.Stderr = d.Env, log
	if command.Stdout == nil {
		command.Stdout = log
	}
	ended, stop, err := startGroup(command)
	if err == nil {
		d.logs = append(d.logs, log.Name())
		d.OnClose(stop)
	}
	return ended, err
}

// OutputOf returns the end of what a program has printed.
func (d *Desktop) OutputOf(program string) string {
	output, _ := os.ReadFile(filepath.Join(d.Home, program+".log")) // one that never started printed nothing
	return strings.TrimSpace(string(output[max(0, len(output)-1000):]))
}

// Output returns the end of what each program has printed.
func (d *Desktop) Output() (all string) {
	for _, log := range d.logs {
		program := strings.TrimSuffix(filepath.Base(log), ".log")
		if output := d.OutputOf(program); output != "" {
			all += fmt.Sprintf("%s printed:\n%s\n", program, output)
		}
	}
	return all
}

// firstLine starts a program, and waits for the line that it prints when it is ready.
func (d *Desktop) firstLine(program string, args ...string) (string, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return "", err
	}
	d.OnClose(func() { read.Close() })
	command := exec.Command(program, args...)
	command.Stdout = write
	_, err = d.start(command)
	line := ""
	if err = errors.Join(err, write.Close(), read.SetReadDeadline(time.Now().Add(startTime))); err == nil {
		line, err = bufio.NewReader(read).ReadString('\n')
	}
	if err != nil {
		return "", fmt.Errorf("%s did not start: %w", program, err)
	}
	return strings.TrimSpace(line), nil
}
