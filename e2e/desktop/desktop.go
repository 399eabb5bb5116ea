// Package desktop gives a test an X display of its own, with a browser window on it and a keyboard.
//
// The browser runs as a person's does, with no automation protocol: keys come from the X server,
// which is the only way that a screen reader sees them, and the page reports what it shows.
package desktop

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/internal/desktop"
)

// Patience is how long a condition may take. It is long because it only matters when a test fails.
const Patience = 45 * time.Second

// Desktop is a private desktop that belongs to a test.
type Desktop struct {
	*desktop.Desktop

	t testing.TB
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
	Need(t, append(desktop.Programs, "xdotool")...)
	inner, err := desktop.New()
	if err != nil {
		t.Fatal(err)
	}
	d := &Desktop{Desktop: inner, t: t}
	t.Cleanup(func() {
		if t.Failed() && !d.ready {
			t.Log(d.Output())
		}
		d.Close()
	})
	return d
}

// Start runs a program until the test ends. Its children end with it.
func (d *Desktop) Start(program string, args ...string) {
	d.t.Helper()
	if _, err := d.Desktop.Start(program, args...); err != nil {
		d.t.Fatal(err)
	}
}

// Run runs a program on the desktop to its end, and returns what it printed.
func (d *Desktop) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Env = d.Env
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
