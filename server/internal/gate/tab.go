package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
)

var conversationID = regexp.MustCompile(`^[A-Za-z0-9._~-]{1,128}$`)

// ErrUnavailable marks a failure to join that may pass, so that the widget should try again.
var ErrUnavailable = errors.New("the conversation is unavailable")

// errNoEvent is what a request returns that was taken but causes no event. It is acknowledged.
var errNoEvent = errors.New("the request causes no event")

// Tab is one widget's view of a conversation.
type Tab struct {
	c       *conversation
	user    string
	deliver func(frame []byte)
}

// Join opens a conversation for its owner, who is whoever opens it first. deliver gets a
// Snapshot and then every event, as JSON; it must neither block nor change the frame.
// The error is a words.Phrase or ErrUnavailable.
func (g *Gate) Join(user, conversation string, deliver func(frame []byte)) (*Tab, error) {
	return g.join(user, conversation, deliver, true)
}

func (g *Gate) join(user, conversation string, deliver func(frame []byte), withSnapshot bool) (*Tab, error) {
	if !conversationID.MatchString(conversation) {
		return nil, words.New("gate.bad_conversation")
	}
	if g.isClosed() {
		return nil, ErrUnavailable
	}
	c := g.hold(conversation)
	// If the journal is full, the conversation can still be read.
	_ = c.update("", func() error {
		c.checkDeadline()
		return nil
	})
	tab := &Tab{c, user, deliver}
	if err := c.attach(user, tab, withSnapshot); err != nil {
		g.release(c)
		return nil, err
	}
	return tab, nil
}

func (c *conversation) attach(user string, tab *Tab, withSnapshot bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded {
		return words.New("gate.journal", "why", journal.ErrDamaged.Error())
	}
	if c.version == 0 && len(c.tabs) == 0 {
		c.owner = user
	}
	if c.owner != user {
		return words.New("gate.not_yours")
	}
	if !withSnapshot {
		c.tabs = append(c.tabs, tab)
		return nil
	}
	entries, err := c.page(c.Entries)
	if err != nil {
		return c.report(err)
	}
	snapshot, err := c.snapshot(entries)
	if err != nil {
		return c.report(err)
	}
	snapshot.Seq = c.seq
	tab.deliver(Encode(snapshot))
	c.tabs = append(c.tabs, tab)
	return nil
}

func (c *conversation) snapshot(entries []wire.Entry) (wire.Event, error) {
	permissions, err := c.listPermissions()
	snapshot := wire.Event{Type: wire.Snapshot, State: c.state(), Entries: entries, Permissions: permissions, Answered: c.Answered}
	if c.Entries == 0 {
		snapshot.Suggestions = c.gate.config.Suggestions
	}
	return snapshot, err
}

// page returns the entries before an N as the tabs have been told of them.
func (c *conversation) page(before int) ([]wire.Entry, error) {
	entries, err := c.journal.Entries(c.id, before)
	unstored := c.pending.entries
	if c.Reply != nil {
		unstored = make([]wire.Entry, 1)
		err = errors.Join(err, json.Unmarshal(c.Reply.encoded(), &unstored[0]))
	}
	for _, entry := range unstored {
		if i := slices.IndexFunc(entries, func(e wire.Entry) bool { return e.N == entry.N }); i >= 0 {
			entries[i] = entry
		} else if last := len(entries) - 1; last >= 0 && entries[last].N+1 == entry.N && entry.N < before {
			entries = append(entries, entry)
		}
	}
	return entries[max(0, len(entries)-wire.PageEntries):], err
}

// Leave closes the tab, which answers nothing. It must be the tab's last use.
func (t *Tab) Leave() {
	c := t.c
	c.mu.Lock()
	c.tabs = slices.DeleteFunc(c.tabs, func(tab *Tab) bool { return tab == t })
	c.mu.Unlock()
	c.gate.release(c)
}

