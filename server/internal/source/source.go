// Package source defines what the gate needs from the agent's side, which may be a replay, a model
// or someone else's backend.
package source

import (
	"context"
	"encoding/json"

	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Source produces the agent's side of a conversation. It keeps nothing between steps: all that
// it needs is in the request, so a turn can go on after a restart. It never runs a tool.
type Source interface {
	// Host is where a message would go, for consent. It is empty if nothing leaves the process.
	Host() string
	// Step streams one response to emit, from the calling goroutine, and returns when that is
	// over or ctx ends. Every call that began has ended by then, unless ctx ended first. An
	// error that is a words.Phrase is shown as it is, so it gives the cause and what to do.
	Step(ctx context.Context, request Request, emit func(stream.Event)) (Reply, error)
}

// Request is all that a source is told.
type Request struct {
	Conversation string
	// History ends with a person's message, or with an agent's whose calls are all settled.
	History []Message
	Tools   []Tool
	// Withhold reports that the source will not send this request's approvals, so that none of
	// its Approved calls runs. A source calls it at most once, from Step's goroutine, before it
	// sends or emits anything. why is a clause, with no capital or full stop. The response goes on
	// as usual, and later requests give those calls as Dropped. It may be nil in tests.
	Withhold func(why words.Phrase)
	// Notify puts a sentence in the transcript, such as that the history was shortened. A source calls
	// it from Step's goroutine. It may be nil in tests.
	Notify func(notice words.Phrase)
}

// Reply is what a source returns once a response is over.
type Reply struct {
	// State comes back in this response's Message: thinking blocks, signatures, reasoning.
	State json.RawMessage
	// Last ends the turn once this response's calls have run, with no further Step.
	Last bool
	// Shortfall, if set, is the sentence which says that the model refused, or that its reply was filtered
	// or cut at the token limit. An empty reply needs none: the gate sees that for itself.
	Shortfall words.Phrase
}

// Tool is a tool as it is offered to a model.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	// InPage means that the person's page declared the tool, and runs it.
	InPage bool
}

// Message is a person's message or one response of the agent.
type Message struct {
	ID       string // unique in the conversation
	FromUser bool
	Text     string
	// Context is the JSON object that the page sent with a person's message, or nil. It is the page's claim.
	Context json.RawMessage
	Calls   []Call
	// State is nil if the response was stopped or cut off by a crash.
	State json.RawMessage
}

// Outcome is how a call ended, as far as a source needs to know.
type Outcome string

// The outcomes.
const (
	Ran    Outcome = "ran"
	Failed Outcome = "failed"
	// Denied is a person's no. Reason holds theirs, if they gave one.
	Denied Outcome = "denied"
	// Dropped covers all else: malformed, stopped, retired, expired, not run, outcome unknown.
	Dropped Outcome = "dropped"
	// Unasked is a call that the other side ran by itself.
	Unasked Outcome = "unasked"
	// Approved is an allowed call that the other side is to run. A source sends the approval and
	// reports the result as a stream.CallRan. The gate records the call as started first, and
	// gives this outcome in exactly one Request; in later ones it is Ran, Failed or Dropped.
	Approved Outcome = "approved"
)

// Call is a call with its one result.
type Call struct {
	ID         string // the gate's: unique, and made of letters, digits and underscores
	ProviderID string // stream.Event.ID
	Name       string
	// Arguments is what ran if the person edited the call, and otherwise what the model wrote,
	// which for a Dropped or Denied call need not be valid JSON.
	Arguments string
	Approval  string // stream.Event.Approval

	Outcome Outcome
	Reason  string
	// Unknown marks a Dropped call that started, and so may have taken effect.
	Unknown bool
	// Result is what the model is told, for every outcome but Approved: the tool's output, or a
	// sentence on why there is none. It includes the Reason, and says so if the call was edited.
	Result string
}
