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
	for name, known := range patches {
		patches[name] = patch{"another", known.apply}
		_, err := leanWorkspace(t.TempDir())
		patches[name] = known
		if err == nil || !strings.Contains(err.Error(), filepath.Join("pkg", "app", name)+" has the SHA-256 "+known.sum) {
			t.Errorf("with another %s: %v", name, err)
		}
	}
}
