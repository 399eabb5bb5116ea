package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

const goApp = "github.com/maxence-charriere/go-app/v10"

// usesHTTP matches a line that imports or names net/http.
var usesHTTP = regexp.MustCompile(`(?m)^.*("net/http"|\bhttp\.[A-Z]).*\n`)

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
