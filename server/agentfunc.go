package server

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// NewAgent makes an agent of a function that writes one response: text, calls, or both. It runs
// no tool itself. Once the calls have run, it is called again with their results, and a response
// with no call ends the turn. It is called from many conversations at a time, and should stop
// when ctx ends. An error or a panic fails the turn, and the person is shown an error's text.
//
// host names where respond sends messages, such as "api.example.com"; each user is asked before a
// first message goes there. Leave it empty only if nothing leaves your server.
func NewAgent(host string, respond func(ctx context.Context, request Request, response *Response) error) Agent {
	if respond == nil {
		return Agent{}
	}
	return Agent{source: withJitter(agentFunc{host, respond})}
}

// Request is all that an agent needs for one response, so that a turn can go on after a restart.
type Request struct {
	Conversation string
	User         string // from Config.User
	// History ends with the user's message, or with a response whose calls all have a result.
	History []Message
	Tools   []OfferedTool
}

// OfferedTool describes a tool that the agent may call.
type OfferedTool struct {
	Name, Description string
	Schema            json.RawMessage // a JSON Schema of the arguments
}

// Message is a user's message, or an earlier response of the agent.
type Message struct {
	FromUser bool
	Text     string
	// Context is the JSON object that the page sent with a user's message, or nil. It is the page's claim.
	Context json.RawMessage
	Calls   []PastCall
	// State is that response's Response.State. It is empty if a crash cut the response off.
	State []byte
}

// PastCall is a call in the history, with what became of it.
type PastCall struct {
	ID, Name string // the ID is the one that the tool got, in Call
	// Arguments is what the agent wrote, or the user's edit of it. It may be invalid JSON if the call did not run.
	Arguments string
	// Result is for the model to read: the tool's output, or a sentence on why there is none.
	Result string
	// Succeeded means that the tool ran and gave no error, and Denied that the user said no. A call
	// with neither failed, was stopped, never ran, or has an unknown outcome.
	Succeeded, Denied bool
}

type agentFunc struct {
	host    string
	respond func(context.Context, Request, *Response) error
}

// storedState is how the journal holds a Response.State. Its key keeps it apart from the state
// that a provider stored, if the conversation began with one.
type storedState struct {
	State []byte `json:"agentState"`
}

func (a agentFunc) Host() string { return a.host }

func (a agentFunc) Step(ctx context.Context, request source.Request, emit func(stream.Event)) (source.Reply, error) {
	response := newResponse(emit)
	defer response.end()
	err := a.respond(ctx, publicRequest(request, tool.UserOf(ctx)), response)
	if len(response.State) == 0 {
		return source.Reply{}, err
	}
	return source.Reply{State: wire.Marshal(storedState{response.State})}, err
}

// publicRequest shares no memory with the gate, so the agent may change or keep it.
func publicRequest(request source.Request, user string) Request {
	public := Request{Conversation: request.Conversation, User: user}
	for _, t := range request.Tools {
		public.Tools = append(public.Tools, OfferedTool{t.Name, t.Description, slices.Clone(t.Schema)})
	}
	for _, m := range request.History {
		var stored storedState
		_ = json.Unmarshal(m.State, &stored) // most messages have none
		message := Message{FromUser: m.FromUser, Text: m.Text, Context: m.Context, State: stored.State}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, PastCall{
				ID: call.ID, Name: call.Name, Arguments: call.Arguments, Result: call.Result,
				Succeeded: call.Outcome == source.Ran || call.Outcome == source.Unasked, Denied: call.Outcome == source.Denied,
			})
		}
		public.History = append(public.History, message)
	}
	return public
}
