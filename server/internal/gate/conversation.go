package gate

import (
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
	// Stopping names the calls that were told to stop and have not returned.
	Stopping []string `json:"stopping,omitempty"`

	TurnName string          `json:"turnName,omitempty"`
	Answered []wire.Answered `json:"answered,omitempty"`
	// Withdrawn has the IDs of Sends and Retries that were stopped before they began a turn.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// turn is all that follows from one message.
type turn struct {
	Steps int  `json:"steps,omitempty"`
	Ran   bool `json:"ran,omitempty"`
	// Denied has each set of calls that were denied together, as their keys with spaces between.
	Denied []string `json:"denied,omitempty"`
	// Barred has the subjects and keys of the calls that no permission covers; BarsAll means every call.
	Barred  []string `json:"barred,omitempty"`
	BarsAll bool     `json:"barsAll,omitempty"`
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
	if phase != wire.AwaitingConsent && c.Consent != nil {
		if phase != wire.Streaming { // its message was not sent
			c.withdraw(c.Consent.Request)
		}
		c.Consent = nil
	}
	c.emit(wire.Event{Type: wire.StateChanged, State: c.state()})
}

func (c *conversation) state() *wire.State {
	state := &wire.State{Phase: c.Phase, Reason: c.Reason, Detail: c.Detail, Consent: c.Consent}
	if c.Reason != "" {
		state.Turn = c.turnName()
	}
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
	c.pending.PutEntry(entry.N, entry)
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
