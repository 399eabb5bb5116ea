// Package need finds what a test needs and a machine may lack. It has no dependencies, so that any
// package's tests can use it.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the repository's folder.
func Root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..")
}

// Missing skips a test for want of something, or fails it in CI, where nothing may be missing.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("missing: %s", what)
	}
	t.Skipf("missing: %s", what)
}

// NodeModule returns the path of a package, or of a file in one, under node_modules. Node itself
// must be there too.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		Missing(t, "node, on PATH")
	}
	path := filepath.Join(Root(), "node_modules", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "node_modules/"+name+"; run .ci/install browsers")
	}
	return path
}
