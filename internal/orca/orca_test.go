package orca

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/internal/desktop"
)

func TestAMissingOrcaSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Installed(); err == nil || !strings.Contains(err.Error(), "apt-get install orca") {
		t.Errorf("got %v", err)
	}
}

// The stand-in refuses as Orca does beside another, and prints how it was started.
func TestARunningOrcaIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a desktop needs Linux")
	}
	d := &desktop.Desktop{Home: t.TempDir()}
	defer d.Close()
	const script = "#!/bin/sh\necho \"[$*] Another screen reader process is already running for this session. Run orca --replace.\"\nexit 1\n"
	if err := os.WriteFile(filepath.Join(d.Home, "orca"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", d.Home)
	t.Setenv("TMPDIR", d.Home)
	_, err := Start(t.Context(), d, Options{})
	if err == nil || !strings.Contains(err.Error(), "is left alone") || strings.Contains(err.Error(), "--replace") {
		t.Errorf("got %v", err)
	}
	if got := d.OutputOf("orca"); !strings.HasPrefix(got, "[--user-prefs "+d.Home+" --disable braille]") {
		t.Errorf("Orca was started as %q", got)
	}
}
