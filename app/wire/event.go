package wire

import "github.com/yourcall/yourcall/app/words"

// EventType says what an Event reports.
type EventType string

// Numbered events go to every tab of a conversation.
const (
	// Snapshot replaces all that the widget holds: State, Entries (the last page), Permissions,
	// Suggestions and Answered. Its Seq is that of the last event that it includes. If the transcript ends
	// with a reply of up to 64 KB, Text has its N and all its Sentences, for a widget that missed some.
	Snapshot EventType = "snapshot"
	// StateChanged carries State. It comes again, with the same Phase, when a proposal changes.
	StateChanged EventType = "state"
	// EntriesChanged carries Entries, each new or replacing the one with its N.
	EntriesChanged EventType = "entries"
	// TextAdded carries Text, the next part of a reply.
	TextAdded EventType = "text"
	// PermissionsChanged carries the whole list of Permissions.
	PermissionsChanged EventType = "permissions"
)

// Replies have no Seq and go to the tab that asked.
const (
	Earlier  EventType = "earlier"  // Entries: the page before Request.Before
	Payload  EventType = "payload"  // Part
	Rejected EventType = "rejected" // Problem: the request changed nothing
	Refused  EventType = "refused"  // Problem: the Hello failed, for good unless Temporary; the socket closes
	// Acknowledged answers a request that was taken but causes no other event: a repeated Send, or a
	// Stop whose turn is not under way.
	Acknowledged EventType = "acknowledged"
	// Listed carries Conversations, the latest first.
	Listed EventType = "conversations"
	// RunCall tells this tab, once, to run Call and to send a Result on the same socket.
	RunCall EventType = "run"
	// AbortCall tells the tab that runs Call that the turn was stopped. It should still send a Result.
	AbortCall EventType = "abort"
	// PageRead carries the Page of a reply that was asked for.
	PageRead EventType = "page"
	// SourceRead carries Source. It comes as often as the text has parts.
	SourceRead EventType = "source"
	// Alive is sent beside each websocket ping, which a page cannot see.
	Alive EventType = "alive"
)

// Event is a message from the server.
type Event struct {
	Type EventType `json:"type"`
	Seq  int64     `json:"seq,omitempty"`
	// By is the ID of the Request that directly caused the event, if one did.
	By string `json:"by,omitempty"`

	State         *State         `json:"state,omitempty"`
	Entries       []Entry        `json:"entries,omitempty"`
	Text          *Text          `json:"text,omitempty"`
	Permissions   []Permission   `json:"permissions,omitempty"`
	Suggestions   []Suggestion   `json:"suggestions,omitempty"`
	Part          *Part          `json:"part,omitempty"`
	Page          *ReplyPage     `json:"page,omitempty"`
	Source        *SourcePart    `json:"source,omitempty"`
	Problem       *words.Phrase  `json:"problem,omitempty"`
	Conversations []Conversation `json:"conversations,omitempty"`
	Call          *PageCall      `json:"call,omitempty"`
	// User is who the server takes the socket's user to be. It comes with a Snapshot, and with a Refused
	// if it is known.
	User string `json:"user,omitempty"`
	// Temporary comes with a Refused whose cause may pass, so that the widget should try again.
	Temporary bool `json:"temporary,omitempty"`
	// Answered lists the latest questions that were answered, oldest first.
	Answered []Answered `json:"answered,omitempty"`
}

// Answered says whose answer counted, for a widget that lost its socket after it sent one.
type Answered struct {
	Question string `json:"question"` // a Proposal's or a Consent's ID
	By       string `json:"by"`       // the Request's ID
}

// Phase is what a conversation is doing. The widget's states have the same names, and one more.
type Phase string

// The phases.
const (
	Idle            Phase = "idle"
	AwaitingConsent Phase = "awaiting_consent"
	Streaming       Phase = "streaming"
	Planning        Phase = "planning"
	AwaitingConfirm Phase = "awaiting_confirm"
	Executing       Phase = "executing"
	Cancelled       Phase = "cancelled"
	Failed          Phase = "failed"
)

// Reason is why a phase began.
type Reason string

// The reasons, each with the phase that it leads to.
const (
	Sent          Reason = "sent"           // streaming: a message or Retry starts a turn
	Retired       Reason = "retired"        // cancelled, and at once the new message's phase
	Continued     Reason = "continued"      // streaming: the agent goes on after its tools ran
	Planned       Reason = "planned"        // planning: the first tool-call chunk
	Proposed      Reason = "proposed"       // awaiting_confirm, awaiting_consent
	Edited        Reason = "edited"         // awaiting_confirm
	Expiring      Reason = "expiring"       // awaiting_confirm: the warning
	Extended      Reason = "extended"       // awaiting_confirm
	Allowed       Reason = "allowed"        // executing: an answer lets something run
	Ungated       Reason = "ungated"        // executing: no call needed an answer
	Denied        Reason = "denied"         // cancelled; after a reason, streaming follows as Continued
	ConsentDenied Reason = "consent_denied" // cancelled
	Repeated      Reason = "repeated"       // cancelled: the agent proposed a denied call again
	Expired       Reason = "expired"        // cancelled
	Stopped       Reason = "stopped"        // cancelled: Stop while streaming
	RunCancelled  Reason = "run_cancelled"  // cancelled: Stop while planning, awaiting or executing
	Replied       Reason = "replied"        // idle: no tool ran in this turn
	Finished      Reason = "finished"       // idle: a tool ran in this turn
	Error         Reason = "error"          // failed
)

// State is a phase with what belongs to it.
type State struct {
	Phase  Phase  `json:"phase"`
	Reason Reason `json:"reason,omitempty"`
	// Turn names the latest turn. It is the ID of the Send or Retry that began it, if that had one.
	Turn string `json:"turn,omitempty"`
	// Detail is the sentence for Error and Expired. In Idle it says that the reply was empty, refused
	// or cut, and a Retry is then taken.
	Detail   *words.Phrase `json:"detail,omitempty"`
	Proposal *Proposal     `json:"proposal,omitempty"` // in awaiting_confirm
	Consent  *Consent      `json:"consent,omitempty"`  // in awaiting_consent
}

// Consent asks whether a message may go to a provider's host. The message is not in the
// transcript until it is allowed.
type Consent struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	Host   string `json:"host"`
	// Text and Request are those of the Send that waits.
	Text    string `json:"text"`
	Request string `json:"request"`
	// Also lists what else goes to the host: earlier messages, the system prompt, tools, results.
	Also []words.Phrase `json:"also,omitempty"`
}

// Permission is a remembered Allow, or consent for a host.
type Permission struct {
	ID     string       `json:"id"`
	Covers words.Phrase `json:"covers"`
	Scope  Scope        `json:"scope"`
}

// Suggestion is a first message that an empty chat offers.
type Suggestion struct {
	Name string `json:"name"`
	Text string `json:"text"`
}
