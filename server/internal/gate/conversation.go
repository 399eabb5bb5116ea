package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
)

// head is the part of a conversation that is stored again with each change of state.
type head struct {
	Phase   wire.Phase    `json:"phase"`
	Reason  wire.Reason   `json:"reason,omitempty"`
	Detail  *words.Phrase `json:"detail,omitempty"`
	Consent *wire.Consent `json:"consent,omitempty"`

	Entries  int `json:"entries"`
	Messages int `json:"messages"`
	// Reply is set while text is added to a reply entry.
	Reply *reply `json:"reply,omitempty"`
	Turn  turn   `json:"turn"`
	Step  *step  `json:"step,omitempty"`
	// Remote names the allowed calls whose results the agent's backend still owes.
	Remote []string `json:"remote,omitempty"`
}

// turn is all that follows from one message.
type turn struct {
	Steps  int      `json:"steps,omitempty"`
	Ran    bool     `json:"ran,omitempty"`
	Denied []string `json:"denied,omitempty"` // the calls' keys
}

// conversation changes only inside update, which stores a change before anything comes of it.
type conversation struct {
	gate     *Gate
	journal  *journal.Journal
	id       string
	holds    int // guarded by the gate's mutex
	released atomic.Bool

	mu sync.Mutex
	head
	loaded  bool
	owner   string
	version int64
	stored  []byte // the head, as the journal has it
	alarm   time.Time
	erased  int // how often; work that outlives a Delete must leave no trace
	history history
	run     *run
	tabs    []*Tab
	seq     int64

	pending pending
}

// pending is a change in the making.
type pending struct {
	journal.Change
	by      string
	events  []wire.Event
	entries []wire.Entry // those put, which a Snapshot needs while the journal cannot take them
	start   func()       // work to spawn once it is stored
	// permissions is the widest scope whose list has changed.
	permissions wire.Scope
	// trouble is a failure to read the journal, which spoils the whole change.
	trouble error
}

// update runs change, stores what it did, and only then tells the tabs and starts its work.
// A change that returns an error must have done nothing. by is the request that caused it.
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
	if !p.Empty() || len(p.events) > 0 {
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
	begun := c.Reason != ""
	advances := begun && (c.pending.Durable || !bytes.Equal(data, c.stored))
	if advances {
		wake := c.wakeAt()
		if c.busy() {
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
func (c *conversation) fallBack(problem words.Phrase) {
	alreadyTold := c.pending.by != "" && c.run == nil
	c.endRun()
	if err := c.load(problem); err != nil {
		c.publish(wire.Event{Type: wire.StateChanged, State: &wire.State{Phase: wire.Failed, Reason: wire.Error, Detail: &problem}})
		return
	}
	if !alreadyTold {
		c.publish(c.pending.events...)
	}
	c.pending.events = nil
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
	c.loadStep()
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

// busy reports whether the conversation's state depends on work in this process.
func (c *conversation) busy() bool {
	switch c.Phase {
	case wire.Streaming, wire.Planning, wire.Executing:
		return true
	case wire.AwaitingConfirm:
		return !c.Step.Complete
	}
	return false
}

// enter changes the phase, or announces it again with a changed proposal.
func (c *conversation) enter(phase wire.Phase, reason wire.Reason, detail *words.Phrase) {
	c.flushText()
	c.Phase, c.Reason, c.Detail = phase, reason, detail
	if phase != wire.AwaitingConsent {
		c.Consent = nil
	}
	c.emit(wire.Event{Type: wire.StateChanged, State: c.state()})
}

func (c *conversation) state() *wire.State {
	state := &wire.State{Phase: c.Phase, Reason: c.Reason, Detail: c.Detail, Consent: c.Consent}
	if c.Phase == wire.AwaitingConfirm {
		state.Proposal = c.Step.proposal()
	}
	return state
}

func (c *conversation) emit(event wire.Event) {
	event.By = c.pending.by
	c.pending.events = append(c.pending.events, event)
}

// putEntries stores and announces entries, each new or replacing the one with its N.
func (c *conversation) putEntries(entries ...wire.Entry) {
	if len(entries) == 0 {
		return
	}
	c.flushText()
	for _, entry := range entries {
		c.storeEntry(entry)
	}
	c.emit(wire.Event{Type: wire.EntriesChanged, Entries: slices.Clone(entries)})
}

func (c *conversation) storeEntry(entry wire.Entry) {
	c.pending.PutEntry(entry)
	c.pending.entries = append(c.pending.entries, entry)
}

func (c *conversation) nextEntry() int {
	c.Entries++
	return c.Entries - 1
}

func (c *conversation) notice(sentence words.Phrase) {
	c.putEntries(wire.Entry{N: c.nextEntry(), Kind: wire.NoticeEntry, Notice: &sentence})
}

func (c *conversation) log(record journal.Record) {
	record.User = c.owner
	c.pending.Log(record)
}

func (c *conversation) publish(events ...wire.Event) {
	for _, event := range events {
		c.seq++
		if event.Seq = c.seq; len(c.tabs) > 0 {
			frame := Encode(event)
			for _, tab := range c.tabs {
				tab.deliver(frame)
			}
		}
	}
}
