// Package stream reads the streaming formats of model providers and agent frameworks into one
// sequence of events.
package stream

// Kind says what an Event reports.
type Kind int

// The kinds. A call's events come in this order, and may interleave with those of other calls.
const (
	// Text is the next part of the reply's prose, always valid UTF-8. Reasoning is not prose.
	Text Kind = iota + 1
	// CallBegun is the first sign of a call. Its name may still be incomplete.
	CallBegun
	// CallNamed gives the call's whole Name.
	CallNamed
	// CallEnded gives the call's final ID, Name and Arguments.
	CallEnded
	// CallRan gives the Result of a call that the other side ran itself. It names the call by ID
	// and Name, with its Arguments if it was made in this stream. If that call had begun, this
	// ends it, even after a CallEnded: there is nothing left to ask about.
	CallRan
	// Reasoning is the next part of what a model thinks before it answers, in Text, as valid UTF-8.
	Reasoning
	// CallGrew says that a part of a call's arguments came. Only a Recording has it.
	CallGrew
)

// IsText reports whether events of this kind bring Text, and so are about no call.
func (k Kind) IsText() bool { return k == Text || k == Reasoning }

// Event is one thing that a stream said.
type Event struct {
	Kind Kind
	Text string

	// Call numbers the calls of one stream from 0, in the order in which they began. It is -1 in
	// a CallRan for a call of an earlier stream.
	Call int
	ID   string // the provider's; it may be empty or reused. In a Text, it is a whole message's.
	Name string
	// Arguments is the text that the model wrote, which need not be valid JSON. None reads "{}".
	Arguments string
	// Bytes, in a CallGrew, is the length of the arguments so far.
	Bytes int
	// Cut, in a CallEnded, means that the stream stopped or failed inside the call.
	Cut bool
	// Approval, in a CallEnded, is set when the other side waits for an answer and then runs the
	// call itself. It is that protocol's request for approval, as JSON.
	Approval string

	Result string
	Failed bool // Result is an error
	// Withdrawn, in a CallRan, means that there is no result yet: the other side keeps the call for
	// itself, and may run it or ask about it later.
	Withdrawn bool
}
