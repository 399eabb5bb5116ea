package lab

import (
	"time"
)

const (
	maxEntries = 20_000
	// maxText is in characters, for each text of an entry.
	maxText = 1000
	// maxMessage is in characters too. It is larger because any word of a message may choose a turn.
	maxMessage = 10_000
)

// kind is an entry's column in the page's filter.
type kind string

const (
	kindStream kind = "stream"
	kindLab    kind = "lab"
	// The others are seen by the window that shows the chat.
	kindState  kind = "state"
	kindKey    kind = "key"
	kindFocus  kind = "focus"
	kindSpeech kind = "speech"
)

// entry is one line of the timeline.
type entry struct {
	// At is in milliseconds since the run began.
	At     float64 `json:"at"`
	Kind   kind    `json:"kind"`
	Text   string  `json:"text"`
	Detail string  `json:"detail,omitempty"`
	// Focus is set for a transition alone: it names what had focus as that fired.
	Focus string `json:"focus,omitempty"`
	// Message is one that the person sent, for the report.
	Message string `json:"message,omitempty"`
	// Send and Open ask the chat's window to send a message, or to load the lab with a query.
	Send string `json:"send,omitempty"`
	Open string `json:"open,omitempty"`
}

// timeline keeps the newest entries in the order in which they reached the server. They are
// numbered from 0, so that a window which reconnects neither misses nor repeats one.
type timeline struct {
	entries []entry
	dropped int
}

func (t *timeline) add(e entry) {
	e.Text, e.Detail, e.Focus = clip(e.Text, maxText), clip(e.Detail, maxText), clip(e.Focus, maxText)
	e.Message = clip(e.Message, maxMessage)
	if t.entries = append(t.entries, e); len(t.entries) > maxEntries {
		t.entries, t.dropped = t.entries[1:], t.dropped+1
	}
}

// since returns the entries from a number on, and the number after them. They never change.
func (t *timeline) since(n int) ([]entry, int) {
	return t.entries[min(max(n, t.dropped)-t.dropped, len(t.entries)):], t.dropped + len(t.entries)
}

func clip(text string, characters int) string {
	for i := range text {
		if characters--; characters < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func (r *run) now() float64 { return float64(time.Since(r.began).Microseconds()) / 1000 }

// record and note add an entry that happens now. They belong inside change.
func (r *run) record(e entry) {
	e.At = r.now()
	r.timeline.add(e)
}

func (r *run) note(k kind, text string) { r.record(entry{Kind: k, Text: text}) }
