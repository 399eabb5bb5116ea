package gate

import (
	"slices"
	"strconv"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
)

// proposalBytes is about how much payload one StateChanged carries, shared among its calls.
const proposalBytes = 128 << 10

// step is one response of the agent, from the request until its calls are settled.
// Its calls are the proposal.
type step struct {
	ID       string   `json:"id"`
	Message  int      `json:"message"`
	CallIDs  []string `json:"calls,omitempty"`
	Complete bool     `json:"complete,omitempty"`
	Last     bool     `json:"last,omitempty"`
	expiry

	message Message
	calls   []*Call
	// answered means that the response has had text other than reasoning and white space.
	answered bool
	places   int // how many calls it has had, those that were removed included
}

func (s *step) clone() *step {
	if s == nil {
		return nil
	}
	clone := *s
	clone.CallIDs, clone.calls = slices.Clone(s.CallIDs), cloneCalls(s.calls)
	return &clone
}

// all returns the calls of a step, which may be nil.
func (s *step) all() []*Call {
	if s == nil {
		return nil
	}
	return s.calls
}

func (s *step) add(k *Call) {
	s.calls, s.CallIDs = append(s.calls, k), append(s.CallIDs, k.Call.ID)
}

func (s *step) remove(k *Call) {
	if i := slices.Index(s.calls, k); i >= 0 {
		s.calls, s.CallIDs = slices.Delete(s.calls, i, i+1), slices.Delete(s.CallIDs, i, i+1)
	}
}

// renew starts the step's proposal afresh.
func (s *step) renew(id string) { s.ID, s.calls, s.CallIDs, s.expiry = id, nil, nil, expiry{} }

func (s *step) find(id string) *Call {
	if i := slices.Index(s.CallIDs, id); i >= 0 {
		return s.calls[i]
	}
	return nil
}

func (s *step) proposal(now time.Time) *wire.Proposal {
	p := &wire.Proposal{ID: s.ID, Complete: s.Complete, Digest: s.digest(), Warning: s.warning(now)}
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
	return digest.Parts(parts...)
}

// shown finds the proposal that a request is about.
func (u *update) shown(r wire.Request) (*step, error) {
	if u.head.Phase != wire.AwaitingConfirm || u.head.Step.ID != r.Proposal {
		return nil, words.New("gate.stale")
	}
	return u.head.Step, nil
}

// exactlyShown is shown for a request that rests on what the person saw.
func (u *update) exactlyShown(r wire.Request) (*step, error) {
	s, err := u.shown(r)
	if err != nil {
		return nil, err
	}
	u.unprompted(u.recheck)
	if !s.Complete || r.Digest != s.digest() {
		return nil, words.New("gate.changed")
	}
	return s, nil
}
