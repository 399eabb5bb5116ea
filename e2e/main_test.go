// Package e2e tests the widget and the server together, in Chromium, with real keys.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestMain(m *testing.M) {
	code := Main(m)
	if whole := flag.Lookup("test.run").Value.String() == "" && flag.Lookup("test.skip").Value.String() == ""; code == 0 && whole {
		code = checkCoverage()
	}
	os.Exit(code)
}

// checkCoverage fails the run if the machine has a transition that no test has checked with Moved.
func checkCoverage() (code int) {
	ran := false
	Tested.Range(func(_, _ any) bool { ran = true; return false })
	if !ran {
		return 0 // there was no browser, and each test has said so
	}
	listed, err := os.ReadFile(filepath.Join(Root(), "app", "internal", "machine", "transitions.txt"))
	if err != nil {
		fmt.Println("FAIL:", err)
		return 1
	}
	for line := range strings.Lines(string(listed)) {
		if _, tested := Tested.Load(strings.TrimSpace(line)); !tested {
			fmt.Printf("FAIL: no e2e test checks the transition %s", line)
			code = 1
		}
	}
	return code
}

const (
	oneTool = "One tool proposed. Deny or allow."
	write   = `{tool: write_file, arguments: {path: out.txt, content: "hello\n"}}`
)

// play serves a script and opens the demo page.
func play(t *testing.T, script string, args ...string) (*Server, *Chat) {
	t.Helper()
	server := Serve(t, append(args, "--scenario", Script(t, script))...)
	return server, Open(t, server.URL)
}

// asking returns a chat whose dialog is open on one step of calls.
func asking(t *testing.T, calls string, args ...string) (*Server, *Chat) {
	t.Helper()
	server, chat := play(t, "steps: [{calls: ["+calls+"]}]", args...)
	chat.Send("go")
	chat.Expect(State("awaiting_confirm"), FocusOn("Deny…"), That("the count", func(l Look) bool { return l.Status != "" }))
	return server, chat
}

// scenario returns a chat whose dialog is open on a built-in scenario.
func scenario(t *testing.T, name string) (*Server, *Chat) {
	t.Helper()
	server := Serve(t)
	chat := Open(t, server.URL)
	chat.Send(name)
	chat.Expect(State("awaiting_confirm"), That("the count", func(l Look) bool { return l.Status != "" }))
	return server, chat
}

func wrote(t *testing.T, server *Server, name, want string) {
	t.Helper()
	if got, exists := server.File(name); !exists || got != want {
		t.Fatalf("%s holds %q (exists: %t), want %q", name, got, exists, want)
	}
}

func wroteNothing(t *testing.T, server *Server) {
	t.Helper()
	if content, exists := server.File("out.txt"); exists || len(server.Outbox()) > 0 {
		t.Fatalf("a tool ran: out.txt %q, outbox %q", content, server.Outbox())
	}
}

// stillAsks checks that the dialog is open and that no answer is on its way.
func stillAsks(chat *Chat, conditions ...Condition) {
	chat.Frames()
	chat.Expect(append(conditions, State("awaiting_confirm"), Armed)...)
}
