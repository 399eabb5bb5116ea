package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	. "github.com/yourcall/yourcall/e2e/drive"
)

func mostWrites() string {
	var calls []string
	for n := range wire.MaxCalls {
		calls = append(calls, fmt.Sprintf(`{tool: write_file, arguments: {path: %d.txt, content: x}}`, n+1))
	}
	return strings.Join(calls, ", ")
}

// holdDraws keeps back the timers in which the rest of a dialog is drawn.
const holdDraws = `(globalThis.held = [], globalThis.timer = setTimeout,
	globalThis.setTimeout = (f, wait, ...more) => wait === 0 ? held.push(() => f(...more)) * 1e6 : timer(f, wait, ...more))`

func TestUntilEveryCallIsDrawnNothingCanBeAllowedAndAllCanBeDenied(t *testing.T) {
	t.Parallel()
	server, chat := play(t, "steps: [{calls: ["+mostWrites()+"]}]")
	chat.Expect(Connected)
	chat.Run(holdDraws)
	chat.Send("go")
	chat.Expect(Titled("The agent wants to run 64 tools"), FocusOn("Deny all"))
	chat.TabTo("Allow: Write 1.txt")
	chat.Frames()
	chat.PressAt(time.Now().Add(600*time.Millisecond), Enter)
	chat.Frames()
	chat.Expect(FocusOn("Allow: Write 1.txt"))
	chat.Until(`!root.querySelector(".yc-folded, .yc-last [data-do=allow]")`)
	chat.Press(Escape)
	chat.Expect(Closed, InTranscript("Tool skipped: you denied it"))
	wroteNothing(t, server)
}

func TestTheLastOfManyCallsCanBeEditedAndTheEditOutlastsAReload(t *testing.T) {
	t.Parallel()
	_, chat := asking(t, mostWrites())
	chat.Until(`root.querySelectorAll("dialog [data-do=allow]:not([aria-disabled])").length === 65`)
	chat.Click(".yc-call:last-child [data-do=edit]")
	chat.Until(`root.activeElement?.matches(".yc-call:last-child .yc-argument")`)
	chat.Replace("last.txt")
	chat.Reload()
	chat.Expect(FocusOn("Deny all"), Said("Your edit is kept."))
	holds(chat, ".yc-argument", "last.txt")
}
