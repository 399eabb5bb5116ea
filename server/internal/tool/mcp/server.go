package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/server/internal/tool"
)

// server is an entry of the file, connected when a call needs it.
type server struct {
	*entry
	logger  *log.Logger
	offered []*mcp.Tool // at the first start

	life    context.Context
	end     context.CancelFunc
	turn    chan struct{} // held while link is read or replaced
	link    *link
	running sync.WaitGroup // links that are not wholly gone
}

func newServer(e *entry, logger *log.Logger) *server {
	s := &server{entry: e, logger: logger, turn: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *server) close() {
	s.end()
	s.turn <- struct{}{} // no start is under way, and none can follow
	<-s.turn
	s.running.Wait()
}

// connected returns a link that was alive a moment ago, and starts the server if need be.
func (s *server) connected(ctx context.Context) (*link, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.life.Err() != nil {
		return nil, fmt.Errorf("the MCP server %q has been shut down", s.name)
	}
	if s.link == nil || s.link.life.Err() != nil {
		link, err := s.connect(ctx)
		if err != nil {
			return nil, fmt.Errorf("the MCP server %q did not start: %w", s.name, err)
		}
		s.link = link
	}
	return s.link, nil
}

// call sends a call once. Whatever goes wrong, it is not sent again. Its error says whether the
// call was never sent, or has no reply; any other is the server's own answer.
func (s *server) call(ctx context.Context, offer *mcp.Tool, arguments json.RawMessage) (string, error) {
	link, err := s.connected(ctx)
	switch {
	case ctx.Err() != nil:
		return "", tool.Stopped(ctx)
	case err != nil:
		return "", tool.NothingDone(err)
	case !slices.ContainsFunc(link.tools, func(now *mcp.Tool) bool { return same(now, offer) }):
		return "", tool.NothingDone(fmt.Errorf("the MCP server %q came back with %s changed or gone, so nothing ran; restart yourcall", s.name, offer.Name))
	}
	var sent delivery
	result, err := within(sent.watch(ctx), s.timeout, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return link.session.CallTool(ctx, &mcp.CallToolParams{Name: offer.Name, Arguments: arguments})
	})
	var answer *jsonrpc.Error
	switch {
	case err == nil:
		return read(result)
	case ctx.Err() != nil:
		return "", tool.Interrupted(ctx)
	case errors.As(err, &answer) && answer.Code != undelivered:
		return "", fmt.Errorf("the MCP server %q answered: %s", s.name, answer.Message)
	case sent.refused.Load():
		return "", tool.NothingDone(fmt.Errorf("the MCP server %q did not take the call, so nothing ran: %w", s.name, link.abandon(err)))
	}
	return "", tool.OutcomeUnknown(fmt.Errorf("the MCP server %q failed: %w; the call may or may not have taken effect", s.name, link.abandon(err)))
}

// undelivered is the code that the SDK gives its own error when a request fails in transport.
const undelivered = -32005

func same(a, b *mcp.Tool) bool {
	return a.Name == b.Name && reflect.DeepEqual(a.InputSchema, b.InputSchema) && reflect.DeepEqual(a.Annotations, b.Annotations)
}

// read turns a result into text for the model and the transcript.
func read(result *mcp.CallToolResult) (string, error) {
	const most = 1 << 20
	if result.NeedsInput() {
		return "", errors.New("the tool asked for more input, which yourcall cannot give")
	}
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, asText(content))
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		parts = append(parts, string(structured))
	}
	text := strings.Join(parts, "\n")
	if len(text) > most {
		text = fmt.Sprintf("%s\n[%d bytes left out]", strings.ToValidUTF8(text[:most], ""), len(text)-most)
	}
	switch {
	case result.IsError && text == "":
		return "", errors.New("the tool failed and gave no reason")
	case result.IsError:
		return "", errors.New(text)
	case text == "":
		return "The tool finished with no output.", nil
	}
	return text, nil
}

func asText(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ImageContent:
		return fmt.Sprintf("[%s, %d bytes, left out]", c.MIMEType, len(c.Data))
	case *mcp.AudioContent:
		return fmt.Sprintf("[%s, %d bytes, left out]", c.MIMEType, len(c.Data))
	case *mcp.ResourceLink:
		return "[link to " + c.URI + "]"
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob == nil {
			return c.Resource.Text
		}
	}
	return "[content that is not text, left out]"
}
