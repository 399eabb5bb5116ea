package gate

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Panicked is the Problem of an Interrupted after a panic.
var Panicked = words.New("gate.fault")

func (Closing) apply(u *update) error {
	if u.busy() && !u.Follows() {
		u.flushText()
		u.interrupt(crashed, words.New("gate.interrupted"))
	}
	return nil
}

func (c Interrupted) apply(u *update) error {
	if u.Follows() { // the work is another server's, which has lost nothing
		return nil
	}
	end := unrecorded
	if c.Problem.Key == Panicked.Key {
		end = panicked
	}
	u.endWork() // its report may be the command that was lost, so none is awaited
	if u.busy() || c.ClosesQuestion && !u.resting() {
		u.interrupt(end, c.Problem)
	}
	return nil
}

// interrupt fails a turn that the server cannot go on with.
func (u *update) interrupt(end ending, problem words.Phrase) {
	u.rescueReply(end.unfinished())
	u.closeStep(end)
	u.enter(wire.Failed, wire.Error, &problem)
}
