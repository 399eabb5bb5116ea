package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheKnownGoAppIsPatched(t *testing.T) {
	if _, err := leanWorkspace(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"http.go", "resource.go"} {
		known := patched[name]
		patched[name] = "another"
		_, err := leanWorkspace(t.TempDir())
		patched[name] = known
		if err == nil || !strings.Contains(err.Error(), filepath.Join("pkg", "app", name)+" has the SHA-256 "+known) {
			t.Errorf("with another %s: %v", name, err)
		}
	}
}
