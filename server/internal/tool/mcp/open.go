// Package mcp offers the tools of the MCP servers that a file lists.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"os/exec"
	"sync"
	"time"

	"github.com/yourcall/yourcall/server/internal/tool"
)

// The wait before a server that is down is tried again is a fifth of the time that it has been down,
// within these bounds.
const minRetry, maxRetry = 250 * time.Millisecond, 30 * time.Second

// Servers are a file's servers. They run until Close.
type Servers struct {
	// Tools are those of the servers that started at once.
	Tools []*tool.Tool

	file     string
	logger   *stdlog.Logger
	all      []*server
	retrying sync.WaitGroup

	mu    sync.Mutex
	names names
	down  map[*server]bool
}

// Open starts the file's servers and lists their tools. ctx bounds the start alone. What they write
// to standard error goes to log, which may be nil.
//
// An entry that cannot work is reported to log and skipped, and so is a server that does not start,
// until Retry reaches it. If no entry could ever work, that is an error.
func Open(ctx context.Context, file string, log io.Writer) (*Servers, error) {
	entries, skipped, err := readFile(file)
	if err != nil {
		return nil, err
	}
	set := &Servers{file: file, logger: stdlog.New(cmp.Or(log, io.Discard), "", 0), names: newNames(), down: map[*server]bool{}}
	failures := make([]error, len(entries))
	var starting sync.WaitGroup
	for i, e := range entries {
		s := newServer(e, set.logger)
		set.all = append(set.all, s)
		starting.Go(func() { failures[i] = s.start(ctx) })
	}
	starting.Wait()

	var started []*server
	hopeful := false
	for i, s := range set.all {
		if failures[i] != nil {
			set.down[s], hopeful = true, hopeful || s.exists()
		} else if err := s.accept(); err != nil {
			skipped = append(skipped, err)
		} else {
			started, hopeful = append(started, s), true
		}
	}
	if err := errors.Join(append(failures, skipped...)...); err != nil && (!hopeful || ctx.Err() != nil) {
		_ = set.Close()
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, err := range skipped {
		set.warnSkipped(err)
	}
	for _, err := range failures {
		if err != nil {
			set.logger.Printf("%s: %v; going on without it until it starts", file, err)
		}
	}
	set.Tools = set.names.declare(started, set.logger)
	return set, nil
}

func (set *Servers) warnSkipped(err error) { set.logger.Printf("%s: skipping %v", set.file, err) }

// start connects for the first time.
func (s *server) start(ctx context.Context) error {
	link, err := s.connected(ctx)
	if err == nil {
		s.offered = link.tools
	}
	return err
}

// accept ends a server that has started if the file's settings do not fit its tools.
func (s *server) accept() error {
	if err := s.checkOverrides(); err != nil {
		s.close()
		return fmt.Errorf("server %q: %w", s.name, err)
	}
	return nil
}

// exists reports whether there is an address to try, or a program to start.
func (s *server) exists() bool {
	_, err := exec.LookPath(program(s.Command, realPath(s.Cwd)))
	return s.Command == "" || err == nil
}

// Awaited reports whether a server has yet to start.
func (set *Servers) Awaited() bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	return len(set.down) > 0
}

// Retry keeps trying the servers that did not start, in the background. It calls arrived for one at a
// time, with its tools and whether another is still awaited. It is called at most once.
func (set *Servers) Retry(arrived func(tools []*tool.Tool, more bool)) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for s := range set.down {
		set.retrying.Go(func() {
			if s.awaitStart() {
				set.admit(s, arrived)
			}
		})
	}
}

// awaitStart reports false if the server is closed first.
func (s *server) awaitStart() bool {
	for since := time.Now(); ; {
		select {
		case <-s.lifetime.Done():
			return false
		case <-time.After(min(max(time.Since(since)/5, minRetry), maxRetry)):
		}
		if s.start(s.lifetime) == nil {
			return true
		}
	}
}

func (set *Servers) admit(s *server, arrived func(tools []*tool.Tool, more bool)) {
	set.mu.Lock()
	defer set.mu.Unlock()
	delete(set.down, s)
	if err := s.accept(); err != nil {
		set.warnSkipped(err)
		arrived(nil, len(set.down) > 0)
		return
	}
	arrived(set.names.declare([]*server{s}, set.logger), len(set.down) > 0)
	set.logger.Printf("%s: the MCP server %q has started", set.file, s.name)
}

// Close ends every server, and returns when they are gone.
func (set *Servers) Close() error {
	var closing sync.WaitGroup
	for _, s := range set.all {
		closing.Go(s.close)
	}
	closing.Wait()
	set.retrying.Wait()
	return nil
}
