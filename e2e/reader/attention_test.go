//go:build reader

package reader

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
)

func TestOrcaHearsNoDeadAirAndNothingTwice(t *testing.T) {
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox} {
		t.Run(engine.Name, func(t *testing.T) {
			c := startSession(t, engine).openChat(t)
			reply := c.send()
			c.Hear("Still waiting.")
			reply.Say("The wait is over. Here it is.").End()
			c.Hear("The wait is over.", "Here it is.", "Reply finished.")

			// The question arrives while the person is in another tab.
			reply = c.send()
			c.Key("ctrl+t")
			c.Until(`document.hidden`)
			reply.Call("refund", `{"order":"A-1","amount":5,"currency":"USD"}`).End()
			c.Until(`root.querySelector("[role=status]").textContent.includes("proposed")`)
			c.await(nil)
			c.Key("ctrl+w")
			c.await([]string{"for order A-1? " + oneTool})
			c.due[oneTool]++

			c.Reach("Tab", "Edit", "Edit push button")
			c.Press("Return", "order entry")
			c.Press("Tab", "amount (JSON) entry")
			c.Key("End")
			c.Type("x")
			c.Key("Return")
			c.Until(`root.querySelector("[role=status]").textContent.includes("must be a number")`)
			c.Hear("amount must be a number")
			c.Press("Escape", deny)
			c.Press("Escape", entry, "Tools denied.")

			reply = c.send()
			c.Type("help me")
			reply.Call("read_file", readPackage).End()
			c.Hear("One tool proposed. Review when ready.")
		})
	}
}

// lagOnRequest makes Orca late for one change of a live region, as on a busy machine, each time a file is made.
func lagOnRequest(path string) string {
	return fmt.Sprintf(`
import os, time, orca.liveregions
on_time = orca.liveregions.LiveRegionManager.handleEvent
def late(manager, event):
    if os.path.exists(%[1]q):
        os.remove(%[1]q)
        time.sleep(0.35)
    on_time(manager, event)
orca.liveregions.LiveRegionManager.handleEvent = late`, path)
}

func TestAnOrcaThatLagsSaysEachRepeatOfAStatusOnce(t *testing.T) {
	lag := filepath.Join(t.TempDir(), "lag")
	c := startSession(t, desktop.Chromium, lagOnRequest(lag)).openChat(t)
	c.send()
	c.Hear("Still waiting.") // it comes once, and must not fall among the repeats
	c.Type("help")
	for range 4 {
		if err := os.WriteFile(lag, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		c.Press("Return", "Your draft is kept.")
	}
	c.Press("Tab", "Stop") // a late repeat would come before this
}
