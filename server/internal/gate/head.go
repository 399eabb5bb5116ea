package gate

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Head is the part of a conversation that is stored again with each change. A store keeps its JSON.
type Head struct {
	Phase   wire.Phase    `json:"phase"`
	Reason  wire.Reason   `json:"reason,omitempty"`
	Detail  *words.Phrase `json:"detail,omitempty"`
	Consent *wire.Consent `json:"consent,omitempty"`

	// ConsentContext is the page's context for the message that Consent holds back.
	ConsentContext json.RawMessage `json:"consentContext,omitempty"`

	// Entries and Messages count the transcript and the model's history.
	Entries  int `json:"entries"`
	Messages int `json:"messages"`
	// Reply is set while text is added to a reply entry.
	Reply *reply `json:"reply,omitempty"`
	Turn  turn   `json:"turn"`
	Step  *step  `json:"step,omitempty"`
	// Remote and Stopping are the IDs of a State's remote and stopping calls, filled in for the store.
	Remote   []string `json:"remote,omitempty"`
	Stopping []string `json:"stopping,omitempty"`

	TurnName string          `json:"turnName,omitempty"`
	Answered []wire.Answered `json:"answered,omitempty"`
	// Withdrawn has the IDs of Sends and Retries that were stopped before they began a turn.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// Resting reports whether no turn is under way. The head of a conversation that is not stored has no phase.
func (h Head) Resting() bool {
	return h.Phase == "" || h.Phase == wire.Idle || h.Phase == wire.Cancelled || h.Phase == wire.Failed
}

// OpenCalls returns the IDs of the calls that Restore needs.
func (h Head) OpenCalls() []string {
	ids := slices.Concat(h.Remote, h.Stopping)
	if h.Step != nil {
		ids = append(ids, h.Step.CallIDs...)
	}
	return ids
}

// OpenReply reports whether a reply was arriving, and which message of the history it belongs to.
func (h Head) OpenReply() (message int, open bool) {
	if h.Reply == nil || h.Step == nil {
		return 0, false
	}
	return h.Step.Message, true
}

// Stored is what a State is made from. A conversation that has not begun has only the first three.
type Stored struct {
	ID, Owner   string
	Permissions []Permission

	Head Head
	// Calls has the head's OpenCalls by their IDs.
	Calls map[string]OpenCall
	// ReplyText and ReplyMessage are what is stored of the head's OpenReply.
	ReplyText    []string
	ReplyMessage Message
}

// OpenCall is a call's record with the first page of its payload.
type OpenCall struct {
	Call   Call
	Pieces []wire.Piece
}

func (open OpenCall) restore() *Call {
	open.Call.inline = open.Pieces[:fit(open.Pieces, wire.InlineBytes)]
	return &open.Call
}

// Restore makes a state, whose first command must be Opened. seed is a secret that is never used twice.
func Restore(rules *Rules, stored Stored, seed string) (State, error) {
	s := State{head: stored.Head, rules: rules, id: stored.ID, owner: stored.Owner, permissions: stored.Permissions, seed: seed}
	h := &s.head
	if h.Phase == "" {
		h.Phase = wire.Idle
	}
	if h.Step == nil && (h.Phase == wire.AwaitingConfirm || h.Reply != nil) {
		return State{}, ErrDamaged
	}
	calls := func(ids []string) (all []*Call) {
		for _, id := range ids {
			all = append(all, stored.Calls[id].restore())
		}
		return all
	}
	s.remote, s.stopping, h.Remote, h.Stopping = calls(h.Remote), calls(h.Stopping), nil, nil
	if h.Step = h.Step.clone(); h.Step != nil {
		h.Step.calls, h.Step.message = calls(h.Step.CallIDs), stored.ReplyMessage
	}
	if h.Reply != nil {
		h.Reply = &reply{N: h.Reply.N, Kind: h.Reply.Kind}
		for _, part := range stored.ReplyText {
			h.Reply.shown = h.Reply.shown.with(part)
		}
	}
	return s, nil
}

// Owner is the user whose conversation it is.
func (s State) Owner() string { return s.owner }

// Begun reports whether there is anything to keep of the conversation.
func (s State) Begun() bool { return s.head.Reason != "" || len(s.head.Withdrawn) > 0 }

// busy reports whether the conversation's phase depends on work that is under way.
func (s State) busy() bool {
	switch s.head.Phase {
	case wire.Streaming, wire.Planning, wire.Executing:
		return true
	case wire.AwaitingConfirm:
		return !s.head.Step.Complete
	}
	return false
}

// unsettled reports whether the stored conversation counts on a server that is at work on it.
func (s State) unsettled() bool { return s.busy() || len(s.stopping) > 0 }

func (s State) storedHead() *Head {
	h := s.head
	h.Remote, h.Stopping = callIDs(s.remote), callIDs(s.stopping)
	return &h
}

func (u *update) storedWake() time.Time {
	if u.unsettled() {
		return AtOnce
	}
	return u.deadlineAt()
}
