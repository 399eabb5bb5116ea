// Command build makes the widget's files: the wasm under a hashed name, its loader, and compressed
// copies of both. Run it from the module's root.
package main

import (
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	out := flag.String("out", "server/internal/web/assets/built", "the folder to write to")
	quick := flag.Bool("quick", false, "compress in a second, not in half a minute, to a larger size")
	names := flag.Bool("names", false, "keep the names of functions, for a profiler")
	flag.Parse()
	if err := build(*out, *quick, *names); err != nil {
		fmt.Fprintln(os.Stderr, "building the widget:", err)
		os.Exit(1)
	}
}

func build(out string, quick, names bool) error {
	wasm, err := compile(names)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(wasm)
	name := "yourcall-" + hex.EncodeToString(sum[:6]) + ".wasm"
	loader, err := bundle(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	if err := publish(filepath.Join(out, name), wasm, quick, wasmBudget); err != nil {
		return err
	}
	if err := publish(filepath.Join(out, "yourcall.js"), loader, false, loaderBudget); err != nil {
		return err
	}
	old, _ := filepath.Glob(filepath.Join(out, "yourcall-*"))
	for _, path := range old {
		if !strings.HasPrefix(filepath.Base(path), name) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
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
	return os.ReadFile(path)
}
