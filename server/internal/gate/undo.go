package gate

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// The offer of Undo is withdrawn on the disk first, so that neither a second tab nor a crash can lead
// to a second Undo. It is made again if the tool refuses.
func (c UndoAsked) apply(u *update) error {
	u.takeRequest(c.Request)
	k := c.Call.restore()
	t := u.rules.Tool(k.Name, k.remote())
	if !k.Undoable || k.Undone || t.Undo == nil || t.fingerprint != k.Fingerprint || u.head.Phase == wire.Executing {
		return words.New("gate.no_undo")
	}
	invocation, err := u.invocation(k, c.Payload)
	if err != nil {
		return err
	}
	k.Undoable, u.undoing = false, with(u.undoing, k)
	u.putCall(k)
	u.logCall(Undoing, k, "")
	u.out.Writes.Durable = true
	u.do(Undo{c.Request, t.Tool, invocation})
	return nil
}

func (c UndoEnded) apply(u *update) error {
	u.by = c.Request
	var k *Call
	if u.undoing, k = takeCall(u.undoing, c.Call); k == nil { // the chat was deleted meanwhile
		return words.New("gate.not_found")
	}
	if c.Err != nil {
		k.Undoable = true
		u.putCall(k)
		u.logCall(UndoFailed, k, c.Err.Error())
		return words.New("gate.undo_failed").With("why", briefPhrase(c.Err))
	}
	k.Undone = true
	k.Told += "\n\nThe user has since undone this call."
	u.logCall(Undone, k, "")
	u.showCalls(k)
	return nil
}
