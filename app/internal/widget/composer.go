package widget

import (
	"strconv"
	"strings"
	"unicode/utf8"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/machine"
)

func (w *Widget) listenToComposer() {
	w.draft = w.find(".yc-draft")
	w.on(w.draft, "keydown", func(event ui.Value) {
		if m := w.Model.Machine; m.AwaitsDraft() && printable(event) {
			w.post(machine.DraftBegun{})
			// A go-app host draws too late for this very key.
			w.draft.Set("readOnly", w.Model.Machine.ReadOnly())
		}
		if event.Get("key").String() != "Enter" || event.Get("shiftKey").Bool() || composing(event) {
			return
		}
		event.Call("preventDefault")
		if !event.Get("repeat").Bool() {
			w.submit()
		}
	})
	w.on(w.draft, "input", func(ui.Value) { w.draftChanged() })
	w.on(w.window, "pagehide", func(ui.Value) { w.saveDraft() })
}

// printable reports whether a key types something other than a space, or begins to.
func printable(event ui.Value) bool {
	key := event.Get("key").String()
	// Windows reports AltGr as Control and Alt.
	shortcut := event.Get("metaKey").Truthy() || event.Get("ctrlKey").Truthy() && !event.Get("altKey").Truthy()
	return !shortcut && (utf8.RuneCountInString(key) == 1 && key != " " || key == "Dead" || composing(event))
}

func (w *Widget) text() string { return w.draft.Get("value").String() }

func (w *Widget) submit() { w.post(machine.Submitted{Text: w.text()}) }

func (w *Widget) setDraft(text string) {
	w.draft.Set("value", text)
	w.draftChanged()
}

func (w *Widget) restoreDraft(text string) {
	if current := w.text(); current == "" {
		w.setDraft(text)
	} else if text != "" && !strings.HasPrefix(current, text) {
		w.draft.Call("setRangeText", text+"\n", 0, 0, "preserve")
		w.draftChanged()
	}
}

func (w *Widget) draftChanged() {
	text := w.text()
	w.remember("draft", text)
	// Setting a property is not an inline style to a content security policy.
	style := w.draft.Get("style")
	if style.Set("height", ""); text != "" {
		style.Set("height", strconv.Itoa(w.draft.Get("scrollHeight").Int())+"px")
	}
}

// saveDraft also keeps the messages that the server has not confirmed.
func (w *Widget) saveDraft() {
	texts := w.Model.Machine.Unsent()
	if text := w.text(); text != "" {
		texts = append(texts, text)
	}
	w.remember("draft", strings.Join(texts, "\n"))
}

// editable matches what takes typing. A frame may hold an editor that the page cannot see into.
const editable = `:read-write, select, iframe`

// typing reports whether a dialog that opened now would take keys that are meant for something
// else. So would one in a chat that the host has hidden: unseen, it still makes the page inert.
func (w *Widget) typing() bool {
	if w.Model.Machine.TypesAhead() && w.text() != "" || !w.root.Call("checkVisibility").Bool() {
		return true
	}
	active := w.deepFocus()
	if w.focused().Truthy() || !active.Truthy() {
		return false
	}
	return active.Call("matches", editable).Bool() || active.Call("closest", ".yc-dialog").Truthy()
}

// A browser may deny a page its sessionStorage, and then the widget starts afresh on each load.

func (w *Widget) storageKey(what string) string {
	return "yourcall:" + w.config.Server + ":" + w.config.Name + ":" + what
}

func (w *Widget) remember(what, value string) {
	attempt(func() {
		if storage := w.window.Get("sessionStorage"); value == "" {
			storage.Call("removeItem", w.storageKey(what))
		} else {
			storage.Call("setItem", w.storageKey(what), value)
		}
	})
}

func (w *Widget) recall(what string) (value string) {
	attempt(func() {
		if stored := w.window.Get("sessionStorage").Call("getItem", w.storageKey(what)); stored.Truthy() {
			value = stored.String()
		}
	})
	return value
}
