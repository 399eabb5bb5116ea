package runner

import (
	"cmp"
	"time"

	"github.com/yourcall/yourcall/server/internal/gate"
)

// retryAfter is how long a conversation waits for its next Tick when one could not be stored.
const retryAfter = 10 * time.Second

// setAlarm replaces a conversation's one alarm. The zero time clears it. Alarms are the pool's, so
// that a question which waits with no tab open needs no runner.
func (p *Pool) setAlarm(id string, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if alarm := p.alarms[id]; alarm != nil {
		alarm.Stop()
		delete(p.alarms, id)
	}
	if !at.IsZero() && !p.closed {
		p.alarms[id] = time.AfterFunc(time.Until(at), func() { p.wake(id) })
	}
}

// setAlarms sets an alarm for each stored conversation that needs one and has none that is still to come.
func (p *Pool) setAlarms() error {
	wakes, err := p.store.Wakes()
	for id, at := range wakes {
		p.mu.Lock()
		set := p.alarms[id] != nil
		p.mu.Unlock()
		if !set || at.Before(time.Now()) {
			p.setAlarm(id, at)
		}
	}
	return err
}

func (p *Pool) wake(id string) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return
	}
	p.working.Add(1)
	p.mu.Unlock()
	defer p.working.Done()

	r := p.hold(id)
	defer p.release(r)
	r.mu.Lock()
	// This alarm is spent, and unless the Tick works it must not go off again at once.
	r.alarm, r.retryAt = time.Time{}, time.Now().Add(retryAfter)
	p.setAlarm(id, r.alarm)
	r.mu.Unlock()
	_ = r.locked(func() error {
		_, err := r.apply(gate.Tick{})
		if err == nil {
			r.retryAt = time.Time{}
		}
		return err
	})
}

func (r *runner) updateAlarm() {
	if at := cmp.Or(r.retryAt, r.state.WakeAt()); !at.Equal(r.alarm) {
		r.alarm = at
		r.pool.setAlarm(r.id, at)
	}
}
