//go:build install

// These tests build the last commit from nothing, which takes minutes:
//
//	go test -tags install -run Clone -timeout 20m ./e2e/examples

package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestAClone(t *testing.T) {
	clone, prefix := filepath.Join(t.TempDir(), "yourcall"), t.TempDir()
	run(t, command(prefix, "git", "clone", "file://"+Root(), clone))
	if built := run(t, command(clone, "git", "ls-files", "*.wasm*")); built != "" {
		t.Fatalf("a built wasm is committed: %s", built)
	}

	t.Run("go install", func(t *testing.T) {
		bin := t.TempDir()
		run(t, with(command(clone, "go", "install", "./server/cmd/yourcall"), "GOBIN="+bin))
		goCache := strings.TrimSpace(run(t, command(clone, "go", "env", "GOCACHE")))
		servesTheDemo(t, filepath.Join(bin, "yourcall"), "XDG_CACHE_HOME="+t.TempDir(), "GOCACHE="+goCache)
	})

	run(t, command(clone, "make", "install", "PREFIX="+prefix))
	run(t, command(clone, "go", "run", "./wasm/dist", "-out", prefix))
	if changed := run(t, command(clone, "git", "status", "--porcelain")); changed != "" {
		t.Errorf("building left files that git does not ignore:\n%s", changed)
	}
	check(t, os.RemoveAll(clone))

	t.Run("make install", func(t *testing.T) { servesTheDemo(t, filepath.Join(prefix, "bin", "yourcall")) })
	t.Run("release archive", func(t *testing.T) {
		binary := unpack(t, only(t, filepath.Join(prefix, "*.tar.gz")))
		version := find(`"version": "(.*)"`, read(prefix, "npm", "package.json"))[0]
		if got := run(t, command(prefix, binary, "version")); !strings.HasPrefix(got, "yourcall v"+version+" ") {
			t.Errorf("the command is %s, and the package %s", got, version)
		}
		if strings.Contains(read(binary), clone) {
			t.Error("the command holds the path that it was built in")
		}
		servesTheDemo(t, binary)
	})
}
