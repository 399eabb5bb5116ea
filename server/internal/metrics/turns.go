package metrics

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
)

const (
	// deleted is the ending of a turn whose chat was deleted.
	deleted wire.Reason = "deleted"
	// forgetAfter bounds the memory for turns that ended on another server, unseen by this one.
	forgetAfter = 24 * time.Hour
)

// openTurns holds the turn of each conversation whose last head had not come to rest. A change has only the
// head after it, but a server has always read or written the one before.
type openTurns struct {
	mu             sync.Mutex
	byConversation map[string]openTurn
	swept          time.Time
}

type openTurn struct {
	name string
	// asked is when its proposal was first shown, if one waits.
	asked time.Time
	seen  time.Time
}

// note takes a conversation's latest head, and returns the turn that was open in the last.
func (t *openTurns) note(conversation string, head *gate.Head) (before openTurn, wasOpen bool) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	before, wasOpen = t.byConversation[conversation]
	switch {
	case head.Resting():
		delete(t.byConversation, conversation)
	case head.Phase == wire.AwaitingConfirm && head.Step != nil:
		t.byConversation[conversation] = openTurn{name: head.TurnName, asked: head.Step.Since, seen: now}
	default:
		t.byConversation[conversation] = openTurn{name: head.TurnName, seen: now}
	}
	if now.Sub(t.swept) > time.Hour {
		t.swept = now
		maps.DeleteFunc(t.byConversation, func(_ string, turn openTurn) bool { return now.Sub(turn.seen) > forgetAfter })
	}
	return before, wasOpen
}

// endingIn says whether the turn is over in the next head, and why.
func (t openTurn) endingIn(next *gate.Head) (ending wire.Reason, ended bool) {
	if next.Resting() {
		return cmp.Or(next.Reason, deleted), true
	}
	return wire.Retired, next.TurnName != t.name // a new message took its place
}
