package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOverItsBudgetFailsTheBuildEvenAfterAQuickOne(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "a.wasm"), make([]byte, 2000)
	rand.Read(content)
	if err := publish(path, content, true, 1000); err != nil {
		t.Fatal(err)
	}
	if err := publish(path, content, false, 1000); err == nil || !strings.Contains(err.Error(), "over its budget of 1000") {
		t.Errorf("got %v", err)
	}
	if err := publish(path, content, false, 3000); err != nil {
		t.Error(err)
	}
	if names, _ := os.ReadDir(filepath.Dir(path)); len(names) != 3 {
		t.Errorf("wrote %v", names)
	}
}
