package runner

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// expectOutcome checks the first call's status and cause, in the transcript and in the log's last
// word on it, which is its only "ended".
func (t *tab) expectOutcome(status wire.Status, cause string) {
	t.w.Helper()
	step := t.Steps()[0]
	got := ""
	if step.Cause != nil {
		got = step.Cause.Text
	}
	t.w.equal("line", []any{step.Status, got}, []any{status, cause})
	t.expectStored()
	logged, started, ended := wire.Skipped, 0, 0
	_ = t.w.book.Records(store.Filter{}, func(r gate.Record) error {
		if r.Call == step.Call.ID && r.Status != "" {
			logged = r.Status
		}
		if r.Call == step.Call.ID && r.Kind == gate.Started {
			started++
		}
		if r.Call == step.Call.ID && r.Kind == gate.Ended {
			ended++
		}
		return nil
	})
	t.w.equal("log", []any{logged, ended}, []any{status, started})
}

func TestASkippedCallGivesItsCause(t *testing.T) {
	for cause, end := range map[string]func(*tab){
		"you denied it":              func(t *tab) { t.deny("") },
		"you stopped the turn":       func(t *tab) { t.do(stop) },
		"you sent a new message":     func(t *tab) { t.send("other") },
		"you did not answer in time": func(t *tab) { t.after(time.Hour) },
	} {
		inWorld(t, cause, func(w *world) {
			chat := w.proposing(writeA)
			end(chat)
			chat.expectOutcome(wire.Skipped, cause)
		})
	}
}

func TestAToolThatCannotRunReadsNotRunAndTheTurnGoesOn(t *testing.T) {
	play(t, func(w *world) {
		w.tool("shell").Unavailable = words.Plain("there is no shell")
		chat := w.proposing(`shell {"to":"a"}`, writeA).allow(wire.Once).expect("executing/allowed", "streaming/continued", "idle/finished")
		chat.expectOutcome(wire.NotRun, "there is no shell")
		w.contains("the model is told", w.told()[0].Result, "there is no shell")
		w.expectRuns(writeA)
	})
}

func TestAStoppedCallReadsAsWhatIsKnownOfIt(t *testing.T) {
	const midway = "you stopped the turn while it ran"
	for name, c := range map[string]struct {
		tool   string
		err    error
		status wire.Status
		cause  string
	}{
		"finished":         {"send", nil, wire.Done, "it finished before it could be stopped"},
		"gave up":          {"send", context.Canceled, wire.Unknown, midway},
		"did nothing":      {"send", fmt.Errorf("stopped: %w", tool.ErrNothingDone), wire.Halted, "it was stopped, and changed nothing"},
		"only reads":       {"read", context.Canceled, wire.Halted, "it was stopped, and changed nothing"},
		"lost its reply":   {"read", errors.Join(context.Canceled, tool.ErrOutcomeUnknown), wire.Unknown, midway},
		"reported a fault": {"send", errors.New("bounced"), wire.Broke, ""},
	} {
		inWorld(t, name, func(w *world) {
			w.tool(c.tool).Run = func(context.Context, tool.Invocation) (string, error) {
				time.Sleep(time.Second)
				return "", c.err
			}
			chat := w.proposing(c.tool + ` {"to":"a"}`).allow(wire.Once).do(stop).expectLines("allowed unknown")
			chat.after(time.Second).expectOutcome(c.status, c.cause)
		})
	}
	inWorld(t, "the server died before it returned", func(w *world) {
		w.proposing(`send {"to":"a","do":"plod"}`).allow(wire.Once).do(stop)
		w.kill()
		w.open().expectOutcome(wire.Unknown, midway)
	})
}

func TestACallWhoseReplyIsLostHasAnUnknownOutcome(t *testing.T) {
	play(t, func(w *world) {
		w.tool("send").Run = func(context.Context, tool.Invocation) (string, error) { return "", tool.ErrOutcomeUnknown }
		chat := w.proposing(sendA, writeA).allow(wire.Once).expectPhase(wire.Failed)
		chat.expectOutcome(wire.Unknown, "no result came back")
		w.contains("detail", chat.State.Detail.Text, "Step 1 may have taken effect")
		w.expectRuns()
	})
}

