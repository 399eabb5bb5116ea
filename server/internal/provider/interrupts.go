package provider

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/yourcall/yourcall/server/internal/agent"
)

// thread is what is known of an AG-UI backend's thread after a run. The next run has to answer or
// cancel every open interrupt, and some backends refuse one that names any other.
type thread struct {
	// ID is empty for the conversation's first thread.
	ID   string   `json:"id,omitempty"`
	Open []string `json:"open,omitempty"`
	// Ended is false if the run's end, and so any interrupt, went unseen.
	Ended bool `json:"ended,omitempty"`
}

// refused is the thread after a run that failed before it did anything. If interrupts may be the
// cause, such as one that was raised after a Stop, no run on that thread can be sure to work.
// A new thread can: it gets the whole history.
func (t thread) refused() *thread {
	if !t.Ended || len(t.Open) > 0 {
		t.ID = rand.Text()
	}
	return &thread{ID: t.ID, Ended: true}
}

type interrupt struct {
	ID, Message, ToolCallID, ExpiresAt string
	ResponseSchema                     struct {
		Type                 any
		Properties           fields
		Required             []string
		AdditionalProperties any
	}
}

func interruptOf(c *call) (asked interrupt) {
	_ = json.Unmarshal([]byte(c.Approval), &asked) // most calls have none
	return asked
}

func (s *state) interrupted(outcome json.RawMessage) {
	var parsed struct{ Interrupts []interrupt }
	_ = json.Unmarshal(outcome, &parsed)
	*s.Thread, s.questions = thread{ID: s.Thread.ID, Ended: true}, parsed.Interrupts
	for _, asked := range parsed.Interrupts {
		s.Thread.Open = append(s.Thread.Open, asked.ID)
	}
}

// threadOf works out how the last run left the thread.
func threadOf(history []message) thread {
	known := thread{Ended: true}
	for i, m := range history {
		switch {
		case m.FromUser:
			// Two in a row mean that nothing was seen of the run between them.
			known.Ended = known.Ended && (i == 0 || !history[i-1].FromUser)
		case m.kept.Thread != nil:
			known = *m.kept.Thread
		case !m.isEmpty():
			known = thread{ID: known.ID}
		}
		for _, c := range m.calls {
			id := interruptOf(c).ID
			if id != "" && (c.Outcome == agent.Ran || c.Outcome == agent.Failed) {
				known = thread{ID: known.ID} // a result came, so the backend took the answers
				break
			}
			if id != "" && !slices.Contains(known.Open, id) {
				known.Open = append(known.Open, id)
			}
		}
	}
	return known
}

// resume answers the open interrupts, and says which calls those are about.
func (s *source) resume(history []message) (entries []object, answered map[*call]bool, err error) {
	calls := map[string]*call{}
	for _, m := range history {
		for _, c := range m.calls {
			calls[interruptOf(c).ID] = c
		}
	}
	answered = map[*call]bool{}
	for _, id := range threadOf(history).Open {
		entry := object{"interruptId": id, "status": "cancelled"}
		entries = append(entries, entry)
		c := calls[id]
		if c == nil {
			continue
		}
		asked := interruptOf(c)
		switch {
		case c.Outcome == agent.Approved && asked.expired():
			return nil, nil, s.say("provider.late")
		case c.Outcome == agent.Approved, c.Outcome == agent.Denied && !asked.expired() && asked.takesNo():
			entry["status"], entry["payload"] = "resolved", asked.payload(c)
			answered[c] = true
		}
	}
	return entries, answered, nil
}

func (i interrupt) expired() bool {
	at, err := time.Parse(time.RFC3339, i.ExpiresAt)
	return err == nil && !time.Now().Before(at)
}

// takesNo reports whether the backend would read payload's denial as one. If it asks for an
// answer of another shape, only cancelling is sure to mean no.
func (i interrupt) takesNo() bool {
	schema := i.ResponseSchema
	return schema.Type == "boolean" || (schema.Type == nil && schema.Properties == nil) ||
		(schema.Properties["approved"] != nil && !slices.ContainsFunc(schema.Required, func(name string) bool { return name != "approved" }))
}

func (i interrupt) payload(c *call) any {
	approved := c.Outcome == agent.Approved
	schema := i.ResponseSchema
	if schema.Type == "boolean" {
		return approved
	}
	payload := object{"approved": approved}
	if c.Reason != "" && (schema.AdditionalProperties != false || schema.Properties["reason"] != nil) {
		payload["reason"] = c.Reason
	}
	return payload
}