// Handle carries a request out, or answers it with Rejected.
func (t *Tab) Handle(request wire.Request) {
	handle := t.handle
	if request.SaysNo() && request.Conversation != "" && request.Conversation != t.c.id {
		handle = t.handleElsewhere
	}
	if err := handle(request); errors.Is(err, errNoEvent) {
		t.deliver(Encode(wire.Event{Type: wire.Acknowledged, By: request.ID}))
	} else if err != nil {
		t.deliver(Rejection(request.ID, phrase(err)))
	}
}

// handleElsewhere takes a no to another of the user's conversations.
func (t *Tab) handleElsewhere(r wire.Request) error {
	other, err := t.c.gate.join(t.user, r.Conversation, func([]byte) {}, false)
	if errors.Is(err, ErrUnavailable) {
		return words.New("gate.closing")
	} else if err != nil {
		return err
	}
	defer other.Leave()
	return cmp.Or(other.handle(r), errNoEvent)
}

func (t *Tab) handle(r wire.Request) error {
	c := t.c
	var change func(wire.Request) error
	switch r.Type {
	case wire.WantEarlier:
		return t.reply(r, c.earlier)
	case wire.WantPayload:
		return t.reply(r, c.payload)
	case wire.Edit:
		return c.edit(r)
	case wire.Undo:
		return c.undo(r)
	case wire.Send:
		change = c.send
	case wire.Retry:
		change = c.retry
	case wire.Stop:
		change = c.stop
	case wire.Answer:
		change = c.answer
	case wire.AnswerHost:
		change = c.answerHost
	case wire.Extend:
		change = c.extend
	case wire.Revoke:
		change = c.revoke
	case wire.Delete:
		change = c.erase
	default:
		return words.New("gate.bad_request")
	}
	return c.request(r, change)
}

// request is update for a change that a person asked for.
func (c *conversation) request(r wire.Request, change func(wire.Request) error) error {
	return c.update(r.ID, func() error {
		if c.gate.isClosed() {
			return words.New("gate.closing")
		}
		// An alarm can be late, as after a laptop's sleep; an expired proposal takes no answer.
		c.pending.by = ""
		c.checkDeadline()
		c.pending.by = r.ID
		return change(r)
	})
}

// reply answers a request that changes nothing.
func (t *Tab) reply(r wire.Request, read func(wire.Request) (wire.Event, error)) error {
	t.c.mu.Lock()
	defer t.c.mu.Unlock()
	event, err := read(r)
	if errors.Is(err, journal.ErrNotFound) {
		return words.New("gate.not_found")
	} else if err != nil {
		return t.c.report(err)
	}
	event.By = r.ID
	t.deliver(Encode(event))
	return nil
}

func (c *conversation) earlier(r wire.Request) (wire.Event, error) {
	entries, err := c.page(r.Before)
	return wire.Event{Type: wire.Earlier, Entries: entries}, err
}

func (c *conversation) payload(r wire.Request) (wire.Event, error) {
	var k call
	if err := c.journal.Call(c.id, r.Call, &k); err != nil {
		return wire.Event{}, err
	}
	pieces, err := c.journal.Pieces(c.id, k.Call.Digest, r.From)
	part := &wire.Part{Call: r.Call, Digest: k.Call.Digest, From: r.From, Pieces: pieces}
	return wire.Event{Type: wire.Payload, Part: part}, err
}

func (c *conversation) erase(wire.Request) error {
	c.endRun()
	c.erased++
	c.head, c.history, c.version, c.stored = head{Phase: wire.Idle}, history{}, 0, nil
	c.pending.Erase(c.owner)
	c.pending.Durable = true
	c.log(journal.Record{Kind: journal.Deleted})
	snapshot, err := c.snapshot(nil)
	snapshot.Permissions = slices.DeleteFunc(snapshot.Permissions, func(p wire.Permission) bool {
		return p.Scope == wire.ThisChat
	})
	c.read(err)
	c.emit(snapshot)
	return nil
}

// Rejection is the frame which says that a request changed nothing.
func Rejection(by string, problem words.Phrase) []byte {
	return Encode(wire.Event{Type: wire.Rejected, By: by, Problem: &problem})
}

// Encode gives an event's frame.
func Encode(event wire.Event) []byte { return marshal(event) }

// marshal encodes plain data, which cannot fail. Escaping for HTML would only swell a frame.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
