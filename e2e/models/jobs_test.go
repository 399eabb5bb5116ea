package models

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/wire"
)

// mainJob has the model propose a call three times, for a Deny, a Deny with a reason and an Allow.
func mainJob(c *chat) {
	propose := func() {
		c.send("Write a note")
		c.expect(wire.AwaitingConfirm, "I will write it.")
	}
	propose()
	c.answer(wire.Verdict{})
	c.expect(wire.Cancelled, "")
	propose()
	c.answer(wire.Verdict{Reason: "Not yet"})
	c.wait() // the turn is cancelled, and then goes on with the reason
	c.expect(wire.Idle, closing)
	propose()
	c.expectRuns(0)
	if _, written := c.server.File("note.txt"); written {
		c.Fatal("the file was written before an Allow")
	}
	c.answer(wire.Verdict{Allow: true})
	c.expect(wire.Idle, closing)
	c.expectRuns(1)
	if content, _ := c.server.File("note.txt"); content != "hello" {
		c.Errorf("the file holds %q", content)
	}
}

// overflow has the model read a file that is several times its context, and then goes on with the chat.
func overflow(c *chat) {
	const notice = "context.results_cut"
	write(c.T, filepath.Join(c.server.Workspace, "big.log"), strings.Repeat("The service started and stopped again.\n", 1500))
	if c.send("Read the log"); c.state.Proposal != nil {
		c.answer(wire.Verdict{Allow: true})
	}
	if c.expect(wire.Idle, closing); !strings.Contains(c.frames, notice) {
		c.Error("the person was not told")
	}
	c.server.Restart()
	c.connect()
	c.send("Say hello")
	if c.expect(wire.Idle, "Hello there."); strings.Contains(c.frames, notice) {
		c.Error("the size was not kept through the restart")
	}
	c.expectRuns(1)
}

// oddSchemas returns the flags for a tool whose schema these servers refuse as it stands.
func oddSchemas(t *testing.T) []string {
	odd := mcp.NewServer(&mcp.Implementation{Name: "odd"}, nil)
	schema := json.RawMessage(`{"type":"object","properties":{"anything":true,"code":{"type":"string","pattern":"[A-Z]+"}}}`)
	odd.AddTool(&mcp.Tool{Name: "odd", InputSchema: schema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return odd }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(site.Close)
	file := filepath.Join(t.TempDir(), "mcp.json")
	write(t, file, fmt.Sprintf(`{"mcpServers":{"odd":{"url":%q}}}`, site.URL))
	return []string{"--mcp", file}
}
