package gate

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
)

// ending is why a step closes, and what becomes of its calls that were allowed but have not started.
type ending struct {
	why     string       // for the log and the model
	cause   words.Phrase // for the person
	waiting wire.Status
}

var (
	stopped    = ending{"the user stopped the turn", words.New("cause.stopped"), wire.Skipped}
	retired    = ending{"the user sent a new message instead of answering", words.New("cause.retired"), wire.Skipped}
	expired    = ending{"the user did not answer in time", words.New("cause.expired"), wire.Skipped}
	repeated   = ending{"the user had already denied the same call in this turn", words.New("cause.repeated"), wire.Skipped}
	denied     = ending{"the user denied the other calls", words.New("cause.denied_others"), wire.Skipped}
	revoked    = ending{"its permission was revoked", words.New("cause.revoked"), wire.Skipped}
	cutOff     = ending{"an earlier call did not succeed", words.New("cause.earlier_call"), wire.Skipped}
	abandoned  = ending{"the turn failed", words.New("cause.failed"), wire.Skipped}
	crashed    = ending{"the server stopped", words.New("cause.crashed"), wire.NotRun}
	lost       = ending{"the server stopped or lost its database", words.New("cause.lost"), wire.NotRun}
	panicked   = ending{"the server had a fault", words.New("cause.fault"), wire.NotRun}
	unrecorded = ending{"the server could not use its journal", words.New("cause.journal"), wire.NotRun}
)

// closeStep ends the work and the step. Every call that has no result yet gets its one result.
func (u *update) closeStep(end ending) {
	u.closeReply(new(end.unfinished()))
	s, running := u.head.Step, u.work.call
	if u.work.started && running == "" {
		u.stoppedResponses = with(u.stoppedResponses, stoppedResponse{u.work.id, s.message})
	}
	u.endWork()
	if u.head.Phase == wire.AwaitingConfirm {
		u.head.Turn.bar(s.calls...)
		u.head.Turn.BarsAll = u.head.Turn.BarsAll || !s.Complete // it might have held any call
	}
	var changed []*Call
	for _, k := range slices.Concat(u.remote, s.all()) {
		switch {
		case k.Name == "" && !k.Ended: // nothing is known of it
			continue
		case k.open():
			k.Authority = wire.NotAllowed
			u.skip(k, wire.Skipped, end)
		case k.Status == wire.Waiting:
			u.skip(k, end.waiting, end)
		case k.Status == wire.Running:
			k.settle(wire.Unknown, source.Dropped, "This call was started, but "+end.why+
				" before it ended. Its outcome is unknown: it may have taken effect.")
			k.because(words.New("cause.midway").With("cause", end.cause))
			kind := Ended
			if k.Call.ID == running { // its tool will say more when it returns
				kind, u.stopping = Stopping, with(u.stopping, k)
			}
			u.logCall(kind, k, end.why)
		case k.Entry != noEntry:
			continue
		}
		changed = append(changed, k)
	}
	u.showCalls(changed...)
	u.head.Step, u.remote = nil, nil
}

func (e ending) unfinished() words.Phrase { return words.New("gate.unfinished").With("cause", e.cause) }

func (u *update) skip(k *Call, status wire.Status, end ending) {
	k.settle(status, source.Dropped, "This call was not run, because "+end.why+".")
	k.because(end.cause)
	u.logCall(Skipped, k, end.why)
}
