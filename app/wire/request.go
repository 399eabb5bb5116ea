package wire

import (
	"encoding/json"
	"slices"
)

// RequestType says what a Request asks for.
type RequestType string

// The requests, each with the fields that it uses.
const (
	Hello       RequestType = "hello"   // Version, Conversation, Token, Pages; always first
	Send        RequestType = "send"    // Text; a repeated ID is not sent twice
	Retry       RequestType = "retry"   // go on with a failed turn; no call is run again without a new answer
	Stop        RequestType = "stop"    // Turn; this is Stop, Cancel planning and Cancel remaining
	Answer      RequestType = "answer"  // Proposal, Digest, Verdicts
	AnswerHost  RequestType = "consent" // Proposal (the Consent's ID), Digest, Allow
	Edit        RequestType = "edit"    // Proposal, Digest, Call, Arguments
	Extend      RequestType = "extend"  // Proposal; the wait starts again
	Revoke      RequestType = "revoke"  // Permission
	Undo        RequestType = "undo"    // Call
	Delete      RequestType = "delete"  // erase the conversation; every tab gets an empty Snapshot
	WantEarlier RequestType = "earlier" // Before
	WantPayload RequestType = "payload" // Call, From
	WantPage    RequestType = "page"    // Entry, Page
	WantSource  RequestType = "source"  // Entry; all of a reply's Markdown
	// WantCode asks for all of a code block. From is the index of one of its parts, among the pre nodes
	// on that Page of that Entry.
	WantCode RequestType = "code"
	// WantConversations asks for the person's chats. Where the user is Anonymous, the list holds only
	// those that Conversations names.
	WantConversations RequestType = "conversations"
	// Register replaces this socket's page tools with Tools. A new socket has none. It is Acknowledged,
	// or Rejected as a whole, and then the earlier tools stay.
	Register RequestType = "register"
	// Result ends the page's Call with Text: what its tool returned or, with Failed, its error.
	Result RequestType = "result"
)

// Request is a message from the widget.
type Request struct {
	Type RequestType `json:"type"`
	// ID is chosen at random by the widget. Events that the request causes carry it as By.
	ID string `json:"id,omitempty"`

	Version int `json:"version,omitempty"`
	// Conversation is the one that a Hello opens. In a request that SaysNo it may name another of
	// the user's conversations, so that a no can be delivered after the person has left its chat.
	Conversation string `json:"conversation,omitempty"`
	Token        string `json:"token,omitempty"`

	// Pages says that the widget shows a long reply in pages.
	Pages bool `json:"pages,omitempty"`

	// Turn is the turn that a Stop or a Deny is meant for. A Stop without one ends whichever is under way.
	Turn string `json:"turn,omitempty"`

	Text string `json:"text,omitempty"`
	// Context goes with a Send. It is a JSON object in which the page says where the person is.
	Context json.RawMessage `json:"context,omitempty"`

	Proposal string `json:"proposal,omitempty"`
	// Digest is that of the Proposal or Consent as shown. An answer that allows nothing needs none.
	Digest string `json:"digest,omitempty"`
	// Verdicts has one verdict for each call that asks. With DenyAll it is empty.
	Verdicts []Verdict `json:"verdicts,omitempty"`
	// DenyAll skips every call, those that need no answer and those yet to arrive included.
	DenyAll bool `json:"denyAll,omitempty"`
	// Reason goes with DenyAll.
	Reason string `json:"reason,omitempty"`
	// SendFault goes with DenyAll too. The agent is told at once why its call could not run, and goes on.
	SendFault bool `json:"sendFault,omitempty"`
	Allow     bool `json:"allow,omitempty"`

	Call       string `json:"call,omitempty"`
	Arguments  string `json:"arguments,omitempty"` // a JSON object, as text
	Permission string `json:"permission,omitempty"`
	Before     int    `json:"before,omitempty"` // an Entry's N
	From       int    `json:"from,omitempty"`   // an index into a Call's payload
	Entry      int    `json:"entry,omitempty"`  // a reply's N
	Page       int    `json:"page,omitempty"`   // counts from 0

	Conversations []string   `json:"conversations,omitempty"`
	Tools         []PageTool `json:"tools,omitempty"`
	Failed        bool       `json:"failed,omitempty"`
}

// SaysNo reports whether the request is a Deny, a Stop or a Revoke, none of which can allow anything.
func (r Request) SaysNo() bool {
	switch r.Type {
	case Stop, Revoke:
		return true
	case AnswerHost:
		return !r.Allow
	case Answer:
		return r.DenyAll || !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Allow })
	}
	return false
}

// ReadsReply reports whether the request asks for some of a reply.
func (r Request) ReadsReply() bool {
	return r.Type == WantPage || r.Type == WantSource || r.Type == WantCode
}

// LetsAgentGoOn reports whether the request is a Deny after which the agent responds again.
func (r Request) LetsAgentGoOn() bool {
	return r.Type == Answer && r.SaysNo() &&
		(r.Reason != "" || r.SendFault || slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Reason != "" }))
}

// Scope is how long an Allow is remembered.
type Scope string

// The scopes. The zero value means once.
const (
	Once     Scope = ""
	ThisChat Scope = "chat"
	Always   Scope = "always"
)

// Verdict answers one call. The zero value denies.
type Verdict struct {
	Call     string `json:"call"`
	Allow    bool   `json:"allow"`
	Reason   string `json:"reason,omitempty"`
	Remember Scope  `json:"remember,omitempty"`
}
