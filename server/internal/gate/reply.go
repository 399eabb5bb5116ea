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
	textBytes     = 8 << 10
	maxReplyBytes = 16 << 20
)

// reply is the entry that the agent's text goes to.
type reply struct {
	N int `json:"n"`

	unfinished *words.Phrase
	live       bool // false if it was loaded, and its text is only in the journal
	shown      strings.Builder
	unshown    []byte
	blocks     []json.RawMessage // far smaller than their nodes
	markdown   markdown.Stream
}

// encoded is the entry as the tabs have it, in JSON.
func (r *reply) encoded() json.RawMessage {
	return marshal(struct {
		wire.Entry
		Blocks []json.RawMessage `json:"blocks,omitempty"`
	}{wire.Entry{N: r.N, Kind: wire.ReplyEntry, Text: r.shown.String(), Unfinished: r.unfinished}, r.blocks})
}

// addText shows text at once if none was shown just now, and otherwise when the interval is over.
func (c *conversation) addText(r *run, text string) {
	if r.textBytes += len(text); r.textBytes > maxReplyBytes {
		c.fail(overLimit("gate.max_reply", maxReplyBytes))
		return
	}
	if c.Reply == nil {
		c.Reply = &reply{N: c.nextEntry(), live: true}
		c.putMessage(c.Step.message)
		defer c.flushText() // the entry's N must be announced before any later one
	}
	c.Reply.unshown = append(c.Reply.unshown, text...)
	if r.flush == nil {
		c.paceText(r)
	}
}

func (c *conversation) paceText(r *run) {
	r.flush = nil
	if c.Reply != nil && len(c.Reply.unshown) > 0 {
		c.flushText()
		r.flush = time.AfterFunc(textInterval, func() { c.during(r, func() { c.paceText(r) }, nil) })
	}
}

func (c *conversation) flushText() {
	r := c.Reply
	if r == nil || len(r.unshown) == 0 {
		return
	}
	text := string(r.unshown)
	r.unshown = r.unshown[:0]
	c.pending.AddText(r.shown.Len(), text)
	r.shown.WriteString(text)
	for text != "" {
		part := prefix(text, textBytes)
		text = text[len(part):]
		c.emitText(r.markdown.Add(part))
	}
}

func (c *conversation) emitText(text wire.Text) {
	r := c.Reply
	text.N, text.Unfinished = r.N, r.unfinished
	r.blocks = r.blocks[:min(text.At, len(r.blocks))]
	for _, block := range text.Blocks {
		r.blocks = append(r.blocks, marshal(block))
	}
	c.pending.events = append(c.pending.events, wire.Event{Type: wire.TextAdded, Text: &text})
}

// closeReply turns the text so far into an entry, which is unfinished if it was cut short. Later
// text starts another.
func (c *conversation) closeReply(unfinished *words.Phrase) {
	r := c.Reply
	if r == nil {
		return
	}
	if r.live {
		c.flushText()
		r.unfinished = unfinished
		c.emitText(r.markdown.End())
		c.pending.PutEntry(r.N, r.encoded())
	} else if text, err := c.journal.Text(c.id); c.read(err) {
		r.shown.WriteString(text)
		c.storeEntry(wire.Entry{N: r.N, Kind: wire.ReplyEntry, Text: text, Blocks: markdown.Render(text), Unfinished: unfinished})
	}
	c.Reply = nil
	c.pending.ClearText()
	c.Step.message.Text += r.shown.String()
	c.putMessage(c.Step.message)
}
