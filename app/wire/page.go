package wire

import "encoding/json"

// Limits on what a page may register and return.
const (
	MaxPageTools       = 64        // tools in one Register request
	MaxPageToolBytes   = 256 << 10 // all their declarations, as JSON
	MaxPageResultBytes = 1 << 20   // the Text of a Result request; the agent gets no more
)

// PageTool is a tool that the page declares, and runs itself.
type PageTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	// Effect is one of the effects. The server refuses any other word.
	Effect Effect `json:"effect,omitempty"`
	// Sentence is a template, such as "Open order {order}".
	Sentence string `json:"sentence,omitempty"`
	// Target names the argument that a permission is tied to.
	Target string `json:"target,omitempty"`
	// Prose names the arguments that a screen reader reads as they are.
	Prose []string `json:"prose,omitempty"`
}

// PageCall is a call that the gate has allowed, for one tab to run.
type PageCall struct {
	ID        string `json:"id"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"` // a JSON object, as text
}
