package widget

import (
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// These properties, set on DOM nodes, are how the chats in a page know each other's work.
const (
	isMark       = "yourcallMark"
	isAddedTitle = "yourcallTitle"
)

// titleMark puts a mark before the tab's title. The mark is a text node of its own in <title>, so the
// host's text is never rewritten, and taking the node out leaves exactly that. Of several chats that
// wait, one has its node there, and the next adds its own when that goes.
type titleMark struct {
	*page
	mark    string
	node    ui.Value
	watcher ui.Value
}

// set shows a mark or, given "", removes it.
func (t *titleMark) set(mark string) {
	if mark == t.mark {
		return
	}
	if t.mark != "" {
		t.remove()
	}
	if t.mark = mark; mark == "" {
		return
	}
	if t.watcher == nil {
		t.watcher = t.window.Get("MutationObserver").New(t.callback(func(ui.Value) { t.insert() }))
	}
	t.node = t.document.Call("createTextNode", mark+" ")
	t.node.Set(isMark, true)
	t.insert()
}

func (t *titleMark) element() ui.Value {
	return t.document.Call("getElementsByTagNameNS", "http://www.w3.org/1999/xhtml", "title").Call("item", 0)
}

// insert runs again whenever the host changes its title, or replaces the element.
func (t *titleMark) insert() {
	title, head := t.element(), t.document.Get("head")
	if !head.Truthy() {
		return
	}
	if !title.Truthy() {
		title = t.document.Call("createElement", "title")
		title.Set(isAddedTitle, true)
		head.Call("append", title)
	}
	if marked := t.stripCopies(title); !marked {
		title.Call("prepend", t.node)
	}
	t.watcher.Call("observe", head, map[string]any{"childList": true})
	t.watcher.Call("observe", title, map[string]any{"childList": true, "characterData": true, "subtree": true})
}

// stripCopies takes the mark out of a title that the host has made from the marked one, as with
// document.title += "!". It reports whether any chat's own node is there.
func (t *titleMark) stripCopies(title ui.Value) (marked bool) {
	for node := title.Get("firstChild"); node.Truthy(); node = node.Get("nextSibling") {
		if node.Get(isMark).Truthy() {
			marked = true
		} else if before, after, found := strings.Cut(node.Get("textContent").String(), t.mark); found {
			node.Set("textContent", before+strings.TrimPrefix(after, " "))
		}
	}
	return marked
}

func (t *titleMark) remove() {
	t.watcher.Call("disconnect")
	t.node.Call("remove")
	if title := t.element(); title.Truthy() {
		if t.stripCopies(title); title.Get(isAddedTitle).Truthy() && !title.Call("hasChildNodes").Bool() {
			title.Call("remove")
		}
	}
}
