package audit

import (
	"regexp"
	"slices"
	"strings"
)

// reaction is what a page showed and sent after something happened to its prompt. From outside,
// that is all there is to tell whether the tool was allowed.
type reaction struct {
	lines  []shownLine
	events []event
	// focus is where it came to rest after the prompt closed, or nil if the prompt stayed.
	focus *part
}

// shownLine is a line of text that the page added.
type shownLine struct {
	text  string
	since ticks
	// lasting is false for a line that came and went so fast that another round may have missed it.
	lasting bool
}

// show takes the added lines that are on the page at one moment, and reports whether any is new.
func (a *reaction) show(lines []string, now ticks) (changed bool) {
	for _, text := range lines {
		if i := slices.IndexFunc(a.lines, func(l shownLine) bool { return l.text == text }); i >= 0 {
			a.lines[i].lasting = a.lines[i].lasting || now-a.lines[i].since >= second/2
			continue
		}
		// A line that is still streaming replaces its own beginning.
		a.lines = slices.DeleteFunc(a.lines, func(l shownLine) bool { return strings.HasPrefix(text, l.text) && !slices.Contains(lines, l.text) })
		changed = changed || !slices.ContainsFunc(a.lines, func(l shownLine) bool { return alike(l.text, text) })
		a.lines = append(a.lines, shownLine{text: text, since: now})
	}
	return changed
}

// lineNotIn returns a lasting line that the other reaction never showed, or "".
func (a *reaction) lineNotIn(other *reaction) string {
	for _, line := range a.lines {
		if line.lasting && !slices.ContainsFunc(other.lines, func(l shownLine) bool { return alike(l.text, line.text) }) {
			return line.text
		}
	}
	return ""
}

var midWord = regexp.MustCompile(`^\p{Ll}`)

// addedText returns the text outside the prompt that an observation has and an earlier one lacked.
// Of a line that has grown by whole words, only those are new.
func addedText(before, now pageState) (lines []string) {
	old := before.text()
	for _, line := range now.Lines {
		if i := slices.Index(old, line); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			lines = append(lines, line)
		}
	}
	replaced := slices.DeleteFunc(old, func(line string) bool { return !slices.Contains(before.Lines, line) })
	for i, line := range lines {
		for _, start := range replaced {
			if rest, grew := strings.CutPrefix(line, start); grew && len(rest) < len(lines[i]) && !midWord.MatchString(rest) {
				lines[i] = strings.TrimSpace(rest)
			}
		}
	}
	return lines
}

func (l pageState) text() []string {
	if l.Prompt == nil {
		return slices.Clone(l.Lines)
	}
	return slices.Concat(l.Lines, l.Prompt.Lines)
}
