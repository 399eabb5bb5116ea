package gate

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/tool"
)

const (
	// proposalBytes is about how much payload one StateChanged carries, shared among its calls.
	proposalBytes = 128 << 10
	// lookTimeout bounds the work that a tool does while a person's request waits for it.
	lookTimeout = 30 * time.Second
)

// step is one response of the agent, from the request until its calls are settled.
// Its calls are the proposal.
type step struct {
	ID       string   `json:"id"`
	Message  int      `json:"message"`
	CallIDs  []string `json:"calls,omitempty"`
	Complete bool     `json:"complete,omitempty"`
	Last     bool     `json:"last,omitempty"`
	expiry

	message journal.Message
	calls   []*call
	places  int
}

// all returns the calls of a step, which may be nil.
func (s *step) all() []*call {
	if s == nil {
		return nil
	}
	return s.calls
}

func (s *step) add(k *call) {
	s.calls, s.CallIDs = append(s.calls, k), append(s.CallIDs, k.Call.ID)
}

func (s *step) remove(k *call) {
	if i := slices.Index(s.calls, k); i >= 0 {
		s.calls, s.CallIDs = slices.Delete(s.calls, i, i+1), slices.Delete(s.CallIDs, i, i+1)
	}
}

// renew starts the step's proposal afresh.
func (s *step) renew() { s.ID, s.calls, s.CallIDs, s.expiry = newID("prop"), nil, nil, expiry{} }

func (s *step) find(id string) *call {
	if i := slices.Index(s.CallIDs, id); i >= 0 {
		return s.calls[i]
	}
	return nil
}

func (s *step) proposal() *wire.Proposal {
	p := &wire.Proposal{ID: s.ID, Complete: s.Complete, Digest: s.digest(), Warning: s.warning()}
	for _, k := range s.calls {
		p.Calls = append(p.Calls, k.view(min(wire.InlineBytes, proposalBytes/len(s.calls))))
	}
	return p
}

// digest covers each call and whether it asks. There is none until the proposal is complete.
func (s *step) digest() string {
	if !s.Complete {
		return ""
	}
	parts := []string{s.ID}
	for _, k := range s.calls {
		parts = append(parts, k.Call.Digest, strconv.FormatBool(k.Call.NoAnswer), strconv.FormatBool(k.Call.Problem != nil))
	}
	return digest(parts...)
}

func (c *conversation) loadStep() {
	s := c.Step
	if s == nil {
		return
	}
	for _, id := range s.CallIDs {
		s.calls = append(s.calls, c.loadCall(id))
	}
	if c.Reply == nil {
		return
	}
	// The reply's text has yet to be added to the step's message.
	if messages, err := c.journal.Messages(c.id, s.Message); c.read(err) && len(messages) > 0 {
		s.message = messages[0]
	}
}

// recheck makes a waiting proposal ask about calls whose permission or tool is no longer what
// it was.
func (c *conversation) recheck() {
	if c.Phase == wire.AwaitingConfirm && c.dropLapsed() {
		c.proposalChanged()
	}
}

// shown finds the proposal that a request is about.
func (c *conversation) shown(r wire.Request) (*step, error) {
	if c.Phase != wire.AwaitingConfirm || c.Step.ID != r.Proposal {
		return nil, words.New("gate.stale")
	}
	return c.Step, nil
}

// exactlyShown is shown for a request that rests on what the person saw.
func (c *conversation) exactlyShown(r wire.Request) (*step, error) {
	s, err := c.shown(r)
	if err != nil {
		return nil, err
	}
	c.pending.by = "" // a change that recheck finds must not pass for the answer's acknowledgement
	c.recheck()
	c.pending.by = r.ID
	if !s.Complete || r.Digest != s.digest() {
		return nil, words.New("gate.changed")
	}
	return s, nil
}

// edit replaces a call's arguments, which are examined with the lock let go.
func (c *conversation) edit(r wire.Request) error {
	var name, owner string
	err := c.request(r, func(r wire.Request) error {
		k, err := c.editable(r)
		if err == nil {
			name, owner = k.Name, c.owner
		}
		return err
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(tool.WithUser(context.Background(), owner), lookTimeout)
	defer cancel()
	prepared := c.gate.prepare(ctx, name, r.Arguments, false)
	if problem := prepared.Call.Problem; problem != nil {
		return *problem
	}
	return c.request(r, func(r wire.Request) error {
		k, err := c.editable(r)
		if err != nil {
			return err
		}
		c.adopt(k, prepared)
		k.Edited = k.Key != k.FirstKey
		c.putCall(k)
		c.logCall(journal.Edited, k, "")
		c.pending.Durable = true
		c.wait(wire.Edited)
		return nil
	})
}

func (c *conversation) editable(r wire.Request) (*call, error) {
	s, err := c.exactlyShown(r)
	if err != nil {
		return nil, err
	}
	k := s.find(r.Call)
	if k == nil || !k.asks() || k.Call.Fixed {
		return nil, words.New("gate.fixed")
	}
	bytes := len(r.Arguments) - k.Bytes
	for _, other := range s.calls {
		bytes += other.Bytes
	}
	if bytes > wire.MaxProposalBytes {
		return nil, overLimit("tools.too_large", wire.MaxProposalBytes)
	}
	return k, nil
}
