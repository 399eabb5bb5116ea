package gate

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

var interrupted = words.New("gate.interrupted")

// run is the one piece of work that a conversation has under way: a response or a call.
// Once it is no longer the conversation's, what it reports is ignored.
type run struct {
	ctx    context.Context
	cancel context.CancelFunc
	erased int   // the conversation's, when it began
	call   *call // the one that it runs, if it is not a response

	calls       map[int]*call // by the stream's numbers
	bytes       int           // of their arguments
	textBytes   int
	flush, show *time.Timer
}

// startRun ends any run, and begins work once the change is stored.
func (c *conversation) startRun(work func(*run)) {
	c.endRun()
	r := &run{erased: c.erased}
	r.ctx, r.cancel = context.WithCancel(tool.WithUser(context.Background(), c.owner))
	c.run = r
	c.pending.start = func() { work(r) }
}

func (c *conversation) endRun() {
	r := c.run
	if r == nil {
		return
	}
	c.run, c.pending.start = nil, nil
	r.cancel()
	for _, timer := range []*time.Timer{r.flush, r.show} {
		if timer != nil {
			timer.Stop()
		}
	}
}

// during is update for a run. It calls late instead, if set, when the run has been ended.
func (c *conversation) during(r *run, change, late func()) {
	_ = c.update("", func() error { // update has told the tabs and the log
		if c.run == r {
			change()
		} else if late != nil && r.erased == c.erased {
			late()
		}
		return nil
	})
}

func (c *conversation) send(r wire.Request) error {
	switch {
	case len(r.Text) > wire.MaxMessageBytes:
		return overLimit("gate.max_message", wire.MaxMessageBytes)
	case strings.TrimSpace(r.Text) == "":
		return words.New("gate.empty")
	}
	if slices.Contains(c.Withdrawn, r.ID) {
		return words.New("gate.withdrawn")
	}
	if r.ID != "" {
		if took, err := c.journal.Took(c.id, r.ID); !c.read(err) || took {
			return errNoEvent
		}
		c.pending.AddRequest(r.ID)
	}
	switch c.Phase {
	case wire.AwaitingConfirm, wire.AwaitingConsent:
		c.pending.Durable = true
		c.closeStep(retired)
		c.notice(words.New("gate.retired"))
		c.enter(wire.Cancelled, wire.Retired, nil)
	case wire.Streaming, wire.Planning, wire.Executing:
		c.stopTurn()
	}
	c.begin(r.Text, r.ID)
	return nil
}

func (c *conversation) retry(r wire.Request) error {
	if c.Phase != wire.Failed || slices.Contains(c.Withdrawn, r.ID) {
		return words.New("gate.no_retry")
	}
	c.begin("", r.ID)
	return nil
}

// begin starts a turn with a message, or goes on with a failed one, if the owner has consented.
func (c *conversation) begin(text, request string) {
	if c.TurnName = request; request == "" {
		c.TurnName = newID("turn")
	}
	if c.consented() {
		c.beginConsented(text, request)
	} else {
		c.askConsent(text, request)
	}
}

func (c *conversation) beginConsented(text, request string) {
	if text != "" {
		c.putEntries(wire.Entry{N: c.nextEntry(), Kind: wire.UserEntry, Text: text, Request: request})
		c.putMessage(journal.Message{N: c.Messages, ID: newID("msg"), FromUser: true, Text: text})
		c.Turn = turn{}
	}
	c.Turn.Steps = 0
	c.enter(wire.Streaming, wire.Sent, nil)
	c.ask()
}

// obstacle says why the agent may not be asked for another response, if it may not.
func (c *conversation) obstacle() (problem words.Phrase, blocked bool) {
	switch limit := c.gate.config.MaxSteps; {
	case c.Turn.Steps >= limit:
		return words.Counted("gate.max_steps", limit), true
	case !c.consented():
		return words.New("gate.no_consent", "host", c.gate.config.Source.Host()), true
	}
	return words.Phrase{}, false
}

// goOn asks the agent for its next response, now that the calls of its last are settled.
func (c *conversation) goOn() {
	if problem, blocked := c.obstacle(); blocked {
		c.fail(problem)
		return
	}
	c.enter(wire.Streaming, wire.Continued, nil)
	c.ask()
}

func (c *conversation) finish() {
	c.closeStep(stopped)
	if c.Turn.Ran {
		c.enter(wire.Idle, wire.Finished, nil)
	} else {
		c.enter(wire.Idle, wire.Replied, nil)
	}
}

func (c *conversation) fail(problem words.Phrase) {
	c.closeStep(abandoned)
	c.enter(wire.Failed, wire.Error, &problem)
}

// interrupt ends a turn whose work died with the server, or cannot be recorded.
func (c *conversation) interrupt(cause words.Phrase) {
	if cause.Key == interrupted.Key {
		c.closeStep(crashed)
	} else {
		c.closeStep(unrecorded)
	}
	c.enter(wire.Failed, wire.Error, &cause)
}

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
	unrecorded = ending{"the server could not use its journal", words.New("cause.journal"), wire.NotRun}
)

// closeStep ends the run and the step. Every call that has no result yet gets its one result.
func (c *conversation) closeStep(end ending) {
	unfinished := words.New("gate.unfinished").With("cause", end.cause)
	c.closeReply(&unfinished)
	var running *call
	if c.run != nil {
		running = c.run.call
	}
	c.endRun()
	if c.Phase == wire.AwaitingConfirm {
		c.bar(c.Step.calls...)
	}
	var left []*call
	for _, id := range c.Remote {
		left = append(left, c.loadCall(id))
	}
	var changed []*call
	for _, k := range append(left, c.Step.all()...) {
		switch {
		case k.Name == "" && !k.Ended: // nothing is known of it
			continue
		case k.Status == "":
			k.Authority = wire.NotAllowed
			c.skip(k, wire.Skipped, end)
		case k.Status == wire.Waiting:
			c.skip(k, end.waiting, end)
		case k.Status == wire.Running:
			k.settle(wire.Unknown, source.Dropped, "This call was started, but "+end.why+
				" before it ended. Its outcome is unknown: it may have taken effect.")
			k.because(words.New("cause.midway").With("cause", end.cause))
			kind := journal.Ended
			if k == running { // its tool will say more when it returns
				kind, c.Stopping = journal.Stopping, append(c.Stopping, k.Call.ID)
			}
			c.logCall(kind, k, end.why)
		case k.Entry != noEntry:
			continue
		}
		changed = append(changed, k)
	}
	c.showCalls(changed...)
	c.Step, c.Remote = nil, nil
}

func (c *conversation) skip(k *call, status wire.Status, end ending) {
	k.settle(status, source.Dropped, "This call was not run, because "+end.why+".")
	k.because(end.cause)
	c.logCall(journal.Skipped, k, end.why)
}

func overLimit(key string, bytes int) words.Phrase {
	return words.New(key, "limit", strconv.Itoa(bytes>>20))
}
