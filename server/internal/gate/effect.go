package gate

import (
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// Effect is something that the runner must do once an outcome is stored.
type Effect interface{ isEffect() }

// The effects. Each names the command that reports on it.
type (
	// ReadHistory asks for the messages and calls from a message on. HistoryRead must be the next command.
	ReadHistory struct {
		Work WorkID
		From int
	}
	// ReadPayload asks for what is stored under a call's digest. PayloadRead must be the next command.
	ReadPayload struct {
		Work   WorkID
		Digest string
	}
	// Respond asks the agent for a response. Any number of Heard follow, and always one Responded.
	Respond struct {
		Work    WorkID
		Request source.Request
		Tools   Toolbox
	}
	// Run runs an allowed call. Returned always follows.
	Run struct {
		Work       WorkID
		Tool       *tool.Tool
		Invocation tool.Invocation
	}
	// StopWork tells the Respond or Run that is under way to stop.
	StopWork struct{}
	// Examine has a tool look at the arguments of an Edit. Examined follows.
	Examine struct {
		Request wire.Request
		Tool    Tool
	}
	// Undo takes a call back. UndoEnded follows.
	Undo struct {
		Request    string
		Tool       *tool.Tool
		Invocation tool.Invocation
	}
	// SharePermissions tells the owner's other chats that a permission for all of them has changed.
	// Each gets PermissionsRead.
	SharePermissions struct{ By string }
)

func (ReadHistory) isEffect()      {}
func (ReadPayload) isEffect()      {}
func (Respond) isEffect()          {}
func (Run) isEffect()              {}
func (StopWork) isEffect()         {}
func (Examine) isEffect()          {}
func (Undo) isEffect()             {}
func (SharePermissions) isEffect() {}

// WorkID names one response of the agent or one run of a call.
type WorkID string

// work is the one response or call that a conversation has under way. It is zero if there is none.
type work struct {
	id      WorkID
	started bool   // the runner has been given its Respond or Run
	call    string // the ID of the call that it runs

	// The rest is a response's.
	callIDs                  map[int]string // by the numbers that the stream gives its calls
	argumentBytes, textBytes int
	tags                     tagReader
	flushAt                  time.Time // when gathered text is next shown
	showAt                   time.Time // when an incomplete proposal is next shown
}

func (u *update) beginWork() WorkID {
	u.endWork()
	u.work.id, u.following = WorkID(u.newID("work")), false
	return u.work.id
}

func (u *update) endWork() {
	if u.work.started {
		u.do(StopWork{})
	}
	u.work = work{}
}

// isCurrent reports whether work is still the conversation's.
func (s State) isCurrent(id WorkID) bool { return id != "" && id == s.work.id }
