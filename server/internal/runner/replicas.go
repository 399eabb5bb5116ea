package runner

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/gate"
	"github.com/yourcall/yourcall/server/internal/store"
)

// This file keeps the runners of one server in step with the other servers on a shared store. None of it
// is needed for the journal to be right: the store refuses a change that was decided on old news.

const (
	// noticeGrace is how long a notice may lag behind its change before it counts as lost.
	noticeGrace = 250 * time.Millisecond
	// maxInbox is how many notices wait for a busy runner. Past it, reading the store is quicker.
	maxInbox = 256
)

// hear passes a notice to the runners that it is about, without waiting for them.
func (p *Pool) hear(notice store.Notice) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if notice.Conversation != "" {
		if r := p.runners[notice.Conversation]; r != nil {
			p.post(r, notice)
		}
		return
	}
	concerned := maps.Keys(p.byOwner[notice.Owner])
	if notice.Owner == "" {
		concerned = maps.Values(p.runners)
	}
	for r := range concerned {
		p.post(r, notice)
	}
}

// post puts a notice in a runner's inbox, which is read in order. The pool's lock must be held.
func (p *Pool) post(r *runner, notice store.Notice) {
	if len(r.inbox) >= maxInbox {
		r.inbox = append(r.inbox[:1], store.Notice{}) // the next notice shows the gap
	}
	if r.inbox = append(r.inbox, notice); len(r.inbox) > 1 {
		return
	}
	p.spawnLocked(r, func() {
		for more := true; more; {
			r.hear(notice)
			p.mu.Lock()
			if r.inbox = r.inbox[1:]; len(r.inbox) > 0 {
				notice = r.inbox[0]
			} else {
				r.inbox, more = nil, false
			}
			p.mu.Unlock()
		}
	})
}

func (r *runner) hear(notice store.Notice) {
	if notice.Conversation == "" {
		_ = r.locked(func() error { return r.readPermissions("") })
	} else if r.pool.guard(func() error { return r.relay(notice) }) != nil {
		_ = r.locked(func() error { return nil })
	}
}

// relay passes on to the tabs the events of another server's change, if it is the next that they need.
// It returns errBehind if the conversation must be read again now. Otherwise that can wait for the next command.
func (r *runner) relay(notice store.Notice) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	version := r.version.Load()
	if notice.To != 0 && notice.To <= version {
		return nil
	}
	r.loaded = false
	var events []wire.Event
	if notice.From != version || notice.Owner != r.state.Owner() || r.state.Working() || !r.unstored.Empty() ||
		json.Unmarshal(notice.Events, &events) != nil {
		return errBehind
	}
	r.publish(events...)
	r.version.Store(notice.To)
	return nil
}

// beat makes up for lost notices and lost servers.
func (p *Pool) beat(ctx context.Context) {
	if !p.isDraining() {
		if err := p.setAlarms(); err != nil {
			return // the store logs its own absence
		}
	}
	all := p.holdAll()
	ids, known := make([]string, len(all)), make([]int64, len(all))
	for i, r := range all {
		defer p.release(r)
		ids[i], known[i] = r.id, r.version.Load()
	}
	stored, err := p.shared.Versions(ids)
	if err != nil {
		return
	}
	select {
	case <-time.After(noticeGrace):
	case <-ctx.Done():
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range all {
		if stored[r.id] != known[i] && r.version.Load() == known[i] {
			p.post(r, store.Notice{Conversation: r.id})
		}
	}
}

// checkVersion returns errBehind if the store has another version of the conversation than a known one.
func (r *runner) checkVersion(known int64) error {
	stored, err := r.pool.shared.Versions([]string{r.id})
	if err == nil && stored[r.id] != known {
		return errBehind
	}
	return err
}

// reserve makes sure that the next attempt does not lose the same race. It holds until this server's next
// change, or until the runner's lock is let go.
func (r *runner) reserve() {
	if r.pool.shared != nil {
		r.reserved = r.pool.shared.Reserve(r.id) == nil || r.reserved // the attempt may well work without
	}
}

func (r *runner) unreserve() {
	if r.reserved {
		r.reserved = false
		r.pool.shared.Unreserve(r.id)
	}
}

func (p *Pool) currentLease() string {
	if p.shared == nil {
		return ""
	}
	return p.shared.Lease()
}

func worker(stored store.Conversation, lease string) gate.Worker {
	switch {
	case lease == "":
		return gate.NoServer
	case stored.Worker == "":
		return gate.LapsedServer
	case stored.Worker == lease:
		return gate.ThisServer
	}
	return gate.AnotherServer
}

// checkLease is the last thing before a call or a request to the agent. A server that was paused since
// it stored "started" may have been given up for dead, and the person told so.
func (p *Pool) checkLease(lease string) error {
	if p.shared != nil && !p.shared.Leased(lease) {
		return errLapsed
	}
	return nil
}
