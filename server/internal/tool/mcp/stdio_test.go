//go:build unix

package mcp

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// The server's own child holds a pipe open, which ends exactly when that child does.
func TestClosingEndsAServersChildren(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	name := filepath.Join(s.dir, "pipe")
	if err := syscall.Mkfifo(name, 0o600); err != nil || s.run("spawn", `{}`) != "<nil>" {
		t.Fatal("no child: ", err)
	}
	pipe, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	_ = s.close()
	_ = pipe.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Error("it lives on: ", err)
	}
}
