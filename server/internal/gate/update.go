package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
)

// pending is a change in the making.
type pending struct {
	journal.Change
	by      string
	events  []wire.Event
	entries []wire.Entry // those put, which a Snapshot needs while the journal cannot take them
	start   func()       // work to spawn once it is stored
	// permissions is the widest scope whose list has changed.
	permissions wire.Scope
	// dismisses means that it closes a question with no Allow; shown, that fallBack has told the tabs.
	dismisses, shown bool
	// headChanged means that the head must be stored though nothing else has changed.
	headChanged bool
	// trouble is a failure to read the journal, which spoils the whole change.
	trouble error
}

// update runs change, stores what it did, and only then tells the tabs and starts its work.
// That holds even if change returns an error, so it must check before it acts.
// by is the request that caused it.
func (c *conversation) update(by string, change func() error) error {
	c.mu.Lock()
	changed, err := c.updateLocked(by, change)
	owner := c.owner
	c.mu.Unlock()
	if changed != wire.Once {
		c.gate.permissionsChanged(c, owner, by, changed)
	}
	return err
}

func (c *conversation) updateLocked(by string, change func() error) (permissions wire.Scope, err error) {
	if c.released.Load() {
		return wire.Once, nil // another copy may be in memory by now
	}
	if !c.loaded {
		if err := c.load(interrupted); err != nil {
			return wire.Once, c.report(err)
		}
	}
	c.pending.by = by
	refusal := change()
	scope := c.pending.permissions
	if err := c.save(); err != nil {
		problem := c.report(err)
		c.fallBack(problem)
		return wire.Once, problem
	}
	return scope, refusal
}

func (c *conversation) report(err error) words.Phrase {
	c.gate.config.Log.Error("cannot use the journal", "conversation", c.id, "error", err)
	return words.New("gate.journal", "why", brief(err.Error()))
}

func (c *conversation) save() error {
	p := &c.pending
	if p.trouble != nil {
		return p.trouble
	}
	if !p.Empty() || len(p.events) > 0 || p.shown || p.headChanged {
		if err := c.store(); err != nil {
			return err
		}
	}
	if at := c.wakeAt(); !at.Equal(c.alarm) {
		c.alarm = at
		c.gate.setAlarm(c.id, at)
	}
	done := *p
	c.pending = pending{Change: journal.Change{Conversation: c.id}}
	if done.permissions != wire.Once {
		c.publishPermissions(done.by)
	}
	c.publish(done.events...)
	if done.start != nil {
		c.gate.spawn(c, done.start)
	}
	return nil
}

func (c *conversation) store() error {
	data, err := json.Marshal(c.head)
	if err != nil {
		return err
	}
	begun := c.Reason != "" || len(c.Withdrawn) > 0
	advances := begun && (c.pending.Durable || !bytes.Equal(data, c.stored))
	if advances {
		wake := c.wakeAt()
		if c.busy() || len(c.Stopping) > 0 {
			wake = time.Now() // so that the next server settles it at once
		}
		c.pending.Advance(journal.Head{Owner: c.owner, Version: c.version, Wake: wake, Data: data})
	}
	if c.pending.Empty() {
		return nil
	}
	if err := c.gate.commit(&c.pending.Change); err != nil {
		return err
	}
	if advances {
		c.version++
		c.stored = data
	}
	return nil
}

// fallBack forgets a change that could not be stored. If work was under way, it reaches the
// same conclusions as a restart would, so they can be shown now and stored when there is room.
// A failed attempt to close a question ends the turn likewise, or its dialog could never close.
func (c *conversation) fallBack(problem words.Phrase) {
	lost := c.pending
	if c.run != nil {
		c.run.erased = -1 // what it knows of the conversation is void
	}
	c.endRun()
	if err := c.load(problem); err != nil {
		c.publish(wire.Event{Type: wire.StateChanged, State: &wire.State{Phase: wire.Failed, Reason: wire.Error, Detail: &problem}})
		return
	}
	if lost.dismisses && (c.Phase == wire.AwaitingConfirm || c.Phase == wire.AwaitingConsent) {
		c.fail(problem)
	}
	if !lost.shown {
		c.publish(c.pending.events...)
	}
	c.pending.events, c.pending.shown, c.pending.dismisses = nil, len(c.pending.events) > 0, lost.dismisses && c.Phase == wire.Failed
}

// load reads the conversation. Work that the journal shows as under way has died, of cause.
func (c *conversation) load(cause words.Phrase) error {
	c.loaded, c.head, c.history = false, head{Phase: wire.Idle}, history{}
	c.pending = pending{Change: journal.Change{Conversation: c.id}}
	stored, err := c.journal.Head(c.id)
	switch {
	case errors.Is(err, journal.ErrNotFound):
		c.loaded, c.version, c.stored = true, 0, nil
		return nil
	case err != nil:
		return err
	}
	c.owner, c.version, c.stored = stored.Owner, stored.Version, stored.Data
	if err := journal.Decode(stored.Data, &c.head); err != nil {
		return err
	}
	if c.Step == nil && (c.Phase == wire.AwaitingConfirm || c.Reply != nil) {
		c.head = head{Phase: wire.Idle}
		return journal.ErrDamaged
	}
	c.loadStep()
	for _, id := range c.Stopping {
		c.logCall(journal.Ended, c.loadCall(id), "it was told to stop, and its end was not recorded")
	}
	c.Stopping = nil
	if c.busy() {
		c.interrupt(cause)
	} else {
		c.recheck()
	}
	c.loaded = c.pending.trouble == nil
	return c.pending.trouble
}

// read notes a failure to read the journal, and reports whether there was none.
func (c *conversation) read(err error) bool {
	if c.pending.trouble == nil {
		c.pending.trouble = err
	}
	return err == nil
}
