package server

import (
	"errors"
	"time"

	"github.com/yourcall/yourcall/server/internal/runner"
)

// Limits bound what each user may cost, on all the servers that share a Database together. Zero means no
// limit. A message that would pass one is refused with a sentence, and stays in the person's message box.
// No limit ever refuses a Deny, Stop, Revoke or Delete. Everyone who is Anonymous counts as one user.
type Limits struct {
	// MessagesPerMinute counts messages and retries in the last 60 seconds.
	MessagesPerMinute int
	// TurnsAtOnce counts the chats in which the agent is responding or a call is running.
	TurnsAtOnce int
	// StorageBytes counts the text of all the user's chats. A turn that has begun may end past it.
	StorageBytes int64
	// Keep is how long a chat may go unchanged. Then it is deleted, with its part of the log.
	Keep time.Duration
}

func (l Limits) check() error {
	if min(int64(l.MessagesPerMinute), int64(l.TurnsAtOnce), l.StorageBytes, int64(l.Keep)) < 0 {
		return errors.New("server: Config.Limits has a negative value; leave it zero for no limit")
	}
	return nil
}

func (l Limits) ofRunner() runner.Limits {
	return runner.Limits{MessagesPerMinute: l.MessagesPerMinute, Turns: l.TurnsAtOnce, Bytes: l.StorageBytes}
}
