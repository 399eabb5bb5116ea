//go:build reader

package reader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
)

func TestOrca(t *testing.T) {
	stories := []struct {
		name string
		tell func(*testing.T, session)
	}{
		{"question", question}, {"dialog", dialog}, {"prose", prose}, {"interruptions", interruptions},
		{"several", several}, {"steps", steps}, {"expiry", expiry}, {"ask", ask},
	}
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox} {
		t.Run(engine.Name, func(t *testing.T) {
			s := startSession(t, engine)
			for _, story := range stories {
				t.Run(story.name, func(t *testing.T) { story.tell(t, s) })
			}
		})
	}
}

const (
	readPackage, readTitle = `{"path":"package.json"}`, "Read package.json?"
	note, noteTitle        = `{"path":"note","content":"Buy some milk."}`, "Write note?"
)

// question is the main path: one call, denied by each key and then allowed.
func question(t *testing.T, s session) {
	c := s.openChat(t)
	// A call that needs no answer keeps the dialog from opening before the story is ready.
	reply := c.send().Call("search_docs", `{"query":"milk"}`)
	c.Hear("Planning tools.")
	reply.Call("write_file", note).End()
	c.Hear(noteTitle, deny, oneTool)
	c.Press("Tab", "Payload: Write note", "Buy some milk")
	c.Press("Escape", entry, "Tools denied.")
	delete(c.due, "Planning tools.") // from here on it may or may not last long enough to be heard

	c.propose("write_file", note, noteTitle)
	c.Press("Return", entry, "Tools denied.")
	if _, written := c.server.File("note"); written {
		t.Fatal("a denied call ran")
	}

	c.propose("write_file", note, noteTitle)
	c.Armed()
	c.Press("shift+Tab", "Allow push button", "Buy some milk")
	c.Press("Return", entry, "Writing note.", "Responding.")
	c.finish()
	c.Type("thanks")
	if content, _ := c.server.File("note"); content != "Buy some milk." {
		t.Fatalf("the note holds %q", content)
	}
}

// dialog is late arguments, Edit, a long payload, several calls, and an edit that is refused.
func dialog(t *testing.T, s session) {
	c := s.openChat(t)
	reply := c.send().Call("write_file", note[:12])
	c.Hear("The agent is preparing tools", deny)
	reply.More(note[12:]).End()
	c.Hear(oneTool)
	c.Reach("Tab", "Edit", "Edit push button")
	c.Press("Return", "path entry")
	c.Key("End")
	c.Type("book")
	c.Press("Return", "Write notebook?", deny, "Changes saved. Read them, then deny or allow.")
	c.Press("Tab", "Payload: Write notebook", "Buy some milk")
	c.Press("Escape", entry, "Tools denied.")

	c.send().Call("publish_post", `{"text":"`+strings.Repeat(`Words and more words.\n`, 200)+`The sting is in the tail"}`).End()
	c.Hear("Publish a post?", "Scrap push button", oneTool)
	c.Press("Tab", "Payload: Publish a post", "The sting is in the tail")
	c.Press("Escape", entry, "Tools denied.")

	c.send().Call("read_file", readPackage).Call("write_file", note).Call("send_message", `{"to":"Support","text":"We ship today"}`).End()
	c.Hear("The agent wants to run three tools", "Deny all push button", "Three tools proposed. Deny or allow.")
	c.Press("Tab", "Reason, if you deny")
	c.Press("Tab", "Deny: Read package.json")
	c.Press("Return", "Deny: Write note", "Denied. 2 more waiting.")
	c.Armed()
	c.Reach("Tab", "Allow: Write note", "Allow: Write note")
	c.Press("Return", "Deny: Send a message to Support", "Allowed. 1 more waiting.")
	// Moving to a control also ends the wait in which a second Return would count as a repeat.
	c.Press("shift+Tab", "Change: Write note, allowed")
	c.Press("Tab", "Deny: Send a message to Support")
	c.Press("Return", entry, "Writing note.", "Responding.")
	c.finish()

	c.propose("refund", `{"order":"A-1","amount":5,"currency":"USD"}`, "for order A-1?")
	c.Reach("Tab", "Edit", "Edit push button")
	c.Press("Return", "order entry")
	c.Press("Tab", "amount (JSON) entry")
	c.Key("End")
	c.Type("x")
	c.Key("Return")
	c.await([]string{"amount must be a number"})
	c.Press("Escape", deny)
	c.Press("Escape", entry, "Tools denied.")
}

// prose is a burst of ten sentences, with no question after it and then with one.
func prose(t *testing.T, s session) {
	burst := func(format string) (sentences []string) {
		for n := range strings.FieldsSeq("one two three four five six seven eight nine ten") {
			sentences = append(sentences, fmt.Sprintf(format, n))
		}
		return sentences
	}
	c := s.openChat(t)
	sentences := burst("This is sentence %s.")
	reply := c.send().Say(strings.ReplaceAll(strings.Join(sentences, " "), "sentence", "**sentence**"))
	// The second sentence may come before Orca has fallen silent after the first.
	from := c.next
	c.await(sentences[:1])
	c.next = from
	reply.End()
	c.Hear(append(sentences, "Reply finished.")...)

	sentences = burst("Here is thought number %s, which takes a good three seconds to say aloud at a usual rate of speech.")
	reply = c.send().Say(strings.Join(sentences, " "))
	c.Hear(sentences[0])
	thoughts := func() int { return strings.Count(strings.Join(c.all(), " "), "Here is thought") }
	before := thoughts()
	reply.Call("write_file", note).End()
	c.Hear(noteTitle, deny, oneTool)
	if n := thoughts() - before; n > 1 {
		t.Errorf("the question came behind %d more sentences", n)
	}
	c.Press("3", "The agent said heading level 3")
	c.Press("Down", "Here is thought number one")
	before = thoughts()
	c.Press("Escape", entry, "Tools denied.")
	if n := thoughts() - before; n > 0 {
		t.Errorf("%d sentences came after the question", n)
	}
}

