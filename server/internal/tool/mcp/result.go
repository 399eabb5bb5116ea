package mcp

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// read turns a result into text for the model and the transcript.
func read(result *mcp.CallToolResult) (words.Phrase, error) {
	const maxBytes = 1 << 20
	if result.NeedsInput() {
		return words.Phrase{}, words.New("mcp.needs_input")
	}
	var parts []words.Phrase
	for _, content := range result.Content {
		parts = append(parts, asText(content))
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		parts = append(parts, words.Plain(string(structured)))
	}
	output := tool.Lines(parts...)
	if text := output.Text; len(text) > maxBytes { // the transcript never shows this far
		output = words.Plain(fmt.Sprintf("%s\n[%d bytes left out]", strings.ToValidUTF8(text[:maxBytes], ""), len(text)-maxBytes))
	}
	switch {
	case result.IsError && output.IsZero():
		return words.Phrase{}, words.New("mcp.no_reason")
	case result.IsError:
		return words.Phrase{}, tool.Failure(output)
	case output.IsZero():
		return words.New("mcp.no_output"), nil
	}
	return output, nil
}

// asText gives text as it is, and names any other content.
func asText(content mcp.Content) words.Phrase {
	switch c := content.(type) {
	case *mcp.TextContent:
		return words.Plain(c.Text)
	case *mcp.ImageContent:
		return words.Counted("mcp.content.media", len(c.Data), "type", c.MIMEType)
	case *mcp.AudioContent:
		return words.Counted("mcp.content.media", len(c.Data), "type", c.MIMEType)
	case *mcp.ResourceLink:
		return words.New("mcp.content.link", "address", c.URI)
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob == nil {
			return words.Plain(c.Resource.Text)
		}
	}
	return words.New("mcp.content.other")
}
