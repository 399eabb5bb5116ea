package wire

import "github.com/yourcall/yourcall/app/words"

// EntryKind says what a transcript entry is.
type EntryKind string

// The kinds, each with the fields that it uses.
const (
	UserEntry   EntryKind = "user"   // Text, Request
	ReplyEntry  EntryKind = "reply"  // Text (Markdown), Blocks
	CallEntry   EntryKind = "call"   // Step
	NoticeEntry EntryKind = "notice" // Notice, Announce
	// ReasoningEntry is what a model thought before it answered. It has a reply's fields, and grows like
	// one, but is not spoken.
	ReasoningEntry EntryKind = "reasoning"
)

// Entry is one item of the transcript.
type Entry struct {
	N    int       `json:"n"` // counts from 0, with no gaps
	Kind EntryKind `json:"kind"`

	Text    string        `json:"text,omitempty"`
	Request string        `json:"request,omitempty"` // the ID of the Send
	Blocks  []Node        `json:"blocks,omitempty"`
	Step    *Step         `json:"step,omitempty"`
	Notice  *words.Phrase `json:"notice,omitempty"`
	// Announce means that a new Notice is to be spoken, since no change of state says it.
	Announce bool `json:"announce,omitempty"`
	// Unfinished says why a reply was cut short, if it was.
	Unfinished *words.Phrase `json:"unfinished,omitempty"`
	// Pages counts a reply's pages, if it has more than one. If the Hello asked for pages, there is then
	// no Text and no Blocks, and the latest such reply of an event has its last blocks as Ending.
	Pages  int    `json:"pages,omitempty"`
	Ending []Node `json:"ending,omitempty"`
}

// Authority is what let a call run, or kept it from running.
type Authority string

// The authorities.
const (
	AllowedOnce    Authority = "allowed"
	AllowedChat    Authority = "allowed_chat"   // allowed, and remembered for this chat
	AllowedAlways  Authority = "allowed_always" // allowed, and remembered for all chats
	ByPermission   Authority = "permission"
	NeedsNoAnswer  Authority = "ungated"
	NotAllowed     Authority = "none"    // denied, retired, expired or malformed
	RanWithoutAsks Authority = "unasked" // the agent's own backend ran it
)

// Status is how far a call has come.
type Status string

// The statuses.
const (
	Waiting Status = "waiting"
	Running Status = "running"
	Done    Status = "done"      // it ran
	Broke   Status = "failed"    // it reported an error
	Skipped Status = "skipped"   // it did nothing, because it was not allowed or the turn ended first
	Halted  Status = "cancelled" // it was told to stop, and is known to have done nothing
	Unknown Status = "unknown"   // it started and has no known end, so it may have taken effect
	NotRun  Status = "not_run"   // it was allowed, but the server could not start it
)

// Step is a call and what came of it.
type Step struct {
	Call      Call      `json:"call"`
	Authority Authority `json:"authority"`
	Status    Status    `json:"status"`
	// Cause says why the call has its Status, as a clause: "you denied it".
	Cause  *words.Phrase `json:"cause,omitempty"`
	Edited bool          `json:"edited,omitempty"`
	Reason string        `json:"reason,omitempty"` // the person's, for a Deny
	// Result is the start of what the tool returned or of its error; More counts the bytes left out.
	Result string `json:"result,omitempty"`
	More   int    `json:"more,omitempty"`
	// Said is shown in place of Result, if the result is a sentence from the catalogue.
	Said   *words.Phrase `json:"said,omitempty"`
	Millis int64         `json:"millis,omitempty"`
	// Undoable offers Undo; Undone says that it was used.
	Undoable bool `json:"undoable,omitempty"`
	Undone   bool `json:"undone,omitempty"`
}

// Text adds to the reply at entry N, and creates that entry if it is new.
type Text struct {
	N     int    `json:"n"`
	Delta string `json:"delta,omitempty"` // Markdown, to append to the entry's Text
	// Blocks replaces the reply's blocks from index At on. Those before At stay.
	At     int    `json:"at"`
	Blocks []Node `json:"blocks,omitempty"`
	// Sentences are the whole sentences that this part completes, as plain text to speak.
	Sentences []string `json:"sentences,omitempty"`
	// Said has, by index, each of Sentences that holds words from the catalogue, such as "link" for
	// an address. Its phrases are put together with nothing between them.
	Said map[int][]words.Phrase `json:"said,omitempty"`
	// Unfinished comes with the last part of a reply that was cut short, and goes into its entry.
	Unfinished *words.Phrase `json:"unfinished,omitempty"`
	// Pages is set once the reply has more than one. If the Hello asked for pages, there is then no Delta,
	// At or Blocks: the widget asks for the page that it shows. Ending comes with the last part.
	Pages  int    `json:"pages,omitempty"`
	Ending []Node `json:"ending,omitempty"`
}

// Translate puts Sentences in a catalogue's language.
func (t *Text) Translate(catalogue words.Catalogue) {
	for i := range t.Sentences {
		if phrases, ok := t.Said[i]; ok {
			t.Sentences[i] = ""
			for _, phrase := range phrases {
				t.Sentences[i] += catalogue.Say(phrase)
			}
		}
	}
}

// Node is rendered Markdown. With no Tag it is text. The tags are p, h1 to h6, ul, ol, li,
// blockquote, pre (Text is the code), hr, table, thead, tbody, tr, th, td, em, strong, del,
// a, link, br, ltr (a word that runs left to right in prose that does not), and four that have
// Text: code, math (LaTeX as it was written), mark (unseen characters, written out) and image
// (ImagePhrase in English). A widget shows any other tag as its text.
//
// An a has a web or mail address. A link has a relative one, as the model wrote it: not resolved, and
// not checked. Its Children are its text. A widget that does not make it a real link shows the
// address beside that text.
type Node struct {
	Tag      string `json:"t,omitempty"`
	Text     string `json:"x,omitempty"`
	Children []Node `json:"c,omitempty"`
	// Attr is the address of an a or a link, the start of an ol, the number of an li that does not
	// follow from the one before, the language of a pre, the description of an image, or the
	// alignment (left, center, right) of a th or td.
	Attr string `json:"a,omitempty"`
	// Dir is a block's direction, rtl or ltr. Without one it has that of the block around it.
	Dir string `json:"d,omitempty"`
	// Continues marks a block that goes on from the one before. A long block is cut into such
	// parts, so that only a short tail is sent and laid out again for each token.
	Continues bool `json:"k,omitempty"`
}

// ImagePhrase is what is shown and spoken in place of an image.
func ImagePhrase(description string) words.Phrase {
	if description == "" {
		return words.New("markdown.image")
	}
	return words.New("markdown.image.described", "description", description)
}
