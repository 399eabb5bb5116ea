package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

func TestTheCatalogueReadsBackWhole(t *testing.T) {
	text, err := catalogue()
	var got map[string]words.Message
	if err != nil || json.Unmarshal(text, &got) != nil || !reflect.DeepEqual(got, words.English().Messages) {
		t.Fatalf("en.json is not the English catalogue (%v):\n%s", err, text)
	}
}

func TestNoticesCoverTheWasm(t *testing.T) {
	t.Chdir("../..")
	text, err := notices(wasmProgram)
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

func TestAnUnbuiltWidgetIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := dist("dist", ""); err == nil || !strings.Contains(err.Error(), "make build") {
		t.Fatalf("got %v", err)
	}
}
