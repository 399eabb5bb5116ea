package gate

import (
	"slices"

	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
)

// history remembers what has been read of the model's history, so that a turn reads only what
// is new, however long the conversation.
type history struct {
	messages []source.Message
	ns       []int           // each one's N in the journal
	fresh    int             // the N of the first message that must be read
	spends   map[string]bool // the spendKey of each call that has started
}

func (h *history) changed(n int) { h.fresh = min(h.fresh, n) }

// call finds the latest call that has a provider's id.
func (h *history) call(providerID string) *source.Call {
	for _, message := range slices.Backward(h.messages) {
		if i := slices.IndexFunc(message.Calls, func(k source.Call) bool { return k.ProviderID == providerID }); i >= 0 {
			return &message.Calls[i]
		}
	}
	return nil
}

func (c *conversation) putMessage(message journal.Message) {
	c.Messages = max(c.Messages, message.N+1)
	c.history.changed(message.N)
	c.pending.PutMessage(message)
}

// readHistory returns the stored history. Sources may keep it: it is never changed in place.
func (c *conversation) readHistory() []source.Message {
	h := &c.history
	calls := map[int][]source.Call{}
	err := c.journal.Calls(c.id, h.fresh, func(record []byte, arguments string) error {
		var k call
		err := journal.Decode(record, &k)
		if key := k.spendKey(); key != "" && !k.Started.IsZero() {
			if h.spends == nil {
				h.spends = map[string]bool{}
			}
			h.spends[key] = true
		}
		if k.Outcome != "" {
			calls[k.Message] = append(calls[k.Message], source.Call{
				ID: k.Call.ID, ProviderID: k.ProviderID, Name: k.Name, Arguments: arguments,
				Approval: k.Approval, Outcome: k.Outcome, Reason: k.Reason, Result: k.Told,
			})
		}
		return err
	})
	c.read(err)
	stored, err := c.journal.Messages(c.id, h.fresh)
	c.read(err)

	if keep, _ := slices.BinarySearch(h.ns, h.fresh); keep < len(h.ns) {
		h.messages, h.ns = slices.Clone(h.messages[:keep]), h.ns[:keep]
	}
	for _, m := range stored {
		if m.Text != "" || m.State != nil || calls[m.N] != nil {
			h.ns = append(h.ns, m.N)
			h.messages = append(h.messages,
				source.Message{ID: m.ID, FromUser: m.FromUser, Text: m.Text, Calls: calls[m.N], State: m.State})
		}
	}
	h.fresh = c.Messages
	return slices.Clip(h.messages)
}

// withApprovals returns a copy of a history in which the last message's named calls are Approved.
// That outcome is never stored, so no later request can carry it again.
func withApprovals(messages []source.Message, ids []string) []source.Message {
	if len(ids) == 0 || len(messages) == 0 {
		return messages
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
