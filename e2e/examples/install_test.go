//go:build install

// `make test-install` runs these tests. They install the last commit, not the work tree.

package examples_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// pathOf returns a PATH that has only these programs.
func pathOf(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if err != nil {
			Missing(t, name)
		}
		check(t, os.Symlink(path, filepath.Join(dir, name)))
	}
	return "PATH=" + dir
}

// npmInstall returns the installed package's folder. npm has no Go, no network and an empty cache,
// so it fails if it wants any other package.
func npmInstall(t *testing.T, spec string) string {
	t.Helper()
	app := t.TempDir()
	check(t, os.WriteFile(filepath.Join(app, "package.json"), []byte("{}"), 0o600))
	// git's own scripts need the last three.
	path := pathOf(t, "node", "npm", "git", "sh", "sed", "basename", "uname")
	run(t, with(command(app, "npm", "install", spec), path,
		"npm_config_cache="+t.TempDir(), "npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false"))
	return only(t, filepath.Join(app, "node_modules", "[^.]*"))
}

// servesFromAPage loads an installed package in a page of its own, and uses it with a server.
func servesFromAPage(t *testing.T, installed string) {
	t.Helper()
	files := http.NewServeMux()
	files.Handle("/node_modules/", http.FileServer(http.Dir(filepath.Join(installed, "..", ".."))))
	site := httptest.NewServer(files)
	t.Cleanup(site.Close)
	server := Serve(t, "--allow-origin", site.URL)
	files.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`<!doctype html><html lang="en"><title>An app</title>
			<script type="module" src="/node_modules/yourcall/yourcall.js"></script><yourcall-chat server="` + server.URL + `"></yourcall-chat>`))
	})
	denyThenAllow(t, Open(t, site.URL), server.Workspace)
}

func TestInstalls(t *testing.T) {
	Chromium(t)
	clone, prefix, module := filepath.Join(t.TempDir(), "yourcall"), t.TempDir(), t.TempDir()
	run(t, command(prefix, "git", "clone", "file://"+Root(), clone))
	if built := strings.Fields(run(t, command(clone, "git", "ls-files", "*.wasm*"))); len(built) != 1 {
		t.Errorf("the committed copies of the wasm are %q, want one", built)
	}

	// The Go program comes first, so that it has only the files that git has.
	check(t, os.CopyFS(module, os.DirFS(filepath.Join(clone, "examples", "go-server"))))
	for _, name := range []string{"go.mod", "go.sum"} {
		check(t, os.WriteFile(filepath.Join(module, name), []byte(read(clone, name)), 0o600))
	}
	const yourcall = "github.com/yourcall/yourcall"
	run(t, command(module, "go", "mod", "edit", "-module=team", "-require="+yourcall+"@v0.0.0", "-replace="+yourcall+"="+clone))
	// These are the archive's settings too, so the two builds share most of their work.
	run(t, with(command(module, "go", "build", "-trimpath", "-o", "team"), "CGO_ENABLED=0"))

	run(t, command(clone, "make", "install", "dist", "PREFIX="+prefix))
	if changed := run(t, command(clone, "git", "status", "--porcelain")); changed != "" {
		t.Errorf("building changed the work tree:\n%s", changed)
	}
	dist := filepath.Join(prefix, "dist")
	check(t, os.Rename(filepath.Join(clone, "dist"), dist))
	check(t, os.RemoveAll(clone))

	t.Run("a clone", func(t *testing.T) { servesTheDemo(t, filepath.Join(prefix, "bin", "yourcall"), pathOf(t)) })

	t.Run("the archive", func(t *testing.T) {
		binary := unpack(t, only(t, filepath.Join(dist, "*.tar.gz")))
		version := find(`"version": "(.*)"`, read(dist, "npm", "package.json"))[0]
		if got := run(t, command(prefix, binary, "version")); !strings.HasPrefix(got, "yourcall v"+version+" ") {
			t.Errorf("the command is %s, and the package %s", got, version)
		}
		if strings.Contains(read(binary), clone) {
			t.Error("the command holds the path that it was built in")
		}
		servesTheDemo(t, binary, pathOf(t))
	})

	t.Run("a Go program", func(t *testing.T) {
		program := with(command(module, "./team", "-addr", "127.0.0.1:0", "-script", "invite.yaml"), pathOf(t))
		log := must(os.Create(filepath.Join(module, "log")))
		defer log.Close()
		program.Stderr = log
		printed := must(program.StdoutPipe())
		check(t, program.Start())
		defer func() {
			_ = program.Process.Signal(os.Interrupt) // it may have ended by itself
			_ = program.Wait()
		}()
		var link string
		must(fmt.Fscan(printed, &link))
		chat := Open(t, link)
		chat.TabTo("Message")
		chat.Send("Invite them.")
		chat.Expect(FocusOn("Deny"), Titled("Invite designer@example.com?"))
		before := read(log.Name())
		chat.Allow("Allow")
		chat.Expect(State("idle"), InTranscript("Allowed once"))
		if after := read(log.Name()); strings.Contains(before, " invites ") || strings.Count(after, " invites ") != 1 {
			t.Errorf("the program's log was %q before Allow, and %q after", before, after)
		}
	})

	t.Run("the npm tarball", func(t *testing.T) { servesFromAPage(t, npmInstall(t, only(t, filepath.Join(dist, "*.tgz")))) })
}

func TestInstallsWithNpmFromGit(t *testing.T) {
	installed := npmInstall(t, "git+file://"+Root())
	isThePackage(t, installed)
	servesFromAPage(t, installed)
}
