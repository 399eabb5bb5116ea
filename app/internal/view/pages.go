package view

import (
	"strconv"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/internal/transcript"
	"github.com/yourcall/yourcall/app/words"
)

// PagePlace says which page of a reply is shown.
func PagePlace(entry *transcript.Entry) words.Phrase {
	return words.New("pages.place", "page", strconv.Itoa(entry.Page+1), "pages", strconv.Itoa(entry.Pages))
}

// pager draws the controls above a reply of several pages.
func (m *Model) pager(entry *transcript.Entry) ui.UI {
	return when(entry.Pages > 0, func() ui.UI {
		turn := func(to string, atEnd bool) ui.UI {
			return button("turn", m.Say("pages."+to), "class", "yc-quiet", "data-id", to, "aria-disabled", unavailable(atEnd))
		}
		first, last := entry.Page == 0, entry.Page == entry.Pages-1
		return el("div", attrs{"class", "yc-pager", "part", "pager", "role", "group", "aria-label", m.Say("pages.name")},
			// Without the no-break space, Orca would drop the status's same words as a repeat of these.
			el("p", attrs{"class", "yc-place", "tabindex", "-1"}, ui.Text(m.Catalogue.Say(PagePlace(entry))+"\u00a0")),
			turn("first", first), turn("previous", first), turn("next", last), turn("last", last),
			el("label", attrs{"class", "yc-field"}, text("span", "yc-muted", m.Say("pages.number")),
				el("input", attrs{"type", "number", "min", "1", "max", strconv.Itoa(entry.Pages), "autocomplete", "off"})))
	})
}

// readOn draws the way from the end of one page to the start of the next.
func (m *Model) readOn(entry *transcript.Entry) ui.UI {
	return when(entry.Page < entry.Pages-1, func() ui.UI {
		return button("read-on", m.Say("pages.read_on", "page", strconv.Itoa(entry.Page+2)), "class", "yc-read-on")
	})
}
