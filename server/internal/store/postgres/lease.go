package postgres

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/yourcall/yourcall/server/internal/store"
)

const (
	// leaseTime is how long a silent server's work is left alone.
	leaseTime = 10 * time.Second
	// beat is how often a server renews its lease, and looks for what notices have not told it.
	beat = 2 * time.Second
)

type lease struct {
	id string
	// until is counted from before the last renewal was sent, so it is never later than the database's.
	until time.Time
}

func newName() string { return rand.Text()[:12] }

// Lease implements store.Shared.
func (s *Store) Lease() string { return s.lease.Load().id }

// Leased implements store.Shared. Go's monotonic clock may stand still while a machine sleeps, so the
// wall clock must agree.
func (s *Store) Leased(id string) bool {
	held, now := s.lease.Load(), time.Now()
	return held.id == id && now.Before(held.until) && now.Round(0).Before(held.until)
}

// renew prolongs the lease or, if that has lapsed, takes another.
func (s *Store) renew() error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 2*beat)
	defer cancel()
	until, held := time.Now().Add(leaseTime), s.lease.Load()
	if held != nil {
		result, err := s.control.Exec(ctx, `UPDATE servers SET until = clock_timestamp() + $2 WHERE id = $1 AND until > clock_timestamp()`,
			held.id, leaseTime)
		if err != nil {
			return err
		} else if result.RowsAffected() == 1 {
			s.lease.Store(&lease{held.id, until})
			return nil
		}
	}
	id := s.name + " " + newName()
	if _, err := s.control.Exec(ctx, `INSERT INTO servers VALUES ($1, clock_timestamp() + $2)`, id, leaseTime); err != nil {
		return err
	}
	if s.lease.Store(&lease{id, until}); held != nil {
		s.log.Warn("this server's lease lapsed, so the turns that it had under way have ended")
	}
	return nil
}

func (s *Store) keepLease(ctx context.Context) {
	away := false
	every(ctx, beat, func() {
		err := s.renew()
		switch {
		case err != nil && !away:
			s.log.Error("the database cannot be reached; nothing runs until it is back", "error", err)
		case err == nil && away:
			s.log.Info("the database is back")
			s.pool.Reset()
		}
		if away = err != nil; away {
			s.control.Reset()
			if !s.Leased(s.Lease()) {
				s.newQueue()
			}
		} else {
			s.evictLapsed(ctx)
		}
	})
}

// evictLapsed ends the transactions of servers that have no lease. One that was paused halfway through
// sending a transaction would otherwise hold its locks for as long as it is paused.
func (s *Store) evictLapsed(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, beat)
	defer cancel()
	// A listener that has stopped reading would make PostgreSQL keep every notice for it.
	_, _ = s.control.Exec(ctx, `WITH gone AS (DELETE FROM servers WHERE until < clock_timestamp() RETURNING split_part(id, ' ', 1) AS name)
		SELECT pg_terminate_backend(pid) FROM gone JOIN pg_stat_activity ON application_name = $1 || ' ' || name
		WHERE usename = current_user AND (xact_start IS NOT NULL OR query LIKE 'LISTEN%')
			AND NOT EXISTS (SELECT FROM servers WHERE split_part(id, ' ', 1) = name AND until > clock_timestamp())`, applicationName)
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-ctx.Done():
			return
		}
	}
}

// Conversation returns a conversation's head and its worker.
func (r *Reader) Conversation(id string) (c store.Conversation, err error) {
	var data []byte
	err = r.One(`SELECT owner, version, data, COALESCE(s.id, '') FROM conversations c
		LEFT JOIN servers s ON s.id = worker AND until > clock_timestamp() WHERE c.id = $1`, []any{id}, &c.Owner, &c.Version, &data, &c.Worker)
	if err == nil {
		err = store.Decode(data, &c.Head)
	}
	return c, err
}

// Wakes returns those that are due before the next beats, except where another server is at work.
func (s *Store) Wakes() (map[string]time.Time, error) {
	return s.Times(`SELECT id, wake FROM conversations c WHERE wake <> 0 AND wake < $1
		AND NOT EXISTS (SELECT FROM servers s WHERE s.id = worker AND s.id <> $2 AND until > clock_timestamp())`,
		time.Now().Add(2*beat).UnixMilli(), s.Lease())
}

// Versions implements store.Shared.
func (s *Store) Versions(conversations []string) (map[string]int64, error) {
	return s.Numbers(`SELECT id, version FROM conversations WHERE id = ANY ($1)`, conversations)
}
