package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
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
	if structured, ok := result.StructuredContent.(string); ok && !repeats(structured, parts) { // see exactTransport
		parts = append(parts, words.Plain(structured))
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
		link := words.New("mcp.content.link", "address", c.URI)
		if about := strings.TrimSpace(cmp.Or(c.Title, c.Name) + "\n" + c.Description); about != "" {
			return tool.Lines(link, words.Plain(about))
		}
		return link
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob == nil {
			return words.Plain(c.Resource.Text)
		}
	}
	return words.New("mcp.content.other")
}

// repeats reports whether a text part already says all that the structured content does. Servers
// tend to copy it there, or to wrap their text in an object of one member.
func repeats(structured string, parts []words.Phrase) bool {
	whole := exactValue(structured)
	wrapper, _ := whole.(map[string]any)
	return slices.ContainsFunc(parts, func(part words.Phrase) bool {
		for _, name := range []string{"result", "content"} {
			if len(wrapper) == 1 && wrapper[name] == any(part.Text) {
				return true
			}
		}
		return reflect.DeepEqual(whole, exactValue(part.Text))
	})
}

// exactValue decodes JSON with its numbers as they were written. It is nil for any other text.
func exactValue(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); json.Valid([]byte(text)) {
		_ = decoder.Decode(&value)
	}
	return value
}
