//go:build reader

package reader

import (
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
