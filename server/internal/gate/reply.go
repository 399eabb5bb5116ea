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
	// blocks are far smaller than their nodes. A reply of several pages keeps none: a page is rendered
	// when it is asked for.
	blocks   *chain[json.RawMessage]
	pages    int
	markdown *markdown.Reply
}

func (r *reply) entryKind() wire.EntryKind {
	if r.Kind == answerText {
		return wire.ReplyEntry
	}
	return wire.ReasoningEntry
}

// entry is the reply as it is stored.
func (r *reply) entry(unfinished *words.Phrase) PutEntry {
	return PutEntry{r.N, wire.Marshal(struct {
		wire.Entry
		Blocks []json.RawMessage `json:"blocks,omitempty"`
	}{wire.Entry{N: r.N, Kind: r.entryKind(), Text: join(r.shown), Pages: r.pages, Unfinished: unfinished}, r.blocks.all()})}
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
		var part wire.Text
		part, text = r.markdown.Add(text)
		u.emitText(part)
	}
}

func (u *update) emitText(text wire.Text) {
	r := u.head.Reply
	text.N, r.pages, r.blocks = r.N, text.Pages, r.blocks.first(text.At)
	if r.Kind != answerText {
		text.Sentences, text.Said = nil, nil
	}
	if r.pages > 0 {
		r.blocks = nil
	} else {
		for _, block := range text.Blocks {
			r.blocks = r.blocks.with(wire.Marshal(block))
		}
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
	text := join(r.shown)
	r.shown, r.markdown = (*chain[string])(nil).with(text), r.markdown.Clone() // so that the text is copied only once
	last := r.markdown.End()
	if last.Unfinished = unfinished; last.Pages > 0 {
		last.Ending = markdown.Paginate(text, true).Ending()
	}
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
	entry := wire.Entry{N: r.N, Kind: r.entryKind(), Text: join(r.shown), Unfinished: &unfinished}
	if pages := markdown.Paginate(entry.Text, true); pages.Count() > 1 {
		entry.Pages = pages.Count()
	} else {
		entry.Blocks = pages.Blocks(0)
	}
	u.keepReply()
	u.putEntries(entry)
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
