package socket

import "sync"

// maxQueued bounds the bytes of the requests that wait in one socket's queue.
const maxQueued = 2 << 20

// queue carries out a socket's slow requests, and those behind them, in order. The socket's reader
// goes on meanwhile, so that it can take a no. The queue has a goroutine only while it has work.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	jobs    []job
	bytes   int
}

type job struct {
	bytes int
	run   func()
}

func newQueue() *queue {
	q := &queue{}
	q.changed.L = &q.mu
	return q
}

func (q *queue) busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.jobs) > 0
}

// add waits only if the queue is full.
func (q *queue) add(frameBytes int, run func()) {
	const overhead = 256 // of a decoded request
	bytes := frameBytes + overhead
	if frameBytes >= smallBytes {
		bytes = maxQueued/2 + 1 // so that one socket never queues more than one of the server's large slots
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.bytes+bytes > maxQueued {
		q.changed.Wait()
	}
	q.bytes += bytes
	if q.jobs = append(q.jobs, job{bytes, run}); len(q.jobs) == 1 {
		go q.work()
	}
}

func (q *queue) work() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.jobs) > 0 {
		next := q.jobs[0]
		q.mu.Unlock()
		next.run()
		q.mu.Lock()
		q.jobs[0], q.jobs = job{}, q.jobs[1:]
		q.bytes -= next.bytes
		q.changed.Broadcast()
	}
}

// drain waits until the queue is empty.
func (q *queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.jobs) > 0 {
		q.changed.Wait()
	}
}
