package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/andybalholm/brotli"
)

// The most that a browser may have to download, in bytes of brotli.
const (
	wasmBudget   = 1_600_000
	loaderBudget = 12_000
)

// publish writes a file with its .br and .gz, unless they are there already. Browsers ask for
// brotli only over HTTPS and on localhost.
func publish(path string, content []byte, quick bool, budget int64) error {
	if old, _ := os.ReadFile(path); bytes.Equal(old, content) {
		if info, err := os.Stat(path + ".br"); err == nil && (quick || info.Size() <= budget) {
			return nil
		}
	}
	quality := brotli.BestCompression
	if quick {
		quality = 4
	}
	var br, gz bytes.Buffer
	for _, w := range []io.WriteCloser{brotli.NewWriterOptions(&br, brotli.WriterOptions{Quality: quality, LGWin: 24}), gzip.NewWriter(&gz)} {
		if _, err := w.Write(content); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
	}
	fmt.Fprintf(os.Stderr, "%s: %d bytes, %d in brotli, %d in gzip\n", filepath.Base(path), len(content), br.Len(), gz.Len())
	if !quick && int64(br.Len()) > budget {
		return fmt.Errorf("%s is %d bytes in brotli, over its budget of %d", filepath.Base(path), br.Len(), budget)
	}
	// The plain file goes last, so that it vouches for the others.
	for _, file := range []struct {
		suffix  string
		content []byte
	}{{".br", br.Bytes()}, {".gz", gz.Bytes()}, {"", content}} {
		if err := os.WriteFile(path+file.suffix, file.content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
