package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// remembered is how many answers, and how many withdrawn requests, a conversation remembers.
const remembered = 16

func remember[T any](list []T, item T) []T {
	return append(slices.Clone(list[max(0, len(list)+1-remembered):]), item)
}

// turnName is what a Stop calls the latest turn. Journal format 1 may have stored none.
func (c *conversation) turnName() string { return cmp.Or(c.TurnName, "first") }

func (c *conversation) resting() bool {
	return c.Phase == wire.Idle || c.Phase == wire.Cancelled || c.Phase == wire.Failed
}

// stop ends the turn that a Stop names, and never a later one.
func (c *conversation) stop(r wire.Request) error {
	switch {
	case r.Turn != "" && r.Turn != c.turnName():
		// The request that would begin that turn may still be on its way, over another socket.
		if took, err := c.journal.Took(c.id, r.Turn); c.read(err) && !took {
			c.withdraw(r.Turn)
		}
		return errNoEvent
	case r.Turn != "" && c.resting():
		return errNoEvent
	case c.resting():
		return words.New("gate.no_stop")
	}
	c.stopTurn()
	return nil
}

func (c *conversation) stopTurn() {
	reason := wire.RunCancelled
	switch c.Phase {
	case wire.Streaming:
		reason = wire.Stopped
	case wire.AwaitingConfirm, wire.AwaitingConsent, wire.Executing:
		c.pending.Durable, c.pending.dismisses = true, true
	}
	c.closeStep(stopped)
	c.enter(wire.Cancelled, reason, nil)
}

// withdraw makes sure that a Send or Retry begins no turn, should it come later or come again.
func (c *conversation) withdraw(request string) {
	if request != "" && !slices.Contains(c.Withdrawn, request) {
		c.Withdrawn, c.pending.headChanged = remember(c.Withdrawn, request), true
	}
}

func (c *conversation) noteAnswer(r wire.Request) {
	c.Answered = remember(c.Answered, wire.Answered{Question: r.Proposal, By: r.ID})
}

// lateDeny takes a Deny of a question that has closed. If nobody answered that question and its turn
// goes on, the no has not been honoured yet, so it stops the turn.
func (c *conversation) lateDeny(r wire.Request) error {
	answered := slices.ContainsFunc(c.Answered, func(a wire.Answered) bool { return a.Question == r.Proposal })
	if answered || r.Turn != c.turnName() || c.resting() {
		return words.New("gate.stale")
	}
	c.stopTurn()
	return nil
}

// bar keeps permissions from covering calls that the person was shown and did not allow, or any
// call on the same target, for the rest of the turn. An incomplete proposal might have held any call.
func (c *conversation) bar(calls ...*call) {
	c.Turn.BarsAll = c.Turn.BarsAll || !c.Step.Complete
	for _, k := range calls {
		for _, name := range []string{k.Subject, k.FirstKey} {
			if name != "" && !slices.Contains(c.Turn.Barred, name) {
				c.Turn.Barred = append(c.Turn.Barred, name)
			}
		}
	}
}

func (t turn) bars(k *call) bool {
	return t.BarsAll || slices.Contains(t.Barred, k.Subject) || slices.Contains(t.Barred, k.Key)
}

// noteDenied records calls that were denied together, both as proposed and as edited. While any is
// still arriving it is not known what they were, so the agent may propose them again.
func (c *conversation) noteDenied(calls ...*call) {
	var proposed, edited []string
	for _, k := range calls {
		if k.Key == "" {
			return
		}
		proposed, edited = append(proposed, k.FirstKey), append(edited, k.Key)
	}
	if len(calls) > 0 {
		c.Turn.Denied = slices.Compact(append(c.Turn.Denied, strings.Join(proposed, " "), strings.Join(edited, " ")))
	}
}

// repeatsDenial reports whether the proposal holds every one of some calls that were denied together.
func (c *conversation) repeatsDenial() bool {
	missing := func(key string) bool {
		return !slices.ContainsFunc(c.Step.calls, func(k *call) bool { return k.Key == key })
	}
	return slices.ContainsFunc(c.Turn.Denied, func(keys string) bool { return !slices.ContainsFunc(strings.Fields(keys), missing) })
}
