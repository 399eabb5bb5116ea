package runner

import (
	"context"
	"errors"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// Limits bound what one user may cost. The store enforces them, so they hold across servers.
type Limits store.Limits

// on returns the limits that may refuse a command. Only what adds work or text has any, so a no never does.
func (l Limits) on(command gate.Command) store.Limits {
	switch c := command.(type) {
	case gate.Request:
		if c.Type == wire.Send || c.Type == wire.Retry {
			return store.Limits(l)
		}
	case gate.Examined:
		return store.Limits{Bytes: l.Bytes}
	}
	return store.Limits{}
}

// explain gives what the person is told, if an error is that of a limit.
func (l Limits) explain(err error) (sentence words.Phrase, over bool) {
	switch {
	case errors.Is(err, store.ErrTooManyMessages):
		return words.Counted("limit.messages", l.MessagesPerMinute), true
	case errors.Is(err, store.ErrTooManyTurns):
		return words.Counted("limit.turns", l.Turns), true
	case errors.Is(err, store.ErrTooMuchStored):
		return words.New("limit.storage"), true
	}
	return sentence, false
}

// deleteOld deletes each chat that has not changed for a time, as its owner's Delete would, until ctx ends.
func (p *Pool) deleteOld(ctx context.Context, keep time.Duration) {
	ticker := time.NewTicker(min(max(keep/10, time.Second), time.Hour))
	defer ticker.Stop()
	for {
		versions, err := p.store.Untouched(time.Now().Add(-keep))
		if err != nil {
			p.log.Error("cannot look for old chats", "error", err)
		}
		if len(versions) > 0 {
			p.log.Info("deleting the chats that have not changed for as long as they are kept", "chats", len(versions), "keep", keep.String())
		}
		for id, version := range versions {
			if ctx.Err() == nil {
				p.deleteAt(id, version)
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// deleteAt deletes a chat unless it has changed since a version. A failure has been logged.
func (p *Pool) deleteAt(id string, version int64) {
	r := p.hold(id)
	defer p.release(r)
	_ = r.locked(func() error {
		_, err := r.applyLatest(func() (gate.Command, error) {
			if r.version.Load() != version {
				return gate.Tick{}, nil
			}
			return gate.Request{Request: wire.Request{Type: wire.Delete}}, nil
		})
		return err
	})
}
