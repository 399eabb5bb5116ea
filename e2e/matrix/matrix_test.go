package matrix

import (
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/desktop"
	"github.com/yourcall/yourcall/e2e/drive"
	"github.com/yourcall/yourcall/e2e/puppet"
)

const note = `{"path":"note.txt","content":"Buy milk."}`

// The rows run in order in one chat, so each also shows that the one before left it usable.
var rows = []struct {
	name string
	run  func(*chat)
}{
	{"consent", func(c *chat) {
		c.send()
		c.Expect("awaiting_consent", "Deny")
		c.allow()
		c.model.Reply().Say("Hello.").End()
		c.Expect("idle", "Message")
	}},
	{"open and Escape", func(c *chat) {
		c.propose()
		c.Key("Escape")
		c.denied()
	}},
	{"Deny by Enter", func(c *chat) {
		c.propose()
		c.Key("Return")
		c.denied()
	}},
	{"Deny by Space", func(c *chat) {
		c.propose()
		c.Key("space")
		c.denied()
	}},
	{"typing with no pause after Escape", func(c *chat) {
		c.propose()
		c.Run(c.t, "xdotool", "key", "--delay", "0", "Escape", "o", "k")
		c.See("both keys in the draft", func(l drive.Look) bool { return l.State == "cancelled" && l.Draft == "ok" })
	}},
	{"Tab cycle", func(c *chat) {
		c.propose()
		stops := []string{"Deny", "Payload: Write note.txt", "Details", "Edit", "Don't ask again in this chat", "Reason, if you deny (optional)", "Allow", "Deny"}
		for _, key := range []string{"Tab", "shift+Tab"} {
			for _, want := range stops[1:] {
				if got := c.Step(key); got != want {
					c.t.Fatalf("%s went to %q, want %q", key, got, want)
				}
			}
			slices.Reverse(stops)
		}
		c.Key("Escape")
		c.denied()
	}},
	{"late arguments", func(c *chat) {
		c.send()
		reply := c.model.Reply().Call("write_file", note[:12])
		c.asked("The agent is preparing tools")
		c.Do(`void (window.deny = probe.focused())`)
		reply.More(note[12:]).End()
		c.asked("Write note.txt?")
		c.said("One tool proposed. Deny or allow.")
		c.Armed()
		c.Until(`probe.focused() === deny`)
		c.Key("Escape")
		c.denied()
	}},
	{"second message", func(c *chat) {
		c.propose()
		c.Do(`host.send("Never mind.")`)
		reply := c.model.Reply()
		c.Expect("streaming", "Message")
		c.said("Proposal retired because you sent a new message.")
		reply.Say("As you wish.").End()
		c.Expect("idle", "Message")
		c.wrote("")
	}},
	{"Allow and typing afterwards", func(c *chat) {
		c.propose()
		c.allow()
		reply := c.model.Reply()
		c.Expect("streaming", "Message")
		reply.Say("Saved.").End()
		c.Expect("idle", "Message")
		c.said("Tools finished.")
		c.wrote("Buy milk.")
		c.Type("thanks")
	}},
}

func TestKeyboard(t *testing.T) {
	for _, engine := range []desktop.Engine{desktop.Chromium, desktop.Firefox, desktop.WebKit} {
		t.Run(engine.Name, func(t *testing.T) {
			engine.Find(t)
			browser := desktop.New(t).Browse(engine)
			c := &chat{t: t, model: puppet.Start(t)}
			c.server = drive.Serve(t, append(c.model.Flags, "--allow-origin", browser.Origin)...)
			c.Page = browser.OpenChat(t, c.server)
			for _, row := range rows {
				t.Log(row.name)
				c.before = c.Look()
				row.run(c)
				if look := c.Look(); look.Opened != c.before.Opened+1 || look.Dialog != "" || look.Statuses != 1 {
					t.Fatalf("the dialog opened %d times, holds %q, and there are %d status nodes", look.Opened-c.before.Opened, look.Dialog, look.Statuses)
				}
			}
			richEditor(t, browser, c.server)
			behindALauncher(t, browser, c.server)
		})
	}
}

// richEditor checks that ask() gives a page's editor its caret back.
func richEditor(t *testing.T, browser *desktop.Browser, server *drive.Server) {
	page := browser.Open(t, `<div id="editor" contenteditable aria-label="Editor">ac</div>`)
	page.Do(`editor.focus(), getSelection().collapse(editor.firstChild, 1)`)
	page.Do(`import("` + server.URL + `/yourcall.js").then(({ ask }) => void ask([{ id: "a", name: "wave" }]))`)
	page.Expect("awaiting_confirm", "Deny")
	page.Key("Escape")
	page.Expect("cancelled", "Editor")
	page.Key("b")
	page.Until(`editor.textContent === "abc"`)
}

// behindALauncher checks that the loader notices a page that shows the chat or changes its colours.
func behindALauncher(t *testing.T, browser *desktop.Browser, server *drive.Server) {
	page := browser.Open(t, `<script type="module" src="`+server.URL+`/yourcall.js"></script>
		<div id="box" style="visibility: hidden; --yourcall-background: #000"><yourcall-chat id="hidden" server="`+server.URL+`"></yourcall-chat></div>`)
	const scheme = `getComputedStyle(root.querySelector(".yc")).colorScheme`
	page.Until(`host?.shadowRoot && ` + scheme + ` === "dark" && !host.conversation`)
	page.Do(`box.style.visibility = ""`)
	page.Until(`probe.look(0).connected`)
	page.Do(`box.style.setProperty("--yourcall-background", "#fff")`)
	page.Until(scheme + ` === "light"`)
}

type chat struct {
	*desktop.Page
	t      *testing.T
	model  *puppet.Model
	server *drive.Server
	before drive.Look // as the row began
}

func (c *chat) send() {
	c.t.Helper()
	c.Type("go")
	c.Key("Return")
}

func (c *chat) propose() {
	c.t.Helper()
	c.send()
	c.model.Reply().Call("write_file", note).End()
	c.asked("Write note.txt?")
	c.said("One tool proposed. Deny or allow.")
}

func (c *chat) asked(title string) {
	c.t.Helper()
	c.Expect("awaiting_confirm", "Deny")
	c.See("the title "+title, func(l drive.Look) bool { return l.Title == title && l.Dialog != "" })
}

func (c *chat) allow() {
	c.t.Helper()
	c.Armed()
	c.Walk("Tab", "Allow")
	c.Key("Return")
}

func (c *chat) denied() {
	c.t.Helper()
	c.Expect("cancelled", "Message")
	c.said("Tools denied.")
	c.See("an empty draft", func(l drive.Look) bool { return l.Draft == "" })
	c.wrote("")
}

func (c *chat) said(sentence string) {
	c.t.Helper()
	c.See("the status to say once: "+sentence, func(l drive.Look) bool {
		return strings.Count(strings.Join(l.Said[len(c.before.Said):], "\n"), sentence) == 1
	})
}

func (c *chat) wrote(want string) {
	c.t.Helper()
	if got, _ := c.server.File("note.txt"); got != want {
		c.t.Fatalf("note.txt holds %q, want %q", got, want)
	}
}
