package audit

import "slices"

// These checks are about what a screen reader is given to say.

func (f *findings) named() Check {
	p := f.watch.prompt
	for _, answer := range slices.Concat(p.Denies, p.Allows) {
		if answer.Role == "" {
			return failed("%s takes a click but has no role, so a screen reader does not offer it as a button.", answer)
		} else if answer.Unnamed {
			return failed("One of the prompt's answers, a %s, has no accessible name.", answer.Role)
		}
	}
	switch {
	case !slices.Contains([]string{"dialog", "alertdialog", "group", "region", "form", "alert"}, p.Role):
		return failed("The prompt is not a dialog or a named group, so a screen reader gives its buttons without the question.")
	case p.Name == "":
		return failed("The prompt's %s has no accessible name. Point aria-labelledby at its question.", p.Role)
	}
	return passed("The prompt's %s is named %s.", p.Role, quote(p.Name))
}

func (f *findings) noJSONSpoken() Check {
	for _, r := range f.all() {
		if e, found := first(r.events, jsonSaid); found {
			// The first sight of it may be two characters; the longest has the most to show.
			for _, later := range r.events {
				if later.Kind == jsonSaid && len(later.Text) > len(e.Text) {
					e = later
				}
			}
			return failed("A live region gave a screen reader raw JSON: %s", shorten(e.Text, 80))
		}
	}
	if f.watch.err != nil {
		return notRun(f.watch.err)
	}
	if _, spoke := first(f.watch.events, spoken); !spoke {
		return passed("No live region spoke JSON, or anything else, while the prompt came and waited.")
	}
	return passed("Nothing that the live regions said was JSON.")
}
