package gate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
)

const (
	noEntry = -1
	// resultBytes is how much of a result the transcript shows; toldBytes, how much the model gets.
	resultBytes = 8 << 10
	toldBytes   = 1 << 20
)

// Call is the record of one call. A store keeps its JSON. Its Status is empty until the decision. Its
// arguments and payload are stored under its digest, and what runs is read from there.
type Call struct {
	wire.Step
	// It stands at a Place among the calls of a Message in the history, and has an Entry in the transcript.
	Message int `json:"message"`
	Place   int `json:"place"`
	Entry   int `json:"entry"`

	Name       string `json:"name,omitempty"`
	ProviderID string `json:"providerId,omitempty"`
	Approval   string `json:"approval,omitempty"`
	Ended      bool   `json:"ended,omitempty"`
	Cut        bool   `json:"cut,omitempty"`
	InPage     bool   `json:"inPage,omitempty"` // its tool is a page's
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

func (k *Call) open() bool   { return k.Status == "" }
func (k *Call) asks() bool   { return k.open() && !k.Call.NoAnswer }
func (k *Call) isCut() bool  { return k.open() && (k.Cut || !k.Ended) }
func (k *Call) remote() bool { return k.Approval != "" }

// view is the call as a widget gets it, with about so many bytes of its payload.
func (k *Call) view(bytes int) wire.Call {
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
func (k *Call) refuse(problem words.Phrase) {
	k.Call.Problem, k.Call.Fixed = &problem, true
	k.Call.NoAnswer, k.Call.Covers, k.Call.MayAlways, k.Permission = false, nil, false, ""
}

func (k *Call) settle(status wire.Status, outcome source.Outcome, told string) {
	if k.Edited && outcome != source.Denied {
		told = "The user edited this call's arguments; the call shown here is the edited one.\n\n" + told
	}
	k.Status, k.Outcome, k.Told, k.Cause = status, outcome, told, nil
}

// because gives the person the cause of the status that settle has set.
func (k *Call) because(cause words.Phrase) { k.Cause = &cause }

// ended settles a call with what came of running it.
func (k *Call) ended(result string, failed bool, now time.Time) {
	result = strings.ToValidUTF8(result, "\uFFFD")
	k.Result = prefix(result, resultBytes)
	k.More = len(result) - len(k.Result)
	if !k.Started.IsZero() {
		k.Millis = now.Sub(k.Started).Milliseconds()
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

// notRun settles an allowed call that could not be started.
func (k *Call) notRun(cause words.Phrase) {
	k.settle(wire.NotRun, source.Dropped, "This call was not run. It was allowed, but "+cause.Text+", so nothing ran.")
	k.because(cause)
}

func cloneCalls(calls []*Call) []*Call {
	var clones []*Call
	for _, k := range calls {
		clones = append(clones, new(*k))
	}
	return clones
}

func callIDs(calls []*Call) []string {
	var ids []string
	for _, k := range calls {
		ids = append(ids, k.Call.ID)
	}
	return ids
}

// takeCall returns a list without the call that has an ID, and a copy of that call, or nil.
func takeCall(calls []*Call, id string) ([]*Call, *Call) {
	i := slices.IndexFunc(calls, func(k *Call) bool { return k.Call.ID == id })
	if i < 0 {
		return calls, nil
	}
	return without(calls, i), new(*calls[i])
}
