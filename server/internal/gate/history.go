package gate

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
)

// Message is one message of the model's history, without its calls. A store keeps its JSON.
type Message struct {
	N        int             `json:"n"`
	ID       string          `json:"id"`
	FromUser bool            `json:"fromUser,omitempty"`
	Text     string          `json:"text,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
	State    json.RawMessage `json:"state,omitempty"`
}

// PastCall is a call as the history needs it. One whose arguments never came has "{}".
type PastCall struct {
	Call      Call
	Arguments string
}

// history remembers what has been read of the model's history, so that a turn reads only what
// is new, however long the conversation. Sources may keep its messages: they never change in place.
type history struct {
	messages []source.Message
	ns       []int           // each one's N in the store
	unread   int             // the N of the first message that must be read
	spends   map[string]bool // the spendKey of each call that has started
}

func (h *history) changed(n int) { h.unread = min(h.unread, n) }

// call finds the latest call that has a provider's id.
func (h *history) call(providerID string) *source.Call {
	for _, message := range slices.Backward(h.messages) {
		if i := slices.IndexFunc(message.Calls, func(k source.Call) bool { return k.ProviderID == providerID }); i >= 0 {
			return &message.Calls[i]
		}
	}
	return nil
}

func (u *update) putMessage(message Message) {
	u.head.Messages = max(u.head.Messages, message.N+1)
	u.history.changed(message.N)
	for i, row := range u.out.Writes.Rows { // a message may have 16 MB, so an update stores it only once
		if put, isMessage := row.(PutMessage); isMessage && put.Message.N == message.N && !u.erased {
			u.out.Writes.Rows[i] = PutMessage{message}
			return
		}
	}
	u.write(PutMessage{message})
}

// take replaces the history from its first unread message on. count is how many messages are stored.
func (h *history) take(messages []Message, past []PastCall, count int) {
	calls := map[int][]source.Call{}
	spends := map[string]bool{}
	for _, p := range past {
		k := p.Call
		if key := k.spendKey(); key != "" && !k.Started.IsZero() {
			spends[key] = true
		}
		if k.Outcome != "" {
			calls[k.Message] = append(calls[k.Message], source.Call{
				ID: k.Call.ID, ProviderID: k.ProviderID, Name: k.Name, Arguments: p.Arguments,
				Approval: k.Approval, Outcome: k.Outcome, Reason: k.Reason, Result: k.Told,
				Unknown: k.Status == wire.Unknown,
			})
		}
	}
	if len(spends) > 0 {
		maps.Copy(spends, h.spends)
		h.spends = spends
	}
	keep, _ := slices.BinarySearch(h.ns, h.unread)
	h.messages, h.ns, h.unread = h.messages[:keep], h.ns[:keep], count
	// The lists grow in place, so that a turn copies nothing, unless another state has the next place.
	if keep == cap(h.messages) || h.messages[:keep+1][keep].ID != "" {
		h.messages, h.ns = slices.Clip(h.messages), slices.Clip(h.ns)
	}
	for _, m := range messages {
		if m.Text != "" || m.State != nil || calls[m.N] != nil {
			h.ns = append(h.ns, m.N)
			h.messages = append(h.messages,
				source.Message{ID: m.ID, FromUser: m.FromUser, Text: m.Text, Context: m.Context, Calls: calls[m.N], State: m.State})
		}
	}
}

// withApprovals returns a copy of a history in which the last message's named calls are Approved.
// That outcome is never stored, so no later request can carry it again.
func withApprovals(messages []source.Message, ids []string) []source.Message {
	if len(ids) == 0 || len(messages) == 0 {
		return slices.Clip(messages)
	}
	messages = slices.Clone(messages)
	last := &messages[len(messages)-1]
	last.Calls = slices.Clone(last.Calls)
	for i := range last.Calls {
		if k := &last.Calls[i]; slices.Contains(ids, k.ID) {
			k.Outcome, k.Result = source.Approved, ""
		}
	}
	return messages
}
