package gate

import (
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// Command is something that has happened to a conversation.
type Command interface{ apply(*update) error }

// What the owner asks for.
type (
	// Request is any request that changes a conversation, except Undo.
	Request struct {
		wire.Request
		// Taken says whether the store knows the Send that the request is about: the request itself,
		// or the one that a Stop names as its Turn.
		Taken bool
		// Held keeps the agent from going on after a Deny with a reason, until GoOn.
		Held bool
		// Page has the tools of the tab that asks.
		Page *PageTools
	}
	// GoOn lets the agent go on after a held Deny, if nothing has happened since.
	GoOn struct{ Request string }
	// UndoAsked is a request for Undo, with what is stored of its call. Call is zero if nothing is.
	UndoAsked struct {
		Request string
		Call    OpenCall
		Payload Payload
	}
)

// What came of an effect. One that names Work which has been stopped changes only that work's record.
type (
	// HistoryRead answers ReadHistory.
	HistoryRead struct {
		Work     WorkID
		Messages []Message
		Calls    []PastCall
	}
	// PayloadRead answers ReadPayload.
	PayloadRead struct {
		Work    WorkID
		Payload Payload
	}
	// Heard is an event of the agent's response. A CallEnded comes with the call's Preparation,
	// unless its arguments are over the limit.
	Heard struct {
		Work     WorkID
		Event    stream.Event
		Prepared *Preparation
	}
	// Withheld means that the source did not send the approvals of its request.
	Withheld struct {
		Work WorkID
		Why  words.Phrase
	}
	// Notified is a sentence from the source for the person.
	Notified struct {
		Work   WorkID
		Notice words.Phrase
	}
	// Responded ends Respond.
	Responded struct {
		Work  WorkID
		Reply source.Reply
		Err   error
	}
	// Returned ends Run.
	Returned struct {
		Work   WorkID
		Call   string
		Result string
		// Said is the phrase that Result is, if the tool gave one.
		Said words.Phrase
		Err  error
	}
	// Examined ends Examine.
	Examined struct {
		Request  wire.Request
		Prepared *Preparation
	}
	// UndoEnded ends Undo.
	UndoEnded struct {
		Request, Call string
		Err           error
	}
)

// What happens around the conversation.
type (
	// Tick means that the time from WakeAt may have come.
	Tick struct{}
	// PermissionsRead gives the owner's permissions again, since another chat may have changed them.
	PermissionsRead struct {
		Permissions []Permission
		By          string // the request that changed them, if it is known
	}
	// Closing means that the server is stopping. Work ends, but a waiting question stays open.
	Closing struct{}
	// Interrupted means that a command was lost, because its outcome could not be stored or the
	// server panicked. It ends any work, and never starts or allows anything, so its events can be
	// published before its writes are stored.
	Interrupted struct {
		Problem words.Phrase
		// ClosesQuestion is that of the lost outcome. It fails the turn of a waiting question too, whose
		// dialog could otherwise never close.
		ClosesQuestion bool
	}
)

// Requested reports whether a person awaits the outcome of a command.
func Requested(command Command) bool {
	switch command.(type) {
	case Request, UndoAsked, Examined, UndoEnded:
		return true
	}
	return false
}

func (c Request) apply(u *update) error {
	u.takeRequest(c.ID)
	u.asker = c.Page
	switch r := c.Request; r.Type {
	case wire.Send:
		return u.send(r, c.Taken)
	case wire.Retry:
		return u.retry(r)
	case wire.Stop:
		return u.stop(r, c.Taken)
	case wire.Answer:
		return u.answer(r, c.Held)
	case wire.AnswerHost:
		return u.answerHost(r)
	case wire.Edit:
		return u.examineEdit(r)
	case wire.Extend:
		return u.extend(r)
	case wire.Revoke:
		return u.revoke(r)
	case wire.Delete:
		u.erase()
		return nil
	}
	return words.New("gate.bad_request")
}

// takeRequest begins on a person's request. A Tick can be late, as after a laptop's sleep, and an
// expired proposal takes no answer.
func (u *update) takeRequest(id string) {
	u.checkDeadline()
	u.by = id
}

func (Tick) apply(u *update) error {
	due := func(at time.Time) bool { return !at.IsZero() && !u.now.Before(at) }
	if due(u.work.flushAt) {
		u.paceText()
	}
	if due(u.work.showAt) {
		u.showEarly()
	}
	u.checkDeadline()
	return nil
}
