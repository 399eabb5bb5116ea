package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/wasm/internal/widget"
)

func buildCommitted(quick bool) error {
	sources, err := hashSources()
	if err != nil {
		return err
	}
	return build(widget.Committed, widget.Manifest{Quick: quick, Sources: sources}, false)
}

// checkCommitted also vouches for the size budgets: they are among the sources, and only a build
// that keeps to them writes a manifest.
func checkCommitted() error {
	const advice = "run `make widget` and commit " + widget.Committed
	sources, err := hashSources()
	if err != nil {
		return err
	}
	switch manifest, err := widget.ReadManifest(widget.Committed); {
	case err != nil:
		return fmt.Errorf("%w; %s", err, advice)
	case manifest.Sources != sources:
		return fmt.Errorf("the committed widget was built from other sources than these, so Go programs and npm installs from git would get an old one; %s", advice)
	case manifest.Quick:
		return fmt.Errorf("the committed widget was compressed with -quick; %s", advice)
	}
	return nil
}

// listSources makes `go list` print this module's files, and the versions of other modules.
const listSources = `{{with .Module}}{{if .Main}}
{{range $.GoFiles}}file {{$.Dir}}/{{.}}
{{end}}{{range $.EmbedFiles}}file {{$.Dir}}/{{.}}
{{end}}{{else}}module {{.Path}} {{.Version}}{{end}}{{end}}`

// hashSources covers the wasm, the loader and this command. It leaves out the version of Go, so
// that any machine gets the same hash.
func hashSources() (string, error) {
	root, err := os.Getwd()
	if err != nil {
		return "", err
	}
	var sources []string
	for _, program := range [][]string{{"./wasm", "GOOS=js", "GOARCH=wasm"}, {"./wasm/build", "GOOS=linux", "GOARCH=amd64"}} {
		list := exec.Command("go", "list", "-deps", "-f", listSources, program[0])
		list.Env, list.Stderr = append(os.Environ(), program[1:]...), os.Stderr
		output, err := list.Output()
		if err != nil {
			return "", fmt.Errorf("go list: %w", err)
		}
		sources = append(sources, strings.Split(filepath.ToSlash(string(output)), "\n")...)
	}
	for i, source := range sources {
		sources[i] = strings.Replace(source, filepath.ToSlash(root)+"/", "", 1)
	}
	scripts, _ := filepath.Glob("wasm/src/*.js") // the pattern is well formed
	for _, path := range scripts {
		sources = append(sources, "file "+filepath.ToSlash(path))
	}
	slices.Sort(sources)
	hash := sha256.New()
	for _, source := range slices.Compact(sources) {
		var content []byte
		if path, isFile := strings.CutPrefix(source, "file "); isFile {
			if content, err = os.ReadFile(path); err != nil {
				return "", err
			}
		}
		fmt.Fprintf(hash, "%s %x\n", source, sha256.Sum256(content))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
