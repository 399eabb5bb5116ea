// Command dist writes what is released: the npm package, as a folder and as a tarball, and an
// archive of the command for this platform. Run it from the module's root, after `make build`.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/yourcall/yourcall/wasm/internal/notices"
	"github.com/yourcall/yourcall/wasm/internal/widget"
)

const commandPackage = "./server/cmd/yourcall"

// files is a folder's content by name.
type files map[string][]byte

func main() {
	out := flag.String("out", "dist", "the folder to write to")
	command := flag.String("command", "", "pack this `file` as the command, and build none")
	flag.Parse()
	if err := dist(*out, *command); err != nil {
		fmt.Fprintln(os.Stderr, "making the release:", err)
		os.Exit(1)
	}
}

func dist(out, command string) error {
	pkg, err := npmPackage()
	if err != nil {
		return err
	}
	// The package's version is that of the whole release.
	var manifest struct{ Version string }
	if err := json.Unmarshal(pkg["package.json"], &manifest); err != nil {
		return fmt.Errorf("package.json: %w", err)
	}
	release, err := commandRelease(command, manifest.Version)
	if err != nil {
		return err
	}
	if err := pkg.write(filepath.Join(out, "npm")); err != nil {
		return err
	}
	name := "yourcall-" + manifest.Version
	if err := pkg.pack(filepath.Join(out, name+".tgz"), "package"); err != nil {
		return err
	}
	name += "-" + runtime.GOOS + "-" + runtime.GOARCH
	return release.pack(filepath.Join(out, name+".tar.gz"), name)
}

func commandName() string {
	if runtime.GOOS == "windows" {
		return "yourcall.exe"
	}
	return "yourcall"
}

func commandRelease(command, version string) (files, error) {
	if command == "" {
		dir, err := os.MkdirTemp("", "yourcall-dist")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		command = filepath.Join(dir, commandName())
		build := exec.Command("go", "build", "-overlay", filepath.Join(widget.Fresh, widget.OverlayFile),
			"-trimpath", "-ldflags=-s -w -X main.version=v"+version, "-o", command, commandPackage)
		// Without cgo, the command needs no C library of a particular age.
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("go build: %w", err)
		}
	}
	release := files{}
	err := release.add("LICENSE")
	if err == nil {
		release[commandName()], err = os.ReadFile(command)
	}
	if err == nil {
		release["NOTICES.txt"], err = notices.Of(notices.Wasm, notices.Program{Path: commandPackage})
	}
	return release, err
}
