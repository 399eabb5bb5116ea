package runner

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// await takes the tool "write" out of the next start, as if its server were down.
func (w *world) await() *tool.Tool {
	late := w.tool("write")
	w.config.Tools = slices.DeleteFunc(w.config.Tools, func(t *tool.Tool) bool { return t == late })
	w.config.MoreTools = true
	return late
}

func (w *world) arrive(tools ...*tool.Tool) {
	w.pool.AddTools(tools, false)
	synctest.Wait()
}

func TestAToolThatArrivesLate(t *testing.T) {
	// restart leaves a permission for writeA and a waiting writeB, and the tool down.
	restart := func(w *world) (*tab, *tool.Tool) {
		chat := w.proposing(writeA).allow(wire.Always)
		w.agent(calls(writeB))
		chat.send("more")
		w.kill()
		late := w.await()
		return w.open(), late
	}
	inWorld(t, "keeps its permissions and waiting calls", func(w *world) {
		chat, late := restart(w)
		w.arrive(late)
		w.equal("asks", chat.allow(wire.Once).asks(writeA), []bool{false})
		w.expectRuns(writeA, writeB, writeA)
		w.equal("offered", len(w.requests[len(w.requests)-1].Tools), 7)
	})
	inWorld(t, "does not run before it is there", func(w *world) {
		chat, _ := restart(w)
		chat.allow(wire.Once)
		w.contains("told", w.told()[len(w.told())-1].Result, "has not started")
		w.equal("permissions", len(chat.Permissions), 1)
		w.expectRuns(writeA)
	})
	inWorld(t, "loses both if it has changed", func(w *world) {
		chat, late := restart(w)
		late.Effect = wire.Deletes
		w.arrive(late)
		chat.allow(wire.Once).allow(wire.Once).expect("rejected gate.not_allowable")
		w.equal("permissions", len(chat.Permissions), 0)
		w.expectRuns(writeA)
	})
	inWorld(t, "loses both if it never comes", func(w *world) {
		chat, _ := restart(w)
		w.arrive()
		chat.allow(wire.Once).allow(wire.Once).expect("rejected gate.not_allowable")
		w.equal("permissions", len(chat.Permissions), 0)
	})
	inWorld(t, "does not run a call that was shown as doing nothing", func(w *world) {
		late := w.await()
		chat := w.proposing(writeA)
		w.arrive(late)
		chat.allow(wire.Once).allow(wire.Once).expect("rejected gate.not_allowable")
		w.expectRuns()
	})
	inWorld(t, "nor one whose response was still arriving", func(w *world) {
		late := w.await()
		w.agent(append(calls(writeA), time.Minute))
		chat := w.open().send("go")
		w.arrive(late)
		chat.after(2 * time.Minute).allow(wire.Once).allow(wire.Once).expect("rejected gate.not_allowable")
		w.expectRuns()
	})
	inWorld(t, "nor one that was allowed just before", func(w *world) {
		const send = `send {"to":"a"}`
		late := w.await()
		w.onRun = func(context.Context, tool.Invocation) { w.pool.AddTools([]*tool.Tool{late}, false) }
		w.proposing(send, writeA).allow(wire.Once)
		w.expectRuns(send)
	})
	inWorld(t, "cannot take another's name", func(w *world) {
		late := w.await()
		w.start()
		w.arrive(w.newTool("send", wire.Reads), late)
		w.equal("asks", w.open().asks(`send {"to":"a"}`), []bool{true})
		w.proposing(writeA).allow(wire.Once)
		w.expectRuns(writeA)
	})
}
