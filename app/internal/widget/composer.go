package widget

import (
	"strconv"
	"strings"
	"unicode/utf8"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

// composer is the message field, with the buttons beside it.
type composer struct {
	*env
	storage *storage
	field   ui.Value
}

func (c *composer) listen(controls *controls) {
	controls.handle("send", func(press) {
		if c.model.Machine.State != machine.AwaitingReview { // there only Enter stands for Review
			c.submit()
		}
	})
	controls.handle("stop", func(press) { c.post(machine.Stopped{}) })
	controls.handle("review", func(press) { c.post(machine.ReviewAsked{}) })
	controls.handle("retry", func(press) { c.post(machine.Retried{}) })

	c.field = c.find(".yc-draft")
	c.on(c.field, "keydown", func(event ui.Value) {
		if m := c.model.Machine; m.AwaitsDraft() && printable(event) {
			c.post(machine.DraftBegun{})
			// A go-app host draws too late for this very key.
			c.field.Set("readOnly", c.model.Machine.ReadOnly())
		}
		if event.Get("key").String() != "Enter" || composing(event) || c.breaksLine(event) {
			return
		}
		event.Call("preventDefault")
		if !event.Get("repeat").Bool() {
			c.submit()
		}
	})
	c.on(c.field, "input", func(ui.Value) { c.textChanged() })
	c.on(c.window, "pagehide", func(ui.Value) { c.save() })
	c.refuseFiles()
}

// breaksLine reports whether an Enter is for a new line. A phone's keyboard has no Shift+Enter, so there
// Return is, unless the field's description has just said that it opens the question.
func (c *composer) breaksLine(event ui.Value) bool {
	if event.Get("shiftKey").Bool() {
		return true
	}
	plain := !event.Get("ctrlKey").Bool() && !event.Get("metaKey").Bool()
	return plain && c.model.Machine.State != machine.AwaitingReview && c.window.Call("matchMedia", "(pointer: coarse)").Get("matches").Bool()
}

// refuseFiles says that files are not taken. A browser would ignore a pasted one, and open a dropped one.
func (c *composer) refuseFiles() {
	holds := func(transfer ui.Value, kind string) bool {
		return transfer.Truthy() && transfer.Get("types").Call("includes", kind).Bool()
	}
	c.on(c.root, "paste", func(event ui.Value) {
		// An office program copies text together with a picture of it.
		if pasted := event.Get("clipboardData"); holds(pasted, "Files") && (!holds(pasted, "text/html") || !holds(pasted, "text/plain")) {
			c.post(machine.Told{Key: "status.no_files"})
		}
	})
	for _, name := range []string{"dragover", "drop"} {
		c.on(c.root, name, func(event ui.Value) {
			if holds(event.Get("dataTransfer"), "Files") && !event.Get("defaultPrevented").Bool() {
				if event.Call("preventDefault"); name == "drop" {
					c.post(machine.Told{Key: "status.no_files"})
				}
			}
		})
	}
}

// printable reports whether a key types something other than a space, or begins to.
func printable(event ui.Value) bool {
	key := event.Get("key").String()
	// Windows reports AltGr as Control and Alt.
	shortcut := event.Get("metaKey").Truthy() || event.Get("ctrlKey").Truthy() && !event.Get("altKey").Truthy()
	return !shortcut && (utf8.RuneCountInString(key) == 1 && key != " " || key == "Dead" || composing(event))
}

func (c *composer) text() string { return c.field.Get("value").String() }

func (c *composer) submit() { c.post(machine.Submitted{Text: c.text()}) }

func (c *composer) set(text string) {
	c.field.Set("value", text)
	c.textChanged()
}

// restore puts text that was not sent before what the field holds.
func (c *composer) restore(text string) {
	if current := c.text(); current == "" {
		c.set(text)
	} else if text != "" && !strings.HasPrefix(current, text) {
		c.field.Call("setRangeText", text+"\n", 0, 0, "preserve")
		c.textChanged()
	}
}

func (c *composer) textChanged() {
	text := c.text()
	c.storage.set(draftKey, text)
	// Setting a property is not an inline style to a content security policy.
	style := c.field.Get("style")
	if style.Set("height", ""); text != "" {
		style.Set("height", strconv.Itoa(c.field.Get("scrollHeight").Int())+"px")
	}
}

// save stores the draft, and also the messages that the server has not confirmed.
func (c *composer) save() {
	texts := c.model.Machine.Unsent()
	if text := c.text(); text != "" {
		texts = append(texts, text)
	}
	c.storage.set(draftKey, strings.Join(texts, "\n"))
}

// editable matches what takes typing. A frame may hold an editor that the page cannot see into.
const editable = `:read-write, select, iframe`

// wouldInterrupt reports whether a dialog that opened now would take keys that are meant for something
// else. So would one in a chat that the host has hidden: unseen, it still makes the page inert.
func (c *composer) wouldInterrupt() bool {
	if c.model.Machine.TypesAhead() && c.text() != "" || c.chatHidden() {
		return true
	}
	if own := c.focused(); own.Truthy() {
		return own.Call("matches", ".yc-pager input").Bool()
	}
	active := c.deepFocus()
	return active.Truthy() && (active.Call("matches", editable).Bool() || active.Call("closest", ".yc-dialog").Truthy())
}
