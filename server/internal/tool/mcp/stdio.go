package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool/child"
)

// overStdio starts the server's process. The SDK's own transport for commands ends only the one
// process, which for npx or a shell script is not the server.
func (s *server) overStdio(l *link) (mcp.Transport, error) {
	if _, err := os.Stat(s.Cwd); err != nil && s.Cwd != "" {
		return nil, words.New("mcp.cause.cwd", "problem", err.Error())
	}
	processCtx, kill := context.WithCancel(context.Background())
	cmd := child.Command(processCtx, s.Command)
	for _, arg := range s.Args {
		cmd.Args = append(cmd.Args, string(arg))
	}
	cmd.Dir = s.Cwd
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	// With pipes of our own, Wait does not close them before a last answer has been read.
	output, stdout := io.Pipe()
	errorOutput, stderr := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}

	var lastErrorLine string
	gone := make(chan struct{})
	s.running.Go(func() {
		lastErrorLine = s.logStandardError(errorOutput)
		close(gone)
	})
	s.running.Go(func() {
		_ = cmd.Wait()
		_ = child.Kill(cmd) // whatever it started
		_, _ = stdout.Close(), stderr.Close()
	})
	s.running.Go(func() {
		defer kill()
		<-l.lifetime.Done()
		_, _ = input.Close(), output.Close()
		select {
		case <-gone:
		case <-time.After(exitGrace):
		}
	})
	l.explain = func(err error) error {
		<-gone
		var cause words.Phrase
		switch state := cmd.ProcessState; {
		case strings.Contains(err.Error(), "invalid character"):
			cause = words.New("mcp.cause.not_mcp")
		case state != nil && (errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || state.ExitCode() > 0):
			cause = words.New("mcp.cause.stopped", "state", state.String())
		default:
			cause = words.Of(err)
		}
		if lastErrorLine != "" {
			cause = words.New("mcp.cause.last_line", "line", describe.Line(lastErrorLine)).With("cause", cause)
		}
		return cause
	}
	return &mcp.IOTransport{Reader: output, Writer: input}, nil
}

// logStandardError copies a server's standard error to the log, and returns its last line.
func (s *server) logStandardError(from io.Reader) (last string) {
	lines := bufio.NewReader(from)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return last
		}
		if text := strings.TrimSpace(string(line)); text != "" {
			last = text
			s.logger.Printf("MCP server %q: %s", s.name, describe.Marked(text))
		}
	}
}
