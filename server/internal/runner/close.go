package runner

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/yourcall/yourcall/server/internal/gate"
)

// Drain takes no more turns, and waits until those under way have ended or ctx has. A call that began in the
// second half of that time would likely be cut off, with its outcome unknown, so none does.
// meanwhile is called at the start and then every so often. Close must follow.
func (p *Pool) Drain(ctx context.Context, meanwhile func()) {
	const never, interval = 1000 * time.Hour, 50 * time.Millisecond
	left := never
	if deadline, bounded := ctx.Deadline(); bounded {
		left = time.Until(deadline)
	}
	p.lastStart.Store(new(time.Now().Add(left / 2)))
	for meanwhile(); p.atWork(); meanwhile() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

func (p *Pool) isDraining() bool { return p.lastStart.Load() != nil }

func (p *Pool) tooLateToStart() bool {
	last := p.lastStart.Load()
	return last != nil && time.Now().After(*last)
}

func (p *Pool) atWork() (busy bool) {
	for _, r := range p.holdAll() {
		if !busy && r.mu.TryLock() {
			busy = r.state.Working() || len(r.running) > 0
			r.mu.Unlock()
		} else {
			busy = true
		}
		p.release(r)
	}
	return busy
}

// Close stops the turns that are under way and waits a little for their tools. It answers
// nothing: a waiting proposal is still waiting when a server next opens the store.
func (p *Pool) Close() {
	p.endChores()
	p.mu.Lock()
	p.closed = true
	for _, alarm := range p.alarms {
		alarm.Stop()
	}
	all := holdEach(maps.Values(p.runners))
	p.mu.Unlock()

	var stopping sync.WaitGroup
	for _, r := range all {
		stopping.Go(func() {
			defer p.release(r)
			r.tell(gate.Closing{})
		})
	}
	stopping.Wait()

	ended := make(chan struct{})
	go func() {
		p.working.Wait()
		close(ended)
	}()
	const patience = 5 * time.Second
	select {
	case <-ended:
	case <-time.After(patience):
		p.log.Warn("a tool or the agent did not stop when told to")
	}
}

func (p *Pool) isClosed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.closed
}
