// Package released_test checks that what was written against the last release, and what was stored
// with it, still works. The release's own command made the files in testdata:
//
//	YOURCALL_BIN=the/release/yourcall go test ./e2e/released -run 'Journal|Unchanged' -record
package released_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

const release = "15f16ac"

var record = flag.Bool("record", false, "write testdata with the command in YOURCALL_BIN")

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns a command's output. Words before the command's name that hold = are its environment.
func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	env := os.Environ()
	for strings.Contains(words[0], "=") {
		env, words = append(env, words[0]), words[1:]
	}
	var log bytes.Buffer
	c := exec.Command(words[0], words[1:]...)
	c.Dir, c.Env, c.Stderr = dir, env, &log
	output, err := c.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", c, err, output, &log)
	}
	return string(output)
}

// sources returns a new folder that holds some paths of the release, or all of it.
func sources(t *testing.T, paths ...string) string {
	t.Helper()
	if exec.Command("git", "-C", Root(), "cat-file", "-e", release+"^{commit}").Run() != nil {
		Missing(t, "the commit "+release+"; use a clone with its whole history")
	}
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "release.tar")
	run(t, Root(), append([]string{"git", "archive", "-o", archive, release}, paths...)...)
	run(t, dir, "tar", "-xf", archive)
	return dir
}

// serve starts the command on a data folder, and returns its host and a function that stops it cleanly.
func serve(t *testing.T, data string, args ...string) (host string, stop func()) {
	t.Helper()
	var log bytes.Buffer
	c := exec.Command(Binary(t), append([]string{"serve", "--addr", "127.0.0.1:0", "--data", data}, args...)...)
	c.Env, c.Stderr = append(os.Environ(), "OPENAI_API_KEY=test-key"), &log
	output := must(c.StdoutPipe())
	check(t, c.Start())
	stop = sync.OnceFunc(func() {
		_ = c.Process.Signal(os.Interrupt) // it may have ended by itself
		if err := c.Wait(); err != nil {
			t.Errorf("the server: %v\n%s", err, &log)
		}
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	return strings.Split(line, "/")[2], stop
}

// recorded returns a JSON file of testdata, after replacing it with today's value under -record.
func recorded[T any](t *testing.T, name string, today T) (then T) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *record {
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, append(must(json.MarshalIndent(today, "", " ")), '\n'), 0o644))
	}
	check(t, json.Unmarshal(must(os.ReadFile(path)), &then))
	return then
}
