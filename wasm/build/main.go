// Command build makes the widget: the wasm and its loader, both in brotli, and the texts that the
// npm package needs. Run it from the module's root.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/yourcall/yourcall/wasm/internal/notices"
	"github.com/yourcall/yourcall/wasm/internal/widget"
)

func main() {
	quick := flag.Bool("quick", false, "compress in a second, not in half a minute, to a larger size")
	names := flag.Bool("names", false, "keep the names of functions, for a profiler")
	committed := flag.Bool("committed", false, "write the copy that is committed, in place of "+widget.Fresh)
	check := flag.Bool("check", false, "build nothing, and fail unless the committed copy is of today's sources")
	flag.Parse()
	var err error
	switch {
	case *check:
		err = checkCommitted()
	case *committed:
		err = buildCommitted(*quick)
	default:
		err = buildFresh(*quick, *names)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "widget:", err)
		os.Exit(1)
	}
}

// buildFresh also writes the overlay, so that a program can embed this widget while the work tree
// stays as it is.
func buildFresh(quick, names bool) error {
	if err := build(widget.Fresh, widget.Manifest{Quick: quick}, names); err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for _, name := range []string{widget.LoaderFile, widget.WasmFile, widget.ManifestFile} {
		replace[filepath.Join(root, widget.Committed, name)] = filepath.Join(root, widget.Fresh, name)
	}
	return os.WriteFile(filepath.Join(widget.Fresh, widget.OverlayFile), literal(map[string]any{"Replace": replace}), 0o644)
}

func build(out string, manifest widget.Manifest, names bool) error {
	wasm, err := compile(names)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(wasm)
	manifest.Wasm = fmt.Sprintf("yourcall-%x.wasm", sum[:6])
	loader, err := bundle(manifest.Wasm)
	if err != nil {
		return err
	}
	files := map[string][]byte{widget.LoaderFile: compress(loader, false)}
	files[widget.WasmFile] = compressWasm(wasm, &manifest, widget.Committed, widget.Fresh)
	if err := checkBudgets(files, manifest.Quick); err != nil {
		return err
	}
	if files[widget.CatalogueFile], err = catalogue(); err != nil {
		return err
	}
	if files[widget.NoticesFile], err = notices.Of(notices.Wasm); err != nil {
		return err
	}
	return write(out, files, manifest)
}

// write leaves a folder without its manifest until the rest is there, so that a build that was cut
// short is not taken for a whole one.
func write(out string, files map[string][]byte, manifest widget.Manifest) error {
	last := filepath.Join(out, widget.ManifestFile)
	if err := errors.Join(os.MkdirAll(out, 0o755), os.RemoveAll(last)); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(out, name), content, 0o644); err != nil {
			return err
		}
	}
	text, _ := json.MarshalIndent(manifest, "", "  ") // only strings and a bool
	return os.WriteFile(last, append(text, '\n'), 0o644)
}

func compile(names bool) ([]byte, error) {
	dir, err := os.MkdirTemp("", "yourcall-wasm")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	workspace, err := leanWorkspace(dir)
	if err != nil {
		return nil, err
	}
	path, link := filepath.Join(dir, "app.wasm"), "-ldflags=-w -buildid="
	if !names {
		link += " -s"
	}
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-mod=readonly", link, "-o", path, "./wasm")
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOWORK="+workspace), os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return joinData(wasm)
}
