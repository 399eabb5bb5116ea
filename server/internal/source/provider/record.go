package provider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/yourcall/yourcall/server/internal/source"
	"github.com/yourcall/yourcall/server/internal/source/stream"
)

// recording is the file of one step. A nil one records nothing.
type recording struct {
	file    *os.File
	began   time.Time
	written bool
}

// startRecording comes before the request, so that nothing is sent that could not be recorded.
func startRecording(dir string, request source.Request) (*recording, error) {
	if dir == "" {
		return nil, nil
	}
	turn, step := 0, 1
	for _, m := range request.History {
		if m.FromUser {
			turn, step = turn+1, 1
		} else if m.Text != "" || len(m.Calls) > 0 {
			step++
		}
	}
	dir = filepath.Join(dir, publicID(request))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	name := filepath.Join(dir, fmt.Sprintf("%03d-%02d.sse", turn, step))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	return &recording{file: file, began: time.Now()}, nil
}

func (r *recording) write(chunk stream.Chunk) error {
	if r == nil {
		return nil
	}
	chunk.At, r.written = time.Since(r.began), true
	return stream.WriteChunk(r.file, chunk)
}

// recordingFailure leaves the file's path out: the page's reader need not be the server's owner.
func (s *live) recordingFailure(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return s.detailed("provider.record", err.Error())
}

// close leaves no file for a request that got no stream.
func (r *recording) close() error {
	if r == nil {
		return nil
	}
	if err := r.file.Close(); err != nil || r.written {
		return err
	}
	err := os.Remove(r.file.Name())
	_ = os.Remove(filepath.Dir(r.file.Name())) // which stays unless it is empty
	return err
}
