package mcp

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
	"github.com/yourcall/yourcall/server/internal/wordstest"
)

func TestAHostCanReplaceEveryFailure(t *testing.T) {
	s := open(t, `{"mcpServers":{"a":{STDIO(ok)}}}`)
	failure := func(name string) string {
		_, err := s.tool(name).Run(t.Context(), tool.Invocation{Arguments: json.RawMessage(`{"own":1}`)})
		return wordstest.Capitals(words.Of(err))
	}
	s.expect(failure("fail"), `{"own":1}`)
	s.expect(failure("needs_input"), "THE TOOL ASKED FOR MORE INPUT")
	s.expect(failure("die"), `THE MCP SERVER "a" FAILED: IT STOPPED (`)
	_ = s.close()
	s.expect(failure("echo"), `THE MCP SERVER "a" HAS BEEN SHUT DOWN`)
}

func TestAHostCanReplaceTheWordsForContentThatIsNotText(t *testing.T) {
	output, err := read(&mcp.CallToolResult{Content: []mcp.Content{
		&mcp.TextContent{Text: "own {rest}"}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("12")},
	}})
	if got := wordstest.Capitals(output); err != nil || got != "own {rest}\n[image/png, 2 BYTES, LEFT OUT]" {
		t.Errorf("got %q, %v", got, err)
	}
}
