package runner

import (
	"strings"
	"unicode"

	"github.com/yourcall/yourcall/app/wire"
)

// listChats answers a request for the user's chats. All who are Anonymous share that name, so each
// gets only the chats whose IDs they know.
func (t *Tab) listChats(request wire.Request) error {
	var only []string
	if t.user == wire.Anonymous {
		only = append([]string{}, request.Conversations[:min(len(request.Conversations), wire.MaxConversations)]...)
	}
	chats, err := t.runner.pool.store.Conversations(t.user, only)
	if err != nil {
		return t.runner.report(err)
	}
	for i := range chats {
		chats[i].Title = title(chats[i].Title)
	}
	t.deliver(wire.Marshal(wire.Event{Type: wire.Listed, By: request.ID, Conversations: chats}))
	return nil
}

// title puts the start of a message on one line.
func title(message string) string {
	line := []rune(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(message, ""), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c)
	}), " "))
	if len(line) > wire.TitleCharacters {
		line = append(line[:wire.TitleCharacters-1], '…')
	}
	return string(line)
}
