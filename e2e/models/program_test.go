package models

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/yourcall/yourcall/e2e/need"
)

// program is a model server that .ci/install has put in .cache, with a home and a port of its own.
type program struct {
	t             *testing.T
	path, address string
	env           []string
}

func find(t *testing.T, folder, name, group string) *program {
	p := &program{t: t, path: filepath.Join(need.Root(), ".cache", folder, "bin", name)}
	if _, err := os.Stat(p.path); err != nil {
		need.Missing(t, name+"; run .ci/install "+group)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p.address = free.Addr().String()
	_ = free.Close()
	// A request for another host would come here, and go no further.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s tried to reach %s", name, r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	p.env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL}
	return p
}

func (p *program) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.path, args...)
	command.Env, command.WaitDelay = p.env, 10*time.Second
	// Ollama ends its own children only if it is asked to stop.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

// serve starts the program until the test ends, and waits for a path to answer.
func (p *program) serve(ready string, args ...string) {
	p.t.Helper()
	log, err := os.Create(filepath.Join(p.t.TempDir(), "log"))
	if err != nil {
		p.t.Fatal(err)
	}
	command := p.command(p.t.Context(), args...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_, _ = command.Wait(), log.Close()
		if text, _ := os.ReadFile(log.Name()); p.t.Failed() {
			p.t.Logf("the end of %s's log:\n%s", filepath.Base(p.path), text[max(0, len(text)-3000):])
		}
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get("http://" + p.address + ready); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	p.t.Fatal("it did not start")
}
