package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yourcall/yourcall/wasm/internal/widget"
)

func TestTheCheckNoticesEachKindOfSourceAndNothingElse(t *testing.T) {
	module := fstest.MapFS{
		"go.mod":               {Data: []byte("module example\n\ngo 1.26.0\n")},
		"wasm/main.go":         {Data: []byte("package main\n\nimport _ \"example/app\"\n")},
		"wasm/build/main.go":   {Data: []byte("package main\n")},
		"wasm/src/yourcall.js": {},
		"app/app_js.go":        {Data: []byte("package app\n\nimport _ \"embed\"\n\n//go:embed style.css\nvar style string\n")},
		"app/style.css":        {},
		"app/app_test.go":      {Data: []byte("package app\n")},
		"server/server.go":     {Data: []byte("package server\n")},
	}
	enter := func() {
		t.Chdir(t.TempDir())
		if err := os.CopyFS(".", module); err != nil {
			t.Fatal(err)
		}
	}
	enter()
	sources, err := hashSources()
	if err != nil {
		t.Fatal(err)
	}
	check := func(manifest widget.Manifest) error {
		if err := write(widget.Committed, nil, manifest); err != nil {
			t.Fatal(err)
		}
		return checkCommitted()
	}
	if err := check(widget.Manifest{Sources: sources, Quick: true}); err == nil || !strings.Contains(err.Error(), "-quick") {
		t.Errorf("a quick build: %v", err)
	}
	for path, stale := range map[string]bool{"wasm/build/main.go": true, "wasm/src/yourcall.js": true, "app/app_js.go": true,
		"app/style.css": true, "app/app_test.go": false, "server/server.go": false} {
		enter()
		if err := os.WriteFile(path, append(module[path].Data, '\n'), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := check(widget.Manifest{Sources: sources}); stale != (err != nil) || stale && !strings.Contains(err.Error(), "make widget") {
			t.Errorf("after a change to %s: %v", path, err)
		}
	}
}
