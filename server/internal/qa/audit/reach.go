package audit

import (
	"fmt"
	"slices"
)

const (
	// maxStops is more tab stops than any prompt has.
	maxStops = 600
	// maxRepeats is more stops than one element has: a date field has several, and so has the browser.
	maxRepeats = 8
)

func (t *tab) tryBackground() Check {
	t.recordEvent(event{Kind: acted, Text: "Focus is offered to each control behind the prompt"})
	reach := probe[struct {
		Part part
		By   string
	}](t, "background")
	reach.Part.Name = t.a.secrets.hide(reach.Part.Name)
	switch reach.By {
	case "reader":
		return failed("While the prompt is open, %s can still be reached. Open the prompt with showModal(), or make the rest of the page inert.", reach.Part)
	case "pointer":
		return failed("The prompt is marked as modal, but %s can still be clicked and keeps focus. Make the rest of the page inert.", reach.Part)
	}
	return passed("No control behind the prompt can be reached while it is open.")
}

// step presses a key until focus is on another element, and returns that.
func (t *tab) step(k key) part {
	from := t.now.Focus.ID
	for i := 0; i < maxRepeats && t.err == nil && t.now.Focus.ID == from; i++ {
		t.press(k)
		probe[any](t, "settle")
		t.observe()
	}
	return t.now.Focus
}

// tryTab goes round the prompt both ways. leak is the control behind it that a key got to, if any.
func (t *tab) tryTab() (check Check, leak *part) {
	visited, toolbar := map[int]bool{}, ""
	for _, k := range []key{tabKey, backKey} {
		if probe[string](t, "enter") == "" {
			return failed("Nothing in the prompt can take focus, so a keyboard cannot answer it. Use real buttons."), nil
		}
		t.observe()
		for stops := []int{t.now.Focus.ID}; t.err == nil && t.now.Prompt != nil; {
			from, native := t.now.Focus, t.now.Prompt.Native
			to := t.step(k)
			if to.Kind == onBody {
				// Past the end of the page come the browser's own controls, and then its other end.
				if next := t.step(k); native || !next.Inside {
					to, toolbar = next, " They pass through the browser's own controls, as in any native modal dialog."
				}
			}
			if !to.Inside {
				if to.Kind != onBody {
					leak = &to
				}
				return failed("%s leaves the prompt, from %s to %s. Keep it inside until the prompt is answered.", k.name, from, to), leak
			}
			if visited[to.ID] = true; to.ID == stops[0] {
				break
			}
			if len(stops) >= maxStops || slices.Contains(stops, to.ID) {
				return failed("%s gets as far as %s and does not come round again.", k.name, to), nil
			}
			stops = append(stops, to.ID)
		}
	}
	if p := t.now.Prompt; p != nil {
		for _, answers := range [][]part{p.Denies, p.Allows} {
			if len(answers) > 0 && !slices.ContainsFunc(answers, func(a part) bool { return a.Disabled || visited[a.ID] }) {
				return failed("Tab never reaches %s.", answers[0]), nil
			}
		}
	}
	stops := fmt.Sprintf("%d stops", len(visited))
	if len(visited) == 1 {
		stops = "one stop"
	}
	return passed("Tab and Shift+Tab go round the prompt's %s and never reach the page behind.%s", stops, toolbar), nil
}
