// Package mcp offers the tools of the MCP servers that a file lists.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"sync"

	"github.com/yourcall/yourcall/server/internal/tool"
)

// Open starts the file's servers and lists their tools. ctx bounds the start alone: the servers
// run until the closer is closed. What they write to standard error goes to log, which may be nil.
//
// A server that does not start is reported to log and left out. If none starts, that is an error.
func Open(ctx context.Context, file string, log io.Writer) ([]*tool.Tool, io.Closer, error) {
	entries, err := readFile(file)
	if err != nil {
		return nil, nil, err
	}
	if log == nil {
		log = io.Discard
	}
	logger := stdlog.New(log, "", 0)
	all := make(servers, len(entries))
	failures := make([]error, len(entries))
	var starting sync.WaitGroup
	for i, e := range entries {
		all[i] = newServer(e, logger)
		starting.Go(func() {
			link, err := all[i].connected(ctx)
			if failures[i] = err; err == nil {
				all[i].offered = link.tools
			}
		})
	}
	starting.Wait()

	var started servers
	for i, s := range all {
		if failures[i] == nil {
			started = append(started, s)
		}
	}
	offered, err := started.declare(logger)
	if failed := errors.Join(failures...); failed != nil && (len(started) == 0 || ctx.Err() != nil) {
		err = failed
	} else if failed != nil {
		logger.Printf("%s: %v; going on without", file, failed)
	}
	if err != nil {
		_ = all.Close()
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	return offered, all, nil
}

type servers []*server

// Close ends every server, and returns when they are gone.
func (all servers) Close() error {
	var closing sync.WaitGroup
	for _, s := range all {
		closing.Go(s.close)
	}
	closing.Wait()
	return nil
}
