//go:build reader && real

package reader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
)

func TestOrcaReachesEveryPage(t *testing.T) {
	var code strings.Builder // code, because a reply's prose would be spoken for many minutes
	for n := range 2200 {
		fmt.Fprintf(&code, "total += price(%d)\n", n)
	}
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox} {
		t.Run(engine.Name, func(t *testing.T) {
			c := startSession(t, engine).openChat(t)
			c.send().Say("```\n" + code.String() + "```\n\nThat is all.").End()
			c.Hear("Code block.", "That is all.", "Reply finished.")

			c.Reach("shift+Tab", "Continue on page 2", "Continue on page 2")
			c.Key("Return")
			c.await([]string{"Page 2 of 3"}) // Chromium gives it as a name too, so it may come twice
			c.Reach("Tab", "Last page", "Last page push button")
			c.Press("Return", "Page 3 of 3")
			c.Reach("shift+Tab", "Previous page", "Previous page")
			c.Press("Return", "Page 2 of 3")
			c.Press("Tab", "Next page")
			c.Press("Return", "Page 3 of 3")
			c.Reach("Tab", "Go to page", "Go to page")
			c.Reach("Tab", "Copy reply", "Copy reply")
			c.due["That is all."]++ // now it is read from the page
			c.Press("Up", "That is all")
		})
	}
}