// interruptions are the things that happen to a question besides its answer.
func interruptions(t *testing.T, s session) {
	c := s.openChat(t)
	c.propose("write_file", note, noteTitle)
	c.server.Kill()
	c.Hear("Offline. Reconnecting.")
	c.server.Restart()
	c.Hear("Back online.")
	c.denyElsewhere()
	c.Hear(entry, "Answered in another tab.", "Tools denied.")

	c.propose("read_file", readPackage, readTitle)
	c.Do(`host.send("Never mind")`)
	c.Hear(entry, "Proposal retired because you sent a new message.", "Responding.")
	reply := c.model.Reply()

	c.Reach("shift+Tab", "Notes", "Notes entry")
	c.Type("half a ")
	reply.Call("write_file", note).End()
	c.Hear("One tool proposed. Review when ready.")
	c.Type("thought")
	// With Firefox, Orca says a description twice if it has changed since it was last read.
	c.Walk("Tab", "Message")
	c.await([]string{entry, "Press Enter to review the proposed tools."})
	c.Press("Return", noteTitle, deny, oneTool)
	c.Press("Escape", entry, "Tools denied.")

	// Typing on in the busy composer starts a draft, so the question waits for Review here too.
	reply = c.send()
	c.Type("help me")
	reply.Call("read_file", readPackage).End()
	c.await([]string{"One tool proposed. Review when ready."})
	if draft := c.Look().Draft; draft != "help me" {
		t.Errorf("the draft is %q", draft)
	}
}

// steps is what comes after Allow: a failure, a cancelled run, and taking things back.
func steps(t *testing.T, s session) {
	c := s.openChat(t, "--allow-shell")
	c.propose("read_file", `{"path":"nothing"}`, "Read nothing?")
	c.allow()
	c.Press("Return", entry, "Step 1 failed (Read nothing): nothing does not exist.")

	c.propose("run_command", `{"cmd":"sleep 100"}`, "Run sleep 100?")
	c.allow()
	c.Press("Return", entry, "Running sleep 100.")
	c.Press("Tab", "Cancel remaining push button")
	c.Press("Return", entry, "Tool run cancelled.")

	c.propose("write_file", note, noteTitle)
	c.Reach("shift+Tab", "Don't ask again", "Don't ask again in this chat check box not checked")
	c.Press("space", "checked")
	c.Armed()
	c.Reach("Tab", "Allow", "Allow push button")
	c.Press("Return", entry, "Writing note.", "Responding.")
	c.finish()
	c.Reach("shift+Tab", "Undo", "Undo: Write note")
	c.Press("Return", "Change undone.")
	c.Reach("shift+Tab", "Permissions", "Permissions")
	c.Press("Return", "expanded")
	// The same sentence twice running is a case of its own: Orca takes the second for an echo.
	for range 2 {
		c.Reach("Tab", "Revoke", "Revoke")
		c.Press("Return", "Permission revoked.")
	}
}

func expiry(t *testing.T, s session) {
	c := s.openChat(t, "--expire", "8s")
	c.propose("write_file", note, noteTitle)
	c.Hear("4 seconds left to answer.")
	c.Press("Tab", "More time push button")
	c.Press("Return", deny, "You have more time.")
	c.Hear("4 seconds left to answer.")
	c.Hear(entry, "Stopped waiting after")
	if status := c.Look().Status; status == "Stopped waiting after 8 seconds." {
		t.Errorf("%q leaves out the wait before More time", status)
	}
	c.Type("help")
}

// ask is the dialog alone, over a page's own field.
func ask(t *testing.T, s session) {
	server := drive.Serve(t)
	l := s.listen(t, func() *desktop.Page {
		return s.browser.Open(t, `<button>Attach</button><label>Question <input autofocus></label><script type="module">
			import { ask } from "`+server.URL+`/yourcall.js";
			window.numbered = (length) => Object.fromEntries(Array.from({ length }, (_, i) => ["a rather long key " + i, (i ? "item " : "first item ") + (i + 1)]));
			window.askNow = async (args) => {
				const { verdicts } = await ask([{ id: "a", name: "delete_file", sentence: "Delete the report", arguments: args, prose: Object.keys(args) }]);
				window.allowed = verdicts[0].allowed;
			};</script>`)
	})
	l.arrive("Attach push button", "Question entry")
	l.Do(`void askNow({ folder: "Quarterly figures" })`)
	l.Hear("Delete the report?", deny, oneTool)
	l.Press("Tab", "Payload: Delete the report", "Quarterly figures")
	l.Press("Escape", "Question entry", "Tools denied.")
	l.Until(`window.allowed === false`)
	l.Type("help")

	// The most arguments that are spoken on Tab, and then one more, which the arrow keys read.
	l.Do(`void askNow(numbered(14))`)
	l.Hear("Delete the report?", deny, oneTool)
	l.Press("Tab", "first item 1", "item 14")
	l.Press("Escape", "Question entry", "Tools denied.")
	l.Do(`void askNow(numbered(15))`)
	l.Hear("Delete the report?", deny, oneTool)
	l.Press("Tab", "Too long to be spoken at once")
	l.Press("Down", "first item 1")
	l.Armed()
	l.Reach("Tab", "Allow", "Allow push button")
	l.Press("Return", "Question entry", "Tools allowed.")
	l.Until(`window.allowed === true`)
	l.Type("help")
}
