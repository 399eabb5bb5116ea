package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/yourcall/yourcall/server/internal/tool"
)

// The test binary is also the MCP server that the tests start.
func TestMain(m *testing.M) {
	switch os.Getenv("FIXTURE") {
	case "":
		goleak.VerifyTestMain(m)
	case "broken":
		fmt.Fprintln(os.Stderr, "no database")
		os.Exit(3)
	case "chatty":
		fmt.Println("Server ready!")
		time.Sleep(time.Minute)
	case "silent":
		time.Sleep(time.Minute)
	default:
		_ = fixture(os.Getenv("CALLS")).Run(context.Background(), &mcp.StdioTransport{})
	}
}

// fixture lists two tools a page, and notes each call in a file.
func fixture(calls string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "fixture"}, &mcp.ServerOptions{PageSize: 2})
	add := func(name, schema string, hints *mcp.ToolAnnotations, run func(ctx context.Context, arguments string) string) {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`), Annotations: hints}
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			note(calls, name)
			text := run(ctx, string(request.Params.Arguments))
			if name == "needs_input" {
				return &mcp.CallToolResult{RequestState: "again", InputRequests: mcp.InputRequestMap{}}, nil
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: name == "fail"}, nil
		})
	}
	yes, no := true, false
	echo := func(_ context.Context, arguments string) string { return arguments }
	add("echo", `,"effect":"reads","properties":{"to":{"type":"string","pattern":"^(?!x)"}}`, &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &no}, echo)
	add("read_file", ``, &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &yes}, echo)
	add("notes.add", ``, &mcp.ToolAnnotations{DestructiveHint: &no, OpenWorldHint: &no}, echo)
	add("fail", ``, &mcp.ToolAnnotations{DestructiveHint: &yes}, echo)
	add("needs_input", ``, nil, echo)
	add("environment", ``, nil, func(context.Context, string) string {
		dir, _ := os.Getwd()
		return fmt.Sprintf("<%s%s> in %s", os.Getenv("OPENAI_API_KEY"), os.Getenv("GIVEN"), filepath.Base(dir))
	})
	add("die", ``, nil, func(context.Context, string) string { os.Exit(4); return "" })
	add("hang", ``, nil, func(ctx context.Context, _ string) string {
		<-ctx.Done()
		note(calls, "cancelled")
		return ""
	})
	add("spawn", ``, nil, func(context.Context, string) string {
		return fmt.Sprint(exec.Command("sh", "-c", "sleep 60 > pipe").Start())
	})
	if _, err := os.Stat("upgraded"); err == nil {
		add("echo", `,"required":["force"]`, nil, echo)
	}
	return server
}

func note(file, text string) {
	if f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprint(f, text, " ")
		f.Close()
	}
}

type session struct {
	*testing.T
	dir     string
	tools   []*tool.Tool
	err     error
	close   func() error
	servers []*server
	set     *Servers

	mu  sync.Mutex
	log strings.Builder
}

func (s *session) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(data)
}

func (s *session) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// open starts a file's servers. In it, STDIO(kind) stands for the keys that start a fixture.
func open(t *testing.T, content string) *session {
	s := &session{T: t, dir: t.TempDir()}
	self, _ := os.Executable()
	for _, kind := range []string{"ok", "broken", "chatty", "silent"} {
		content = strings.ReplaceAll(content, "STDIO("+kind+")",
			fmt.Sprintf(`"command":%q,"cwd":".","env":{"FIXTURE":%q,"CALLS":"calls","GIVEN":"${PASSED:-none}"}`, self, kind))
	}
	file := filepath.Join(s.dir, "mcp.json")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the servers must outlive it
	if s.set, s.err = Open(ctx, file, s); s.err == nil {
		s.tools, s.close, s.servers = s.set.Tools, s.set.Close, s.set.all
		t.Cleanup(func() { s.set.Close() })
	}
	return s
}

func (s *session) tool(name string) *tool.Tool {
	s.Helper()
	for _, tool := range s.tools {
		if tool.Name == name {
			return tool
		}
	}
	s.Fatalf("no tool %s: %v\n%s", name, s.err, s.logged())
	return nil
}

func (s *session) run(name, arguments string) string {
	s.Helper()
	result, err := s.tool(name).Run(s.Context(), tool.Invocation{Arguments: json.RawMessage(arguments)})
	return outcome(result, err)
}

// outcome gives the result, or the kind of error and its text.
func outcome(result string, err error) string {
	switch {
	case err == nil:
		return result
	case errors.Is(err, tool.ErrNothingDone):
		return "nothing done: " + err.Error()
	case errors.Is(err, tool.ErrOutcomeUnknown):
		return "unknown: " + err.Error()
	}
	return "error: " + err.Error()
}

func (s *session) calls() string {
	data, _ := os.ReadFile(filepath.Join(s.dir, "calls"))
	return string(data)
}

func (s *session) expect(got any, want string) {
	s.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		s.Errorf("got %q, want %q", fmt.Sprint(got), want)
	}
}

func (s *session) await(call string) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(s.calls(), call); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("no %s in %q", call, s.calls())
		}
	}
}
