package wire

import "github.com/yourcall/yourcall/app/words"

// Proposal is the calls of one step, waiting for a decision.
type Proposal struct {
	ID string `json:"id"`
	// Complete is false while calls or arguments may still arrive. Only Deny works until then.
	Complete bool `json:"complete"`
	// Digest covers the ID and every call's digest. It is empty until Complete.
	Digest string `json:"digest,omitempty"`
	// Calls only grows, and a call keeps its ID.
	Calls []Call `json:"calls"`
	// Warning is set from shortly before expiry until more time is asked for.
	Warning *words.Phrase `json:"warning,omitempty"`
}

// Effect is what a tool does to the world.
type Effect string

// The effects. The zero value is the one that is trusted least.
const (
	Undeclared Effect = ""
	Reads      Effect = "reads"
	Changes    Effect = "changes"
	Sends      Effect = "sends"
	Deletes    Effect = "deletes"
	Spends     Effect = "spends"
)

// Call is one tool use, as a person sees it.
type Call struct {
	ID string `json:"id"` // the gate's, never the provider's
	// Digest covers the tool, the arguments and all else that the payload shows.
	Digest string `json:"digest,omitempty"`
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool"`
	Effect Effect `json:"effect,omitempty"`

	// Sentence names verb and target, with no closing mark: "Read config/dev.env".
	Sentence words.Phrase `json:"sentence"`
	// Doing is said when the call starts: "Reading config/dev.env."
	Doing words.Phrase `json:"doing,omitzero"`
	// Payload is the first InlineBytes of the call's Pieces pieces.
	Payload []Piece `json:"payload,omitempty"`
	Pieces  int     `json:"pieces,omitempty"`
	// Prose names the arguments that a screen reader reads as they are. Others are spelled.
	Prose []string `json:"prose,omitempty"`
	// Irreversible adds "This can't be undone."
	Irreversible bool    `json:"irreversible,omitempty"`
	Buttons      Buttons `json:"buttons,omitzero"`
	// Note is what the person must know beside the sentence for it to be true, such as "Nothing
	// leaves this machine." It is shown in the dialog and in the call's line.
	Note *words.Phrase `json:"note,omitempty"`

	// NoAnswer lists the call under "Will also run": it is ungated, or a permission covers it.
	NoAnswer bool `json:"noAnswer,omitempty"`
	// Arriving means that the arguments are not all here; the call has no payload yet.
	Arriving bool `json:"arriving,omitempty"`
	// Problem says why the call cannot be allowed: it is malformed or refused.
	Problem *words.Phrase `json:"problem,omitempty"`
	// Fixed means that the arguments cannot be edited.
	Fixed bool `json:"fixed,omitempty"`
	// Covers says what "Don't ask again in this chat" would cover; nil when it is not offered.
	Covers *words.Phrase `json:"covers,omitempty"`
	// MayAlways offers "In other chats too".
	MayAlways bool `json:"mayAlways,omitempty"`
}

// Buttons are a tool's own names for the three answers. An empty one keeps the usual name.
type Buttons struct {
	Allow words.Phrase `json:"allow,omitzero"`
	Edit  words.Phrase `json:"edit,omitzero"`
	Deny  words.Phrase `json:"deny,omitzero"`
}

// PieceKind says how a piece of a payload is shown.
type PieceKind string

// The kinds, in the order in which they come in a payload.
const (
	Value   PieceKind = "value"   // an argument; Label is its name, or its path if nested
	Folder  PieceKind = "folder"  // where a command runs
	Same    PieceKind = "same"    // whole lines of a diff, with their line ends
	Removed PieceKind = "removed" // likewise
	Added   PieceKind = "added"   // likewise; with a Label, it is also the whole of that argument
	Gap     PieceKind = "gap"     // the start of a diff's hunk; Text is its first line's number
	Raw     PieceKind = "raw"     // the arguments exactly as they will be passed; shown in Details
)

// Piece is a part of a payload. Its text is verbatim: the widget marks invisible characters.
type Piece struct {
	Kind  PieceKind `json:"kind"`
	Label string    `json:"label,omitempty"`
	Text  string    `json:"text"`
	// LabelSaid and Said are shown in place of Label and Text, where those are from the catalogue.
	LabelSaid *words.Phrase `json:"labelSaid,omitempty"`
	Said      *words.Phrase `json:"said,omitempty"`
	// Continues joins the text to that of the piece before, which was cut at PieceBytes.
	Continues bool `json:"continues,omitempty"`
}

// Part is the next PayloadBytes of a call's payload.
type Part struct {
	Call   string  `json:"call"`
	Digest string  `json:"digest"` // the call's
	From   int     `json:"from"`
	Pieces []Piece `json:"pieces"`
}
