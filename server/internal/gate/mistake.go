package gate

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
)

// maxFaultsSentBack is how often in one turn the agent may try again after a mistake of its own.
const maxFaultsSentBack = 3

// maySendBack reports whether a fault goes back to the agent, in place of ending the turn or opening a dialog.
func (s State) maySendBack() bool {
	step := s.head.Step // a recording that is over has no agent to mend anything
	return s.rules.ContinueOnToolError && s.head.Turn.FaultsSentBack < maxFaultsSentBack && !step.Last
}

// fault says why a call cannot run as the agent proposed it, or is nil. A call that is still arriving
// has a fault only if its tool is unknown.
func (s State) fault(k *Call) *words.Phrase {
	if !k.remote() && !k.InPage && !s.Toolbox().knows(k.Name) {
		return new(words.New("mistake.unknown_tool", "name", Brief(k.Name)))
	}
	return k.Call.Problem
}

// sendBackFaults settles the calls of a complete proposal that have a fault, so that no dialog asks
// about them, and reports whether there were any. They did nothing, so the other calls still stand.
func (u *update) sendBackFaults() bool {
	s := u.head.Step
	faulty := func(k *Call) bool { return k.open() && u.fault(k) != nil }
	sound := func(k *Call) bool { return k.open() && !faulty(k) }
	// The calls in a dialog that is open stay in it, unless it has nothing left to ask about.
	shown := u.head.Phase == wire.AwaitingConfirm && slices.ContainsFunc(s.calls, sound)
	if !u.maySendBack() || shown || !slices.ContainsFunc(s.calls, faulty) {
		return false
	}
	for _, k := range slices.Clone(s.calls) {
		if !faulty(k) {
			continue
		}
		k.refuse(*u.fault(k))
		k.Authority, k.Call.Note = wire.NotAllowed, nil
		k.settle(wire.Skipped, source.Dropped, "This call was not run: "+k.Call.Problem.Text+"\nCorrect it, and call again.")
		k.because(words.New("cause.problem"))
		u.logCall(Skipped, k, "")
		u.showCalls(k)
		u.announce(words.New("mistake.sent_back").With("why", briefPhrase(*k.Call.Problem)))
		s.remove(k)
	}
	for _, k := range s.calls {
		if k.asks() { // it may depend on a call that the person will not see in the dialog
			note := words.New("mistake.beside")
			if k.Call.Note != nil {
				note = words.Join("mistake.notes", *k.Call.Note, note)
			}
			k.Call.Note = &note
			u.putCall(k)
		}
	}
	u.head.Turn.FaultsSentBack++
	return true
}

// callFailed ends the step at a call whose tool reported an error. The key is that of a sentence with a
// step, its sentence and why.
func (u *update) callFailed(k *Call, key string, why words.Phrase) {
	if !u.maySendBack() {
		u.failAt(k, key, why)
		return
	}
	problem := u.problemAt(k, key, why)
	u.head.Turn.FaultsSentBack++
	// The tool may have acted before it failed, so the person decides whether it runs again.
	u.head.Turn.BarredTools = with(u.head.Turn.BarredTools, k.Name)
	u.closeStep(cutOff)
	u.announce(words.New("mistake.sent_back").With("why", problem))
	u.goOn()
}
