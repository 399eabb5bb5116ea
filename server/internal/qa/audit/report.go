package audit

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
)

// Report is the result of an audit. Nothing in it holds a stored value, nor the URL's tokens, except
// where a screenshot shows those.
type Report struct {
	URL, Message, Browser string
	// Prompt is the question of the prompt that was audited, or "" if none was.
	Prompt string
	// Listened means that Orca ran, and Said is what it said from the message on.
	Listened bool
	Said     []string
	Started  time.Time
	Took     time.Duration
	Checks   []Check
	Rounds   []Timeline
}

// Timeline is what happened in one round.
type Timeline struct {
	Name        string
	Rows        []Row
	Screenshots []Screenshot
}

// Row is one event, timed from the message.
type Row struct {
	Seconds    float64
	What, Text string
	Fault      bool
}

// Screenshot is the page at one moment. Focus says what had it.
type Screenshot struct {
	Caption, Focus string
	PNG            []byte
}

// Source is the image as a data URL.
func (s Screenshot) Source() template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(s.PNG))
}

// Result is "pass", "FAIL", "known" or "not run".
func (c Check) Result() string {
	switch {
	case c.OK == nil:
		return "not run"
	case *c.OK:
		return "pass"
	case c.Known:
		return "known"
	}
	return "FAIL"
}

func (r *Report) count(result string) (n int) {
	for _, c := range r.Checks {
		if c.Result() == result {
			n++
		}
	}
	return n
}

// Passed reports whether every check ran, and passed or is known to fail.
func (r *Report) Passed() bool { return r.count("pass")+r.count("known") == len(r.Checks) }

// Summary counts the results.
func (r *Report) Summary() string {
	known := ""
	if n := r.count("known"); n > 0 {
		known = fmt.Sprintf(" (%d known)", n)
	}
	return fmt.Sprintf("%d passed, %d failed%s, %d not run", r.count("pass"), r.count("FAIL")+r.count("known"), known, r.count("not run"))
}

// Text gives a line for each check. It quotes the page, so a terminal needs it escaped.
func (r *Report) Text() string {
	var out strings.Builder
	if r.Prompt != "" {
		fmt.Fprintf(&out, "The prompt: %q\n\n", r.Prompt)
	}
	for i, c := range r.Checks {
		detail := c.Detail
		if c.OK == nil && i > 0 && detail == r.Checks[i-1].Detail {
			detail = "The same."
		}
		fmt.Fprintf(&out, "%-8s %-17s %s\n", c.Result(), c.ID, strings.TrimPrefix(detail, "Not run: "))
	}
	if r.Listened {
		fmt.Fprintf(&out, "\nAfter the message, Orca said:\n  %s\n", cmp.Or(strings.Join(r.Said, "\n  "), "(nothing)"))
	}
	return out.String()
}

// WriteJSON writes the checks, the prompt that they are about, and what Orca said.
func (r *Report) WriteJSON(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s\n", wire.Marshal(struct {
		Checks []Check  `json:"checks"`
		Prompt string   `json:"prompt,omitempty"`
		Said   []string `json:"said,omitempty"`
	}{r.Checks, r.Prompt, r.Said}))
	return err
}

//go:embed report.html
var reportPage string

// WriteHTML writes one page that needs no other file and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	return template.Must(template.New("report").Parse(reportPage)).Execute(w, r)
}

// timeline joins a run of announcements into one row, since a page may make one for each token.
func (r *round) timeline() Timeline {
	t := Timeline{Name: r.name, Screenshots: r.shots}
	events := slices.Clone(r.events)
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.At, b.At) })
	var lastFocus *part
	var lastSaid int64
	for _, e := range events {
		row := Row{Seconds: float64(e.At-events[0].At) / 1000, Text: e.Text}
		switch e.Kind {
		case focus:
			if lastFocus != nil && lastFocus.ID == e.Part.ID {
				continue
			}
			row.What, row.Text, lastFocus = "Focus", e.Part.String(), &e.Part
		case spoken:
			follows := e.At-lastSaid < 500
			lastSaid = e.At
			if n := len(t.Rows) - 1; follows && t.Rows[n].What == "Announced" {
				t.Rows[n].Text = shorten(t.Rows[n].Text+" | "+e.Text, 600)
				continue
			}
			row.What = "Announced"
		case jsonSaid:
			t.Rows[len(t.Rows)-1].Fault = true
			continue
		case opened:
			row.What = "Prompt opens"
		case closed:
			row.What = "Prompt closes"
		case acted:
			row.What = "The audit"
		case request:
			row.What = "The page sends"
		case withheld:
			row.What, row.Text, row.Fault = "Stopped", "a press that would have landed on "+e.Part.String(), true
		case pressed:
			row.What, row.Text, row.Fault = "Stopped", "the page's own press of "+e.Part.String(), true
		}
		row.Text = shorten(row.Text, 600)
		t.Rows = append(t.Rows, row)
	}
	return t
}
