package runner

import (
	"fmt"
	"testing"

	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

func TestATurnReadsOnlyWhatIsNew(t *testing.T) {
	play(t, func(w *world) {
		chat := w.open().send("first").send("second")
		// If the next turn read the old messages again, it would come across this.
		change := store.Change{Conversation: "chat"}
		change.Rows = []gate.Write{gate.PutMessage{Message: gate.Message{N: 0, FromUser: true, Text: "read again"}}}
		if err := w.book.Commit(&change); err != nil {
			w.Fatal(err)
		}
		chat.send("third")
		w.equal("first message", w.requests[2].History[0].Text, "first")
		w.equal("history", fmt.Sprint(len(w.requests[0].History), len(w.requests[2].History)), "1 5")
	})
}
