package gate

import (
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/source"
)

const (
	noEntry = -1
	// resultBytes is how much of a result the transcript shows; toldBytes, how much the model gets.
	resultBytes = 8 << 10
	toldBytes   = 1 << 20
)

// call is the record of one call. Its Status is empty until the decision. Its arguments and
// payload are in the journal under its digest, and what runs is read from there.
type call struct {
	wire.Step
	Message int `json:"message"`
	Place   int `json:"place"`
	Entry   int `json:"entry"`

	Name       string `json:"name,omitempty"`
	ProviderID string `json:"providerId,omitempty"`
	Approval   string `json:"approval,omitempty"`
	Ended      bool   `json:"ended,omitempty"`
	Cut        bool   `json:"cut,omitempty"`
	// Bytes is the length of its arguments, and Sum covers all that its tool will be given.
	Bytes int    `json:"bytes,omitempty"`
	Sum   string `json:"sum,omitempty"`

	// Key is equal for calls that ask the same of the same tool. FirstKey is that before any edit.
	Key         string `json:"key,omitempty"`
	FirstKey    string `json:"firstKey,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Subject and Spend are what a permission must cover; Permission is the one that does.
	Subject    string `json:"subject,omitempty"`
	Spend      string `json:"spend,omitempty"`
	Permission string `json:"permission,omitempty"`
	Paid       bool   `json:"paid,omitempty"`

	Started time.Time      `json:"started,omitzero"`
	Outcome source.Outcome `json:"outcome,omitempty"`
	Told    string         `json:"told,omitempty"` // the result, as the model gets it

	inline []wire.Piece // the start of the payload
	output string       // the whole result, for the log
}

func (k *call) open() bool   { return k.Status == "" }
func (k *call) asks() bool   { return k.open() && !k.Call.NoAnswer }
func (k *call) isCut() bool  { return k.open() && (k.Cut || !k.Ended) }
func (k *call) remote() bool { return k.Approval != "" }

// view is the call as a widget gets it, with about so many bytes of its payload.
func (k *call) view(bytes int) wire.Call {
	view := k.Call
	view.Payload = k.inline[:fit(k.inline, bytes)]
	return view
}

// fit counts the leading pieces that fit in a size, and takes one even if it does not.
func fit(pieces []wire.Piece, bytes int) int {
	const overhead = 32 // of a piece's JSON, so that empty ones count too
	for i, piece := range pieces {
		if bytes -= len(piece.Text) + len(piece.Label) + overhead; bytes < 0 {
			return max(i, 1)
		}
	}
	return len(pieces)
}

// refuse leaves Deny as the only answer to a call.
func (k *call) refuse(problem words.Phrase) {
	k.Call.Problem, k.Call.Fixed = &problem, true
	k.Call.NoAnswer, k.Call.Covers, k.Call.MayAlways, k.Permission = false, nil, false, ""
}

func (k *call) settle(status wire.Status, outcome source.Outcome, told string) {
	if k.Edited && outcome != source.Denied {
		told = "The user edited this call's arguments; the call shown here is the edited one.\n\n" + told
	}
	k.Status, k.Outcome, k.Told, k.Cause = status, outcome, told, nil
}

// because gives the person the cause of the status that settle has set.
func (k *call) because(cause words.Phrase) { k.Cause = &cause }

// ended settles a call with what came of running it.
func (k *call) ended(result string, failed bool) {
	result = strings.ToValidUTF8(result, "\uFFFD")
	k.Result = prefix(result, resultBytes)
	k.More = len(result) - len(k.Result)
	if !k.Started.IsZero() {
		k.Millis = time.Since(k.Started).Milliseconds()
	}
	k.output = prefix(result, toldBytes)
	if more := len(result) - len(k.output); more > 0 {
		k.output += "\n[" + strconv.Itoa(more) + " more bytes were left out.]"
	}
	if failed {
		k.settle(wire.Broke, source.Failed, k.output)
	} else {
		k.settle(wire.Done, source.Ran, k.output)
	}
}

func (c *conversation) putCall(k *call) {
	c.history.changed(k.Message)
	c.pending.PutCall(k.Call.ID, k.Message, k.Place, k.Call.Digest, k)
}

// showCalls stores calls, and adds or updates their lines in the transcript.
func (c *conversation) showCalls(calls ...*call) {
	var entries []wire.Entry
	for _, k := range calls {
		if k.Entry == noEntry {
			k.Entry = c.nextEntry()
		}
		c.putCall(k)
		line := k.Step
		line.Call = k.view(wire.PieceBytes) // a line is folded; the rest comes when it is opened
		line.Call.Arriving = false
		entries = append(entries, wire.Entry{N: k.Entry, Kind: wire.CallEntry, Step: &line})
	}
	c.putEntries(entries...)
}

func (c *conversation) loadCall(id string) *call {
	k, err := c.findCall(id)
	c.read(err)
	return k
}

func (c *conversation) findCall(id string) (*call, error) {
	k := &call{}
	if err := c.journal.Call(c.id, id, k); err != nil || k.Call.Pieces == 0 {
		return k, err
	}
	pieces, err := c.journal.Pieces(c.id, k.Call.Digest, 0)
	k.inline = pieces[:fit(pieces, wire.InlineBytes)]
	return k, err
}

func (c *conversation) logCall(kind journal.Kind, k *call, detail string) {
	if detail == "" && k.Call.Problem != nil {
		detail = k.Call.Problem.Text
	}
	record := journal.Record{
		Kind: kind, Call: k.Call.ID, Server: k.Call.Server, Tool: k.Name, Sentence: k.Call.Sentence.Text,
		Digest: k.Call.Digest, Authority: k.Authority, Reason: k.Reason, Permission: k.Permission, Detail: detail,
	}
	if kind == journal.Ended || kind == journal.Stopping || kind == journal.Unasked || kind == journal.Skipped {
		record.Status, record.Result, record.Millis = k.Status, k.output, k.Millis
	}
	c.log(record)
}
