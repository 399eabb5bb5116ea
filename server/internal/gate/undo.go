package gate

import (
	"context"
	"errors"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// undo takes a call back. The offer is withdrawn on the disk first, so that neither a second
// tab nor a crash can lead to a second Undo; it is made again if the tool refuses.
func (c *conversation) undo(r wire.Request) error {
	var t knownTool
	var invocation tool.Invocation
	var erased int
	err := c.request(r, func(r wire.Request) error {
		k, err := c.findCall(r.Call)
		if !errors.Is(err, journal.ErrNotFound) {
			c.read(err)
		}
		t = c.gate.tool(k.Name, k.remote())
		if !k.Undoable || k.Undone || t.Undo == nil || t.fingerprint != k.Fingerprint || c.Phase == wire.Executing {
			return words.New("gate.no_undo")
		}
		invocation, erased = c.invocation(k), c.erased
		k.Undoable = false
		c.putCall(k)
		c.logCall(journal.Undoing, k, "")
		c.pending.Durable = true
		return nil
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	_, refusal := guarded(c.gate, func() (struct{}, error) { return struct{}{}, t.Undo(ctx, invocation) })

	return c.update(r.ID, func() error {
		if erased != c.erased {
			return words.New("gate.not_found")
		}
		k := c.loadCall(r.Call)
		if refusal != nil {
			k.Undoable = true
			c.putCall(k)
			c.logCall(journal.UndoFailed, k, refusal.Error())
			return words.New("gate.undo_failed", "why", brief(refusal.Error()))
		}
		k.Undone = true
		k.Told += "\n\nThe user has since undone this call."
		c.logCall(journal.Undone, k, "")
		c.showCalls(k)
		return nil
	})
}
