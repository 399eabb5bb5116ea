package view

import (
	"slices"
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
)

// attrs are pairs of name and value. An empty value leaves the attribute out.
type attrs []string

// el makes any element. Using go-app's one generic element type keeps the others out of the wasm.
func el(tag string, a attrs, children ...ui.UI) ui.UI {
	e := ui.Elem(tag)
	for i := 0; i < len(a); i += 2 {
		if a[i+1] != "" {
			e.Attr(a[i], a[i+1])
		}
	}
	if children = slices.DeleteFunc(children, func(child ui.UI) bool { return child == nil }); len(children) > 0 {
		e.Body(children...)
	}
	return e
}

func div(class string, children ...ui.UI) ui.UI { return el("div", attrs{"class", class}, children...) }

func text(tag, class, value string) ui.UI { return el(tag, attrs{"class", class}, ui.Text(value)) }

// when draws something only sometimes, inside a wrapper that is always there. go-app matches
// children by position, so without it a neighbour would be rebuilt and lose focus.
func when(shown bool, draw func() ui.UI) ui.UI {
	if !shown {
		return div("yc-slot")
	}
	return div("yc-slot", draw())
}

// button has an explicit tabindex because Safari's Tab key otherwise passes buttons by.
func button(action, label string, more ...string) ui.UI {
	return el("button", append(attrs{"type", "button", "tabindex", "0", "class", "yc-button", "data-do", action}, more...), ui.Text(label))
}

// iconButton shows its action's icon from icons.css. Its words are its name and its tooltip.
func (m *Model) iconButton(action, key string, more ...string) ui.UI {
	return button(action, m.Say(key), append(more, "class", "yc-icon", "title", m.Say(key))...)
}

// textIf returns value if the condition holds, and otherwise "".
func textIf(on bool, value string) string {
	if on {
		return value
	}
	return ""
}

// unavailable is for aria-disabled. The disabled attribute would drop focus to the body.
func unavailable(is bool) string { return textIf(is, "true") }

// boolean is for the attributes that go-app sets as properties, where only "false" turns one off.
func boolean(on bool) string { return strconv.FormatBool(on) }

// maxMarks bounds the elements in one text. Further marks are still written out, but unstyled.
const maxMarks = 32

// marked shows text with its invisible characters made visible.
func marked(value string) []ui.UI {
	var nodes []ui.UI
	var rest []byte
	for run, mark := range describe.Marks(value) {
		switch {
		case len(nodes) >= 2*maxMarks:
			rest = append(rest, run...)
		case mark:
			nodes = append(nodes, text("mark", "yc-mark", run))
		default:
			nodes = append(nodes, ui.Text(run))
		}
	}
	if len(rest) > 0 {
		nodes = append(nodes, ui.Text(rest))
	}
	return nodes
}
