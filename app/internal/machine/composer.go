package machine

import (
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
)

// outgoing is a message that the server has not confirmed.
type outgoing struct {
	wire.Request
	sent bool // false while it waits for the first socket
}

// ReadOnly reports whether the composer takes no typing.
func (m Machine) ReadOnly() bool { return m.State.Busy() && !m.TypesAhead() }

// TypesAhead reports whether the composer stays editable in this turn, so that a draft gets Review.
func (m Machine) TypesAhead() bool { return m.TypeAhead || m.drafting }

// AwaitsDraft reports whether DraftBegun would change anything. A turn begins as its message leaves.
func (m Machine) AwaitsDraft() bool {
	return !m.TypesAhead() && (!m.State.Resting() || len(m.outbox) > 0)
}

func (DraftBegun) apply(s *step) { s.drafting = s.drafting || s.AwaitsDraft() }

// Unsent returns the messages that the server has not confirmed.
func (m Machine) Unsent() []string {
	var texts []string
	for _, l := range m.outbox {
		texts = append(texts, l.Text)
	}
	return texts
}

func (e Submitted) apply(s *step) {
	switch {
	case s.State == AwaitingReview:
		ReviewAsked{}.apply(s)
	case s.State.Modal(), s.ReadOnly(), strings.TrimSpace(e.Text) == "":
	case s.State.Busy(), len(s.outbox) > 0:
		s.say("status.draft_kept")
	case s.sendMessage(e.Text):
		s.drafting = false
		s.do(ClearDraft{})
	}
}

func (e Posted) apply(s *step) {
	if strings.TrimSpace(e.Text) != "" && !s.sendMessage(e.Text) {
		s.do(RestoreDraft(e))
	}
}

// sendMessage sends a message, or holds it for a socket that is about to open.
func (s *step) sendMessage(text string) bool {
	if len(text) > wire.MaxMessageBytes {
		s.say("status.too_long")
		return false
	}
	if s.Link != Connecting && !s.requireOnline() {
		return false
	}
	l := outgoing{Request: s.withNewID(wire.Request{Type: wire.Send, Text: text}), sent: s.Link == Online}
	if s.Context != "" {
		l.Context = []byte(s.Context)
	}
	s.outbox = append(slices.Clip(s.outbox), l)
	if l.sent {
		s.do(Request{l.Request})
	}
	s.expectAnswer(l.ID)
	return true
}

// confirm forgets the messages that have reached the transcript.
func (s *step) confirm(entries []wire.Entry) {
	for _, entry := range entries {
		if entry.Request != "" {
			s.removeFromOutbox(entry.Request)
		}
	}
}

func (s *step) inOutbox(id string) bool {
	return slices.ContainsFunc(s.outbox, func(l outgoing) bool { return l.ID == id })
}

func (s *step) removeFromOutbox(id string) {
	s.outbox = slices.DeleteFunc(slices.Clone(s.outbox), func(l outgoing) bool { return l.ID == id })
}

// returnToComposer takes the matching messages out of the outbox, and reports whether there were any.
func (s *step) returnToComposer(matches func(outgoing) bool) (found bool) {
	for _, l := range slices.Backward(s.outbox) {
		if matches(l) {
			s.do(RestoreDraft{l.Text})
			s.removeFromOutbox(l.ID)
			found = true
		}
	}
	return found
}
