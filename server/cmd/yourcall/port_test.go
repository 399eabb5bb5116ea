package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/wire"
)

func TestATabFindsItsWaitingQuestionAfterARestart(t *testing.T) {
	data := t.TempDir()
	first := startServer(t, "--data", data)
	before := first.proposing("chat")
	if code, _, stderr := runCommand("serve", "--data", data); code != 1 { // it must not save its own port
		t.Fatalf("a second server: exit %d, %s", code, stderr)
	}
	first.kill()

	if second := startServer(t, "--data", data); second.url != first.url {
		t.Fatalf("the server moved from %s to %s", first.url, second.url)
	}
	after := first.open("chat")
	if after.State.Phase != wire.AwaitingConfirm || after.State.Proposal.Digest != before.State.Proposal.Digest {
		t.Fatalf("the tab finds %+v", after.State)
	}
	after.Post(before.Allow(wire.Once))
	after.Reach(wire.Idle)
	if _, err := os.Stat(filepath.Join(data, "workspace", "NOTES.md")); err != nil {
		t.Error(err)
	}
}

func TestTheLastPortIsOnlyAHint(t *testing.T) {
	data := t.TempDir()
	// open listens, and returns the port and how to free it.
	open := func(addr, stored string) (string, func() error) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(data, portFile), []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
		listener, err := listen(addr, data)
		if err != nil {
			t.Fatalf("with %q stored: %v", stored, err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		host, port, _ := net.SplitHostPort(listener.Addr().String())
		if host != "127.0.0.1" {
			t.Errorf("with %q stored, it listens on %s", stored, host)
		}
		return port, listener.Close
	}
	last, free := open("", "")
	for _, stored := range []string{last, "0", "-1", "1023", "65536", "http", "\x00\xff", "0.0.0.0:" + last, strings.Repeat("9", 100)} {
		if port, _ := open("", stored); port == stored {
			t.Errorf("it took port %s", port)
		}
	}
	_ = free()
	port, free := open("", " "+last+"\r\n")
	if port != last {
		t.Errorf("it took port %s, though %s is free", port, last)
	}
	other, freeOther := open("", "")
	_, _ = free(), freeOther()
	if port, _ := open("127.0.0.1:"+other, last); port != other {
		t.Errorf("it took port %s, though --addr names %s", port, other)
	}
}

func TestAPortThatCannotBeSavedDoesNotStopTheServer(t *testing.T) {
	data := t.TempDir()
	if err := os.Mkdir(filepath.Join(data, portFile), 0o700); err != nil {
		t.Fatal(err)
	}
	startServer(t, "--data", data).open("chat")
}
