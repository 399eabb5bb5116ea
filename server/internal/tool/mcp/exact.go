package mcp

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exactTransport gets a result's structuredContent past the SDK as the server wrote it. The SDK would
// decode its numbers as float64, which rounds a 64-bit id, so it is handed over as a string of JSON.
type exactTransport struct {
	mcp.Transport
	link *link
}

func (t exactTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return exactConnection{connection, t.link}, nil
}

type exactConnection struct {
	mcp.Connection
	link *link
}

func (c exactConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	var result map[string]json.RawMessage
	if response, ok := message.(*jsonrpc.Response); ok && json.Unmarshal(response.Result, &result) == nil {
		var version string
		if json.Unmarshal(result["protocolVersion"], &version) == nil {
			c.link.version.CompareAndSwap(nil, &version)
		}
		if structured := string(result["structuredContent"]); structured != "" && structured != "null" {
			result["structuredContent"], _ = json.Marshal(structured)
			response.Result, _ = json.Marshal(result) // it was decoded from JSON
		}
	}
	return message, err
}
