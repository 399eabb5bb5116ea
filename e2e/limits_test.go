package e2e

import (
	"fmt"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func TestPastALimitThePersonIsToldAndKeepsTheirMessage(t *testing.T) {
	t.Parallel()
	script := Script(t, `steps: [{say: Hello.}]`)
	server := Serve(t, "--config", Script(t, fmt.Sprintf("{version: 1, demo: true, agent: {scenario: %q}, limits: {storage_per_user: 2kB}}", script)))
	chat := Open(t, server.URL)
	chat.Expect(Connected)
	chat.Send("short")
	chat.Expect(State("idle"), InTranscript("Hello."))
	long := fmt.Sprintf("%01000d", 7)
	chat.Replace(long)
	chat.Press(Enter)
	chat.Expect(Said("There is no room to store this. Delete a chat or make it shorter, then try again."), Draft(long), FocusOn("Message"))
	chat.Reload()
	chat.Expect(Connected, Draft(long))
}
