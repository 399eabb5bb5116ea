package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

const goApp = "github.com/maxence-charriere/go-app/v10"

// usesHTTP matches a line that imports or names net/http.
var usesHTTP = regexp.MustCompile(`(?m)^.*("net/http"|\bhttp\.[A-Z]).*\n`)

// patched holds the SHA-256 of each file of go-app's pkg/app that the build changes, as of v10.1.11.
var patched = map[string]string{
	"http.go":     "0601189a9f611378e9b24ab4bdf42780a03cbf95c1bbebd4171b523ddbe9a32d",
	"resource.go": "6b52ab4ec2f4171d403384bffe159e9ec22699933e768ef5868f2851a1b84baa",
}

// checkPatched refuses a go-app whose files are not those that the patch was written for. In any
// other, the patch might still compile and yet cut code that the browser needs.
func checkPatched(folder string) error {
	for _, name := range slices.Sorted(maps.Keys(patched)) {
		path := filepath.Join(folder, name)
		content, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("cannot patch go-app: %w", err)
		}
		if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != patched[name] {
			return fmt.Errorf("cannot patch go-app: %s has the SHA-256 %s, but the patch was written for %s. "+
				"If you upgraded go-app, check that the patch in wasm/build/goapp.go still cuts only its HTTP server, and put the new sum there. "+
				"If not, `go mod verify` says whether the module cache is damaged", path, sum, patched[name])
		}
	}
	return nil
}

// leanWorkspace writes a Go workspace in dir, in which go-app lacks its HTTP server, and returns the
// path of its go.work. go-app keeps that server in the same package as its components. A browser
// never calls it, but the linker must keep all that net/http and crypto/tls initialise, which is a
// fifth of the download.
func leanWorkspace(dir string) (string, error) {
	root, err := os.Getwd()
	if err != nil {
		return "", err
	}
	found, err := exec.Command("go", "mod", "download", "-json", goApp).Output()
	var module struct{ Dir string }
	if err := errors.Join(err, json.Unmarshal(found, &module)); err != nil {
		return "", fmt.Errorf("cannot find go-app's source: %w\n%s", err, found)
	}
	if err := checkPatched(filepath.Join(module.Dir, "pkg", "app")); err != nil {
		return "", err
	}
	lean := filepath.Join(dir, "go-app")
	if err := os.CopyFS(filepath.Join(lean, "pkg"), os.DirFS(filepath.Join(module.Dir, "pkg"))); err != nil {
		return "", err
	}
	app, work := filepath.Join(lean, "pkg", "app"), filepath.Join(dir, "go.work")
	resources, err := os.ReadFile(filepath.Join(app, "resource.go"))
	return work, errors.Join(err,
		os.WriteFile(filepath.Join(app, "resource.go"), usesHTTP.ReplaceAll(resources, nil), 0o644),
		os.WriteFile(filepath.Join(app, "http.go"), []byte("package app\n\ntype Handler struct{}\n"), 0o644),
		os.WriteFile(filepath.Join(lean, "go.mod"), []byte("module "+goApp+"\n\ngo 1.23.0\n"), 0o644),
		os.WriteFile(work, fmt.Appendf(nil, "go 1.26.0\n\nuse %q\nuse ./go-app\n", root), 0o644))
}
