package notices

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoticesCoverTheWasm(t *testing.T) {
	t.Chdir("../../..")
	text, err := Of(Wasm)
	for _, want := range []string{"The Go Authors", "==== github.com/maxence-charriere/go-app/v10 v", "==== github.com/google/uuid v", "Permission is hereby granted"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the notices lack %q (%v)", want, err)
		}
	}
}

func TestAModuleWithNoLicenceStopsTheRelease(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "license.go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := legalTexts(folder); err == nil || !strings.Contains(err.Error(), "no licence file") {
		t.Fatalf("got %v", err)
	}
}
