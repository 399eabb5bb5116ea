package stream

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Sent is what the request for an AG-UI run held. A snapshot repeats the whole thread, so this is how
// to tell what is new in it.
type Sent struct {
	// Known is false for a recording, which holds no request.
	Known    bool
	Messages []Message
	// Approved and Confirmed are the ids of the calls, and of the questions, that got a yes.
	Approved, Confirmed []string
}

// Message is the text of one message.
type Message struct {
	ID, Text string
	FromUser bool
}

// Answers tells the decoder which request the stream answers. Only AG-UI has a use for that.
func (d *Decoder) Answers(sent Sent) {
	if s, ok := d.dialect.(*agui); ok {
		s.sent = sent
	}
}

// shownText is what has been passed on of one of this run's messages.
type shownText struct {
	id   string
	text strings.Builder
	// ahead is the end of the text, which a snapshot has given and events may yet repeat.
	ahead string
}

func (s *agui) shownOf(id string) *shownText {
	for _, shown := range slices.Backward(s.shown) {
		if shown.id == id {
			return shown
		}
	}
	s.shown = append(s.shown, &shownText{id: id})
	return s.shown[len(s.shown)-1]
}

func (s *agui) streamText(delta string) {
	shown := s.shownOf(s.message)
	if rest, repeated := strings.CutPrefix(shown.ahead, delta); repeated {
		shown.ahead = rest
		return
	}
	delta, shown.ahead = strings.TrimPrefix(delta, shown.ahead), ""
	shown.text.WriteString(delta)
	s.callsAtText = s.number
	s.say(delta)
}

// snapshot passes on the text and results that an agent reports nowhere else.
func (s *agui) snapshot(messages []gjson.Result) {
	messages, seen := s.lastTurn(messages)
	// An agent may stream a message under one id and store it under another, so a text counts too.
	var unknown []gjson.Result
	for _, m := range messages {
		if m.Get("role").Str == "assistant" && !claim(m, seen) {
			unknown = append(unknown, m)
		}
	}
	s.unanswered = nil
	for _, m := range messages {
		id := m.Get("toolCallId").Str
		if len(unknown) > 0 && unknown[0].Raw == m.Raw {
			s.snapshotText(m, seen)
			unknown = unknown[1:]
		}
		if calls := m.Get("toolCalls").Array(); len(calls) > 0 {
			s.unanswered = calls
		}
		if m.Get("role").Str != "tool" {
			continue
		}
		s.unanswered = slices.DeleteFunc(s.unanswered, func(c gjson.Result) bool { return c.Get("id").Str == id })
		if s.byID[id] != nil || slices.Contains(s.sent.Approved, id) {
			s.result(id, textOf(m.Get("content")), present(m.Get("error")))
		}
	}
}

// lastTurn returns a snapshot's messages since the person's last one, and what has been shown since then.
func (s *agui) lastTurn(messages []gjson.Result) (turn []gjson.Result, seen []Message) {
	turn, seen = messages, s.sent.Messages
	for i, m := range messages {
		// In a recording, the result of an earlier run's call is the only sign of where this run began.
		if role := m.Get("role").Str; role == "user" || !s.sent.Known && role == "tool" && s.byID[m.Get("toolCallId").Str] == nil {
			turn = messages[i+1:]
		}
	}
	if len(turn) < len(messages) {
		person := messages[len(messages)-len(turn)-1]
		for i, m := range slices.Backward(seen) {
			if m.FromUser && (m.ID == person.Get("id").Str || m.Text == person.Get("content").Str) {
				seen = seen[i+1:]
				break
			}
		}
	}
	seen = slices.DeleteFunc(slices.Clone(seen), func(m Message) bool { return m.FromUser })
	for _, shown := range s.shown {
		seen = append(seen, Message{ID: shown.id, Text: shown.text.String()})
	}
	return turn, seen
}

// claim reports whether a message was shown under its own id, and then takes its text out of seen.
func claim(m gjson.Result, seen []Message) bool {
	return take(seen, m.Get("content").Str, func(other Message) bool { return other.ID == m.Get("id").Str })
}

// take removes a text from the first message that holds it and fits.
func take(seen []Message, text string, fits func(Message) bool) bool {
	text = strings.TrimSpace(text)
	for i, other := range seen {
		if before, after, found := strings.Cut(other.Text, text); found && fits(other) {
			seen[i].Text = before + after
			return true
		}
	}
	return text == ""
}

func (s *agui) snapshotText(m gjson.Result, seen []Message) {
	id, text := m.Get("id").Str, textOf(m.Get("content"))
	shown := s.shownOf(id)
	rest, continues := strings.CutPrefix(text, shown.text.String())
	if !continues || rest == text && take(seen, text, func(Message) bool { return true }) {
		return
	}
	shown.text.WriteString(rest)
	if rest == text {
		if shown.ahead = text; s.hasText && s.callsAtText == s.number {
			rest = "\n\n" + rest
		}
	}
	s.hasText, s.callsAtText = true, s.number
	s.events = append(s.events, Event{Kind: Text, Text: rest, ID: id})
}

// adopt proposes one of the last snapshot's unanswered calls, or corrects it if events have proposed
// it: the snapshot holds what will run. It returns nil if there is no such call.
func (s *agui) adopt(id string) *call {
	i := slices.IndexFunc(s.unanswered, func(c gjson.Result) bool { return c.Get("id").Str == id })
	if c := s.byID[id]; i < 0 || c != nil && c.ended {
		return nil
	}
	return s.stated(id, s.unanswered[i].Get("function.name").Str, s.unanswered[i].Get("function.arguments"))
}
