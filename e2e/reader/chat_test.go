//go:build reader

package reader

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

const (
	oneTool = "One tool proposed. Deny or allow."
	deny    = "Deny push button"
	// entry is the composer, by its placeholder: "read only" may come between its name and its role.
	entry = "entry Write a message"
)

// chat is a widget on a server of its own, with a model that the story works by hand.
type chat struct {
	*listener
	model  *puppet.Model
	server *drive.Server
}

// openChat ends with consent given.
func (s session) openChat(t *testing.T, flags ...string) *chat {
	c := &chat{model: puppet.Start(t)}
	c.server = drive.Serve(t, append(append(flags, c.model.Flags...), "--allow-origin", s.browser.Origin)...)
	c.listener = s.listen(t, func() *desktop.Page { return s.browser.OpenChat(t, c.server) })
	c.arrive("Transcript", entry)

	c.Type("hi")
	c.Press("Return", "Send your message to", deny, "Your message would go to", "Deny or allow")
	c.allow()
	c.Press("Return", entry, "Responding.")
	c.model.Reply().Say("Good morning.").End()
	c.Hear("Good morning.", "Reply finished.")
	return c
}

// newPage is how Orca greets a page: by the field that has focus, if it knows of one by then.
var newPage = regexp.MustCompile(`entry|Finished loading`)

// arrive lets Orca finish with a new page, and tabs to the control that has focus. Until a key has
// done so, Orca's mode is whatever the last page left.
func (l *listener) arrive(before, phrase string) {
	l.t.Helper()
	loaded := func() bool { return newPage.MatchString(strings.Join(l.all(), " ")) }
	if !desktop.WaitAtMost(10*time.Second, loaded) {
		// The greeting is Orca's own and it sometimes skips one. It must still speak the keys below.
		l.t.Log("Orca did not greet the page")
	}
	l.await(nil)
	l.Key("shift+Tab")
	l.await([]string{before})
	l.Key("Tab")
	l.await([]string{phrase})
}

// send types letters that are commands to Orca in browse mode, so it fails unless typing works.
func (c *chat) send() *puppet.Reply {
	c.t.Helper()
	c.Type("help")
	c.Press("Return", "Responding.")
	return c.model.Reply()
}

// propose ends with the question heard.
func (c *chat) propose(tool, arguments, title string) {
	c.t.Helper()
	c.send().Call(tool, arguments).End()
	c.Hear(title, deny, oneTool)
}

// allow goes from Deny, backwards, to the last Allow.
func (l *listener) allow() {
	l.t.Helper()
	l.Armed()
	l.Press("shift+Tab", "Allow")
}

// finish ends a turn whose tools have run.
func (c *chat) finish() {
	c.t.Helper()
	c.model.Reply().End()
	c.Hear("Tools finished.")
}

// denyElsewhere answers the open question as a second tab would.
func (c *chat) denyElsewhere() {
	c.t.Helper()
	socket, response, err := websocket.DefaultDialer.Dial(strings.Replace(c.server.URL, "http", "ws", 1)+"/ws", nil)
	if err != nil {
		c.t.Fatal(err)
	}
	response.Body.Close()
	c.t.Cleanup(func() { socket.Close() })
	var snapshot wire.Event
	err = socket.WriteJSON(wire.Request{Type: wire.Hello, Version: wire.Version, Conversation: desktop.Eval[string](c.Page, "host.conversation")})
	if err == nil {
		err = socket.ReadJSON(&snapshot)
	}
	if err == nil {
		err = socket.WriteJSON(wire.Request{Type: wire.Answer, ID: "other-tab", Proposal: snapshot.State.Proposal.ID, DenyAll: true})
	}
	if err != nil {
		c.t.Fatal(err)
	}
}
