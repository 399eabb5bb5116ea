// Package orca runs the Orca screen reader on a private desktop, and records what it says.
package orca

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/yourcall/yourcall/internal/desktop"
)

// startTime is long because a start on a busy machine is.
const startTime = time.Minute

// Installed returns an error that says what to install, unless Orca and its desktop are there.
func Installed() error {
	for _, program := range append([]string{"orca"}, desktop.Programs...) {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not installed; Orca needs Linux, and on Debian or Ubuntu: apt-get install orca at-spi2-core %s", program, strings.Join(desktop.Packages, " "))
		}
	}
	return nil
}

// Options changes how Orca runs.
type Options struct {
	// Customizations is Python to run inside Orca. With some, braille is left on.
	Customizations string
	// DebugFile gets Orca's own log.
	DebugFile string
}

// Start runs Orca until the desktop closes, and returns once it has begun to speak. Programs that
// start on the desktop from then on show themselves to it.
//
// Orca refuses to start beside another of the same user, whatever its display. Start waits for one
// that this package started. Any other may be a person's own, so it is left alone and Start fails.
func Start(ctx context.Context, d *desktop.Desktop, o Options) (*Speech, error) {
	turn := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("yourcall-orca-%d.lock", os.Getuid())))
	if _, err := turn.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for another run's Orca to end: %w", err)
	}
	d.OnClose(func() { turn.Close() })

	socket := filepath.Join(d.Home, "speech")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	d.OnClose(func() { listener.Close() })
	speech := &Speech{}
	go speech.accept(listener)
	d.Setenv("SPEECHD_ADDRESS=unix_socket:"+socket, "ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1")

	// Reading a new page from top to bottom would race with the first keys.
	const settings = `{"general": {"sayAllOnLoad": false}, "profiles": {"default": {"profile": ["Default", "default"]}}, "pronunciations": {}, "keybindings": {}}`
	write := func(name, text string) error { return os.WriteFile(filepath.Join(d.Home, name), []byte(text), 0o600) }
	if err := errors.Join(write("user-settings.conf", settings), write("orca-customizations.py", o.Customizations)); err != nil {
		return nil, err
	}
	args := []string{"--user-prefs", d.Home}
	if o.Customizations == "" {
		args = append(args, "--disable", "braille")
	}
	if o.DebugFile != "" {
		args = append(args, "--debug-file", o.DebugFile)
	}
	ended, err := d.Start("orca", args...)
	if err != nil {
		return nil, err
	}
	for late := time.After(startTime); ; {
		if said, _ := speech.Since(0); slices.Contains(said, "Screen reader on.") {
			return speech, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-late:
			return nil, fmt.Errorf("no word came from Orca in %s (it printed %q)", startTime, d.OutputOf("orca"))
		case <-ended:
			return nil, startError(d.OutputOf("orca"))
		}
	}
}

// startError does not repeat Orca's advice to use --replace, which would end a person's screen reader.
func startError(output string) error {
	if strings.Contains(output, "already running") {
		return errors.New("another Orca is running, and is left alone; run this as another user, or in a container")
	}
	return fmt.Errorf("the screen reader ended as it started (its last line was %q)", output[strings.LastIndex(output, "\n")+1:])
}
