package metrics

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// denied stands among authorities and statuses for a person's no.
const denied = "denied"

// refusals names the errors with which a store refuses a change.
var refusals = map[string]error{
	"conflict": store.ErrConflict, "revoked": store.ErrRevoked,
	"database_away": store.ErrAway, "disk_full": store.ErrFull, "damaged": store.ErrDamaged,
	"limit_messages": store.ErrTooManyMessages, "limit_turns": store.ErrTooManyTurns, "limit_storage": store.ErrTooMuchStored,
}

// measuredStore counts what this server has stored, so that the counts of replicas add up.
type measuredStore struct {
	store.Store
	open openTurns

	failures                     counter[string]
	turns                        counter[wire.Reason]
	answers, started             counter[wire.Authority]
	calls                        counter[wire.Status]
	commit, answerTime, callTime prometheus.Histogram
}

// Store returns a store that measures another, and what is stored in it.
func (m *Metrics) Store(journal store.Store) store.Store {
	kinds := []string{"other"}
	for kind := range refusals {
		kinds = append(kinds, kind)
	}
	return &measuredStore{
		Store: journal, open: openTurns{byConversation: map[string]openTurn{}},
		failures: newCounter(m, "journal_failures_total", "Changes that the journal did not take, and failures of the reads before them, by why.", "kind", kinds...),
		turns: newCounter(m, "turns_total", "Turns, by how they ended.", "ending", wire.Replied, wire.Finished, wire.Error, wire.Denied,
			wire.ConsentDenied, wire.Repeated, wire.Expired, wire.Stopped, wire.RunCancelled, wire.Retired, deleted),
		answers: newCounter(m, "answers_total", "People's answers, one for each call.", "answer",
			wire.AllowedOnce, wire.AllowedChat, wire.AllowedAlways, denied),
		started: newCounter(m, "calls_started_total", "Calls that started, by what let them.", "authority",
			wire.AllowedOnce, wire.AllowedChat, wire.AllowedAlways, wire.ByPermission, wire.NeedsNoAnswer, wire.RanWithoutAsks),
		calls: newCounter(m, "calls_total", "Calls, by what came of them.", "status",
			wire.Done, wire.Broke, wire.Skipped, wire.Halted, wire.Unknown, wire.NotRun, denied),
		commit:     m.histogram("commit_seconds", "Time that the journal took over a change.", commitBuckets),
		answerTime: m.histogram("answer_seconds", "Time from a proposal to the person's answer.", personBuckets),
		callTime:   m.histogram("call_seconds", "Time that a call ran, if it ended as done or failed.", workBuckets),
	}
}

// Conversation notes the head that it reads, since the next change may end a turn that began on another server.
func (s *measuredStore) Conversation(id string) (store.Conversation, error) {
	stored, err := s.Store.Conversation(id)
	if err == nil || errors.Is(err, store.ErrNotFound) {
		s.open.note(id, &stored.Head)
	} else {
		s.failures.count(kindOf(err))
	}
	return stored, err
}

// Took is a message's first use of the store. If it fails, no Commit follows that would count the failure.
func (s *measuredStore) Took(conversation, request string) (bool, error) {
	taken, err := s.Store.Took(conversation, request)
	if err != nil {
		s.failures.count(kindOf(err))
	}
	return taken, err
}

func (s *measuredStore) Commit(change *store.Change) error {
	start := time.Now()
	err := s.Store.Commit(change)
	s.commit.Observe(time.Since(start).Seconds())
	if err != nil {
		s.failures.count(kindOf(err))
		return err
	}
	answered := false
	for _, row := range change.Rows {
		if log, ok := row.(gate.Log); ok {
			s.countRecord(log.Record)
			answered = answered || log.Record.Kind == gate.Allowed || log.Record.Kind == gate.Denied
		}
	}
	if change.Head == nil {
		return nil
	}
	before, wasOpen := s.open.note(change.Conversation, change.Head)
	if ending, ended := before.endingIn(change.Head); wasOpen && ended {
		s.turns.count(ending)
	}
	if answered && !before.asked.IsZero() {
		s.answerTime.Observe(max(0, change.At.Sub(before.asked).Seconds())) // two servers' clocks may differ
	}
	return nil
}

func (s *measuredStore) countRecord(record gate.Record) {
	switch record.Kind {
	case gate.Allowed:
		s.answers.count(record.Authority)
	case gate.Denied:
		s.answers.count(denied)
		s.calls.count(denied)
	case gate.Started:
		s.started.count(record.Authority)
	case gate.Unasked:
		s.started.count(wire.RanWithoutAsks)
		s.calls.count(record.Status)
	case gate.Skipped:
		s.calls.count(record.Status)
	case gate.Ended:
		s.calls.count(record.Status)
		if record.Status == wire.Done || record.Status == wire.Broke {
			s.callTime.Observe(float64(record.Millis) / 1000)
		}
	}
}

func kindOf(err error) string {
	for kind, refusal := range refusals {
		if errors.Is(err, refusal) {
			return kind
		}
	}
	return "other"
}
