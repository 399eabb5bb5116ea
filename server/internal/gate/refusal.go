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
	return with(list[max(0, len(list)+1-remembered):], item)
}

// turnName is what a Stop calls the latest turn. Journal format 1 may have stored none.
func (s State) turnName() string { return cmp.Or(s.head.TurnName, "first") }

// resting reports whether no turn is under way.
func (s State) resting() bool { return s.head.Resting() }

// stop ends the turn that a Stop names, and never a later one.
func (u *update) stop(r wire.Request, turnTaken bool) error {
	if r.Turn == "" || r.Turn == u.turnName() {
		u.heldDeny = nil
	}
	switch {
	case r.Turn != "" && r.Turn != u.turnName():
		// The request that would begin that turn may still be on its way, over another socket.
		if !turnTaken {
			u.withdraw(r.Turn)
		}
		return ErrNoEvent
	case r.Turn != "" && u.resting():
		return ErrNoEvent
	case u.resting():
		return words.New("gate.no_stop")
	}
	u.stopTurn()
	return nil
}

func (u *update) stopTurn() {
	reason := wire.RunCancelled
	switch u.head.Phase {
	case wire.Streaming:
		reason = wire.Stopped
	case wire.AwaitingConfirm, wire.AwaitingConsent, wire.Executing:
		u.out.Writes.Durable, u.out.ClosesQuestion = true, true
	}
	u.closeStep(stopped)
	u.enter(wire.Cancelled, reason, nil)
}

// withdraw makes sure that a Send or Retry begins no turn, should it come later or come again.
func (u *update) withdraw(request string) {
	if request != "" && !slices.Contains(u.head.Withdrawn, request) {
		u.head.Withdrawn, u.headChanged = remember(u.head.Withdrawn, request), true
	}
}

func (u *update) noteAnswer(r wire.Request) {
	u.head.Answered = remember(u.head.Answered, wire.Answered{Question: r.Proposal, By: r.ID})
}

// lateDeny takes a Deny of a question that has closed. It stops the turn if nobody answered that
// question, or if some of its calls have yet to start: either way the no can still be honoured.
func (u *update) lateDeny(r wire.Request) error {
	answered := slices.ContainsFunc(u.head.Answered, func(a wire.Answered) bool { return a.Question == r.Proposal })
	waiting := u.head.Phase == wire.Executing && u.head.Step.ID == r.Proposal &&
		slices.ContainsFunc(u.head.Step.calls, func(k *Call) bool { return k.Status == wire.Waiting })
	if answered && !waiting || r.Turn != u.turnName() || u.resting() {
		return words.New("gate.stale")
	}
	u.stopTurn()
	return nil
}

// bar keeps permissions from covering calls that the person was shown and did not allow, or any
// call on the same target, for the rest of the turn.
func (t *turn) bar(calls ...*Call) {
	for _, k := range calls {
		for _, name := range []string{k.Subject, k.FirstKey} {
			if name != "" && !slices.Contains(t.Barred, name) {
				t.Barred = with(t.Barred, name)
			}
		}
	}
}

func (t *turn) bars(k *Call) bool {
	return t.BarsAll || slices.Contains(t.BarredTools, k.Name) || slices.Contains(t.Barred, k.Subject) || slices.Contains(t.Barred, k.Key)
}

// noteDenied records calls that were denied together, both as proposed and as edited. While any is
// still arriving it is not known what they were, so the agent may propose them again.
func (t *turn) noteDenied(calls ...*Call) {
	var proposed, edited []string
	for _, k := range calls {
		if k.Key == "" {
			return
		}
		proposed, edited = append(proposed, k.FirstKey), append(edited, k.Key)
	}
	if len(calls) > 0 {
		t.Denied = slices.Compact(slices.Concat(t.Denied, []string{strings.Join(proposed, " "), strings.Join(edited, " ")}))
	}
}

// repeatsDenial reports whether a proposal holds every one of some calls that were denied together.
func (t *turn) repeatsDenial(proposal []*Call) bool {
	missing := func(key string) bool {
		return !slices.ContainsFunc(proposal, func(k *Call) bool { return k.Key == key })
	}
	return slices.ContainsFunc(t.Denied, func(keys string) bool { return !slices.ContainsFunc(strings.Fields(keys), missing) })
}
