package widget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/internal/view"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// chats gets the list of the person's chats, for the header's panel and for the host.
type chats struct {
	*env
	storage *storage
	// waiting is those who have asked for the list.
	waiting []func(list []wire.Conversation, problem *words.Phrase)
	// opened has the IDs of the anonymous user's chats that this tab has shown, the latest last.
	opened []string
}

// list calls done with the chats, or with why there is no list. It waits for a socket that is opening.
func (c *chats) list(done func([]wire.Conversation, *words.Phrase)) {
	switch c.waiting = append(c.waiting, done); c.model.Machine.Link {
	case machine.Online:
		c.request()
	case machine.Offline, machine.Refused:
		c.lost()
	}
}

func (c *chats) request() {
	if len(c.waiting) > 0 {
		c.socket.call(wire.Request{Type: wire.WantConversations, Conversations: c.opened}, func(e wire.Event) {
			c.answer(e.Conversations, e.Problem)
		})
	}
}

func (c *chats) lost() {
	problem := words.New("status.unavailable")
	c.answer(nil, &problem)
}

func (c *chats) answer(list []wire.Conversation, problem *words.Phrase) {
	waiting := c.waiting
	c.waiting = nil
	for _, done := range waiting {
		done(list, problem)
	}
}

// restore takes up the chats that this tab opened before a reload.
func (c *chats) restore() { c.opened = strings.Fields(c.storage.get(openedKey)) }

// noteOpened remembers a chat of the anonymous user, whose chats the server does not list by itself.
func (c *chats) noteOpened(id string) {
	if !slices.Contains(c.opened, id) {
		c.opened = append(c.opened[max(0, len(c.opened)+1-wire.MaxConversations):], id)
		c.storage.set(openedKey, strings.Join(c.opened, " "))
	}
}

// load fills the panel, and says what it holds.
func (c *chats) load() {
	c.list(func(list []wire.Conversation, problem *words.Phrase) {
		if c.model.Panel != "chats" || c.released {
			return
		}
		c.model.Chats, c.model.ChatsNote = nil, words.Counted("chats.count", len(list))
		if problem != nil {
			c.model.ChatsNote = *problem
		} else if len(list) == 0 {
			c.model.ChatsNote = words.New("chats.none")
		}
		for _, chat := range list {
			c.model.Chats = append(c.model.Chats, view.Chat{ID: chat.ID, Title: cmp.Or(chat.Title, c.model.Say("chat.new")), When: c.when(chat.Updated)})
		}
		c.post(machine.Announced{Phrase: c.model.ChatsNote})
	})
}

// when gives the time of day for today, and otherwise the date.
func (c *chats) when(millis int64) string {
	date, now := c.window.Get("Date").New(millis), c.window.Get("Date").New()
	options := map[string]any{"dateStyle": "medium"}
	if date.Call("toDateString").Equal(now.Call("toDateString")) {
		options = map[string]any{"timeStyle": "short"}
	}
	text := date.Call("toLocaleString", []any{}, options)
	attempt(func() { text = date.Call("toLocaleString", c.language(), options) }) // throws for none, or a malformed one
	return text.String()
}
