package postgres

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/store"
	"github.com/yourcall/yourcall/server/internal/store/sqlstore"
)

const (
	channel = "yourcall"
	// maxPayload is a little under PostgreSQL's limit for one notification.
	maxPayload = 7900
	// outboxNotices wait to be sent. Any more are dropped.
	outboxNotices = 4096
)

// Announce implements store.Shared. Notices go apart from their changes, since PostgreSQL commits only one
// transaction with a notification at a time.
func (s *Store) Announce(notice store.Notice) {
	select {
	case s.outbox <- notice:
	default:
	}
}

func (s *Store) sendNotices(ctx context.Context) {
	for {
		var batch []store.Notice
		select {
		case first := <-s.outbox:
			batch = append(batch, first)
		case <-ctx.Done(): // the last ones tell of the turns that closing has ended
		}
		for range len(s.outbox) {
			batch = append(batch, <-s.outbox)
		}
		if len(batch) == 0 {
			return
		}
		sending, cancel := context.WithTimeout(context.Background(), beat)
		_, _ = s.control.Exec(sending, `SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, payload) FROM unnest($2::text[]) AS payload`,
			channel, pack(s.name, batch))
		cancel()
	}
}

// pack gives payloads that each have the sender's name on the first line, and then a notice a line.
func pack(sender string, notices []store.Notice) (payloads []string) {
	payload := sender
	for _, notice := range notices {
		line := "\n" + sqlstore.Text(string(wire.Marshal(notice)))
		if len(sender)+len(line) > maxPayload {
			notice.Owner, notice.Events = "", nil
			line = "\n" + string(wire.Marshal(notice))
		}
		if len(payload)+len(line) > maxPayload {
			payloads, payload = append(payloads, payload), sender
		}
		payload += line
	}
	return append(payloads, payload)
}

// Listen implements store.Shared.
func (s *Store) Listen(ctx context.Context, hear func(store.Notice), onBeat func()) {
	var beating sync.WaitGroup
	defer beating.Wait()
	beating.Go(func() { every(ctx, beat, onBeat) })
	for ctx.Err() == nil {
		s.listen(ctx, hear)
		select {
		case <-time.After(beat / 4):
		case <-ctx.Done():
		}
	}
}

// listen returns when its connection fails.
func (s *Store) listen(ctx context.Context, hear func(store.Notice)) {
	conn, err := pgx.ConnectConfig(ctx, s.control.Config().ConnConfig)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	for first := true; ctx.Err() == nil; first = false {
		// Saying it again does nothing, but shows that the connection lives.
		asking, cancel := context.WithTimeout(ctx, timeout)
		_, err := conn.Exec(asking, `LISTEN `+channel)
		if cancel(); err != nil {
			return
		} else if first {
			hear(store.Notice{})
		}
		waiting, cancel := context.WithTimeout(ctx, timeout)
		for {
			notification, err := conn.WaitForNotification(waiting)
			if err != nil {
				break
			}
			unpack(s.name, notification.Payload, hear)
		}
		cancel()
	}
}

// unpack passes on the notices of a payload, unless they are the receiver's own.
func unpack(receiver, payload string, hear func(store.Notice)) {
	sender, lines, _ := strings.Cut(payload, "\n")
	if sender == receiver {
		return
	}
	for line := range strings.Lines(lines) {
		var notice store.Notice
		if json.Unmarshal([]byte(line), &notice) == nil {
			hear(notice)
		}
	}
}
