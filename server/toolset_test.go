package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server"
)

// mcpFile starts an MCP server with the tool "greet", and writes a file in dir that names it.
func mcpFile(t *testing.T, dir string) string {
	t.Helper()
	greeter := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	mcp.AddTool(greeter, &mcp.Tool{Name: "greet"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello"}}}, nil, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return greeter }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(site.Close)
	path := filepath.Join(dir, "mcp.json")
	if err := os.WriteFile(path, fmt.Appendf(nil, `{"mcpServers": {"greeter": {"url": %q}}}`, site.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnMCPToolRunsAfterAnAllow(t *testing.T) {
	url := mount(t, server.Config{Agent: calling("greet", ""), User: tokenIsUser, MCP: mcpFile(t, t.TempDir())})
	chat := sendUntil(t, url, wire.AwaitingConfirm)
	chat.Post(chat.Allow(wire.Once))
	chat.Reach(wire.Idle)
	if result := chat.Steps()[0].Result; result != "Hello" {
		t.Errorf("the result is %q", result)
	}
}

func TestTheBuiltinToolsComeOnlyWithAWorkspace(t *testing.T) {
	for _, workspace := range []*server.Workspace{nil, {}} {
		offered := make(chan []server.OfferedTool, 1)
		agent := server.NewAgent("", func(_ context.Context, request server.Request, response *server.Response) error {
			offered <- request.Tools
			response.Text("Hi")
			return nil
		})
		sendUntil(t, mount(t, server.Config{Agent: agent, User: tokenIsUser, Workspace: workspace}), wire.Idle)
		found := slices.ContainsFunc(<-offered, func(tool server.OfferedTool) bool { return tool.Name == "write_file" })
		if found != (workspace != nil) {
			t.Errorf("with the workspace %v, write_file is offered: %v", workspace, found)
		}
	}
}

func TestTheMCPFileIsOutOfTheToolsReach(t *testing.T) {
	dir := t.TempDir()
	url := mount(t, server.Config{
		Agent: calling("read_file", `{"path":"mcp.json"}`), User: tokenIsUser, Workspace: &server.Workspace{Dir: dir}, MCP: mcpFile(t, dir),
	})
	if problem := sendUntil(t, url, wire.AwaitingConfirm).State.Proposal.Calls[0].Problem; problem == nil || !strings.Contains(problem.Text, "outside the workspace") {
		t.Errorf("the problem is %v", problem)
	}
}

func TestAFailedStartGivesTheDataFolderUp(t *testing.T) {
	config := server.Config{Data: t.TempDir(), Agent: server.ReplayBuiltin(), User: server.LocalUser, MCP: mcpFile(t, t.TempDir())}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := server.NewContext(ended, config); err == nil {
		t.Fatal("the start outlived its context")
	}
	handler, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	defer handler.Close()
	if _, err := server.New(config); !errors.Is(err, server.ErrDataInUse) {
		t.Errorf("a second handler got %v", err)
	}
}
