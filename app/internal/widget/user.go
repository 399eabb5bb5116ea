package widget

import (
	"github.com/yourcall/yourcall/app/internal/machine"
	"github.com/yourcall/yourcall/app/wire"
)

// noteUser removes all that an earlier user left in the page, if the server now names another. It
// reports whether the event has been dealt with, because that user's chat was replaced by a new one.
func (w *Widget) noteUser(event wire.Event) (replaced bool) {
	if event.User == "" || event.User == wire.Anonymous || event.User == w.user {
		return false
	}
	earlier, inThisPage := w.user, w.user != ""
	if !inThisPage {
		earlier = w.storage.get(userKey)
	}
	w.user = event.User
	w.storage.set(userKey, event.User)
	if earlier == "" || earlier == event.User {
		return false
	}
	w.post(machine.UserChanged{KeepMessages: !inThisPage})
	w.composer.set("")
	w.composer.save()
	w.storage.set(progressKey, "")
	w.prose.clear()
	w.Model.Permissions, w.Model.Chats, w.Model.Panel, w.results = nil, nil, "", results{}
	if replaced = event.Type == wire.Refused; replaced {
		w.startConversation(randomID(16))
	}
	return replaced
}