func TestACallThatCouldNotStartReadsNotRun(t *testing.T) {
	play(t, func(w *world) {
		w.tool("send").Run = func(context.Context, tool.Invocation) (string, error) {
			return "", tool.NothingDone(errors.New("its server is down"))
		}
		chat := w.proposing(sendA).allow(wire.Once).expectPhase(wire.Failed)
		chat.expectOutcome(wire.NotRun, "it could not be started")
		w.equal("detail", chat.State.Detail.Text, "Step 1 did not run (send a): its server is down")
	})
}

func TestAnApprovalThatTheSourceWithholdsReadsNotRun(t *testing.T) {
	play(t, func(w *world) {
		w.agent(remote(sendA), response{func() { w.requests[1].Withhold(words.Plain("it was unsafe")) }, "Fine."})
		chat := w.open().send("go").allow(wire.Once).expectPhase(wire.Idle)
		chat.expectOutcome(wire.NotRun, "it was unsafe")
		chat.send("next")
		w.equal("outcome", w.told()[0].Outcome, source.Dropped)
	})
}

func TestAReplyThatWasCutShortSaysSo(t *testing.T) {
	for want, c := range map[string]struct {
		last any
		then func(*world, *tab) *tab
	}{
		"":                     {".", func(_ *world, t *tab) *tab { return t }},
		"the turn failed":      {errors.New("overloaded"), func(_ *world, t *tab) *tab { return t }},
		"you stopped the turn": {hang, func(_ *world, t *tab) *tab { return t.do(stop) }},
		"the server stopped":   {hang, func(w *world, _ *tab) *tab { w.kill(); return w.open() }},
	} {
		inWorld(t, want, func(w *world) {
			w.agent(response{"Half a rep", c.last})
			chat := c.then(w, w.open().send("go"))
			got := ""
			if cut := chat.Entries[1].Unfinished; cut != nil {
				got = cut.Args["cause"]
			}
			w.equal("cause", got, want)
			chat.expectStored()
		})
	}
}

func TestTheExpiryGivesTheTrueTime(t *testing.T) {
	play(t, func(w *world) {
		chat := w.proposing(writeA).after(4*time.Minute + 56*time.Second)
		w.equal("after a reload", w.open().State.Proposal.Warning.Text, "4 seconds left to answer.")
		chat.do(wire.Request{Type: wire.Extend, Proposal: chat.State.Proposal.ID}).after(time.Hour)
		w.equal("in all", chat.State.Detail.Text, "Stopped waiting after about 10 minutes.")
	})
}

func TestDeletingAChatKeepsTheLogTrueOfPermissionsForAllChats(t *testing.T) {
	erase := wire.Request{Type: wire.Delete}
	inWorld(t, "one that was revoked elsewhere does not seem to live on", func(w *world) {
		w.proposing(writeA).allow(wire.Always)
		w.openAs("ann", "other").send("hi").revoke().do(erase)
		w.equal("log", w.log(), []string{"proposed", "allowed", "granted", "started", "ended", "revoked", "deleted"})
	})
	inWorld(t, "one that has ended leaves no trace", func(w *world) {
		w.proposing(writeA).allow(wire.Always).revoke().do(erase)
		w.equal("log", w.log(), []string{"deleted"})
	})
}

func TestAPermissionFromBeforeOriginsIsTiedToTheFirstOneSeen(t *testing.T) {
	play(t, func(w *world) {
		w.proposing(writeA).allow(wire.Always)
		w.proposing(writeB)
		w.kill()
		w.tool("write").Origin = "first"
		w.equal("asks", w.open().allow(wire.Once).asks(writeA), []bool{false})
		w.expectRuns(writeA, writeB, writeA)
		w.kill()
		w.tool("write").Origin = "second"
		w.equal("asks", w.open().asks(writeA), []bool{true})
	})
}
