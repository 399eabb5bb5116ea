package gate

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

const (
	// textInterval gathers tokens, so that a page renders about 22 times a second at most.
	textInterval = 45 * time.Millisecond
	// textBytes is the most that one event adds, so that a burst does not make one long frame.
	textBytes = 8 << 10
	// MaxReplyBytes is the most text that one response may have.
	MaxReplyBytes = 16 << 20
)

// reply is the entry that the agent's text goes to.
type reply struct {
	N    int      `json:"n"`
	Kind textKind `json:"kind,omitempty"`

	// shown is the text that is stored and that widgets have. unshown has arrived since.
	shown, unshown *chain[string]
	shownBytes     int
	blocks         *chain[json.RawMessage] // far smaller than their nodes
	markdown       markdown.Stream
}

func (r *reply) entryKind() wire.EntryKind {
	if r.Kind == answerText {
		return wire.ReplyEntry
	}
	return wire.ReasoningEntry
}

// entry is the reply as widgets have it.
func (r *reply) entry(unfinished *words.Phrase) PutEntry {
	return PutEntry{r.N, wire.Marshal(struct {
		wire.Entry
		Blocks []json.RawMessage `json:"blocks,omitempty"`
	}{wire.Entry{N: r.N, Kind: r.entryKind(), Text: join(r.shown), Unfinished: unfinished}, r.blocks.all()})}
}

func join(parts *chain[string]) string { return strings.Join(parts.all(), "") }

// addText shows text at once if none was shown just now, and otherwise when the interval is over.
func (u *update) addText(text string, kind textKind) {
	if r := u.head.Reply; r == nil || r.Kind != kind {
		u.closeReply(nil)
		r = &reply{N: u.nextEntry(), Kind: kind}
		if u.head.Reply = r; kind != answerText { // a widget takes text for an unknown entry as an answer
			u.putEntries(wire.Entry{N: r.N, Kind: r.entryKind()})
		}
		u.putMessage(u.head.Step.message)
		defer u.flushText() // the entry's N must be announced before any later one
	}
	u.head.Step.answered = u.head.Step.answered || kind == answerText && strings.TrimSpace(text) != ""
	u.head.Reply.unshown = u.head.Reply.unshown.with(text)
	if u.work.flushAt.IsZero() {
		u.paceText()
	}
}

// paceText shows the text that has gathered, if any has, and then lets more gather for an interval.
func (u *update) paceText() {
	u.work.flushAt = time.Time{}
	if r := u.head.Reply; r != nil && r.unshown != nil {
		u.flushText()
		u.work.flushAt = u.now.Add(textInterval)
	}
}

func (u *update) flushText() {
	r := u.head.Reply
	if r == nil || r.unshown == nil {
		return
	}
	text := join(r.unshown)
	u.write(AddText{r.shownBytes, text})
	r.shown, r.unshown, r.shownBytes, r.markdown = r.shown.with(text), nil, r.shownBytes+len(text), r.markdown.Clone()
	for text != "" {
		part := prefix(text, textBytes)
		text = text[len(part):]
		u.emitText(r.markdown.Add(part))
	}
}

func (u *update) emitText(text wire.Text) {
	r := u.head.Reply
	text.N, r.blocks = r.N, r.blocks.first(text.At)
	if r.Kind != answerText {
		text.Sentences, text.Said = nil, nil
	}
	for _, block := range text.Blocks {
		r.blocks = r.blocks.with(wire.Marshal(block))
	}
	u.out.Events = append(u.out.Events, wire.Event{Type: wire.TextAdded, Text: &text})
}

// closeReply turns the text so far into an entry, which is unfinished if it was cut short. Later
// text starts another.
func (u *update) closeReply(unfinished *words.Phrase) {
	r := u.head.Reply
	if r == nil {
		return
	}
	u.flushText()
	r.markdown = r.markdown.Clone()
	last := r.markdown.End()
	last.Unfinished = unfinished
	u.emitText(last)
	u.write(r.entry(unfinished))
	u.keepReply()
}

// rescueReply is closeReply after a crash or a fault. It uses only the text that is stored, since
// the renderer's state is lost or may be what failed.
func (u *update) rescueReply(unfinished words.Phrase) {
	r := u.head.Reply
	if r == nil {
		return
	}
	text := join(r.shown)
	u.keepReply()
	u.putEntries(wire.Entry{N: r.N, Kind: r.entryKind(), Text: text, Blocks: renderOrPlain(text), Unfinished: &unfinished})
}

// renderOrPlain survives a text on which the renderer panics, or its conversation could never open again.
func renderOrPlain(text string) (blocks []wire.Node) {
	defer func() {
		if recover() != nil {
			blocks = []wire.Node{{Tag: "pre", Text: text}}
		}
	}()
	return markdown.Render(text)
}

// keepReply moves the reply's text to the model's history.
func (u *update) keepReply() {
	s := u.head.Step
	if r := u.head.Reply; r.Kind != ownReasoning {
		s.message.Text += join(r.shown)
	}
	u.head.Reply = nil
	u.write(ClearText{})
	u.putMessage(s.message)
}
